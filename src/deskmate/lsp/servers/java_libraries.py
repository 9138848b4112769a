"""The jars that a Java project is compiled with. Only its build knows them, and asking a build runs it."""

import asyncio
import glob
import os
import re
from dataclasses import dataclass, field
from pathlib import Path

from deskmate.base.processes import run
from deskmate.documents.disk import small_text
from deskmate.lsp.launch_context import TRUST, LaunchContext, outermost
from deskmate.text.wording import clip

MAVEN_FILES = ("pom.xml",)
GRADLE_FILES = ("build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts")
_BUILD_SECONDS = 90
_EFFECT = "so names from its libraries are unresolved and unchecked"
_GRADLE_SCRIPT = """
allprojects { project ->
    project.tasks.create('deskmateLibraries').doLast {
        project.configurations.findAll { it.canBeResolved && it.name =~ /[cC]ompileClasspath$/ }.each {
            def found = it.incoming.artifactView {
                lenient true
                componentFilter { !(it instanceof org.gradle.api.artifacts.component.ProjectComponentIdentifier) }
            }.artifacts
            found.artifactFiles.each { println "library $it" }
            found.failures.each { println "missing ${it.message.readLines()[0]}" }
        }
    }
}
"""
_MAVEN_ARTIFACT = re.compile(
    r"^[|+\\ -]+([^\s:]+):([^\s:]+):(?:jar|test-jar|bundle):(?:([^\s:]+):)?([^\s:]+):\w+", re.MULTILINE
)
_MAVEN_MODULE = re.compile(r"^([\w.-]+):([^\s:]+):", re.MULTILINE)


@dataclass
class Libraries:
    """`gaps` say why some may be missing."""

    jars: list[str] = field(default_factory=list)
    gaps: list[str] = field(default_factory=list)


async def find_libraries(context: LaunchContext) -> Libraries:
    """The jars in `lib` folders, and in a trusted root those that each build has fetched already."""
    files = context.files
    own = (path for path in files.tree.files() if path.endswith(".jar") and files.policy.can_read(path))
    found = Libraries(sorted(path for path in own if {"lib", "libs"} & {*Path(path).relative_to(context.root).parts}))
    maven = outermost(context.marked(*MAVEN_FILES))
    gradle = [folder for folder in outermost(context.marked(*GRADLE_FILES)) if folder not in maven]
    if context.trusted:
        for folder in maven:
            await _ask_maven(context, folder, found)
        for folder in gradle:
            await _ask_gradle(context, folder, found)
    elif maven or gradle:
        found.gaps.append(f"the {'Maven' if maven else 'Gradle'} build was not run, {_EFFECT}; {TRUST}")
    found.jars = list(dict.fromkeys(found.jars))
    return found


async def _ask_maven(context: LaunchContext, folder: str, found: Libraries) -> None:
    """Unlike a classpath, the tree can be had before the modules that depend on each other are built."""
    tree = Path(context.folder, "tmp", "dependencies.txt")
    tree.write_text("")
    options = ("--offline", "--batch-mode", "-X", f"-DoutputFile={tree}", "-DappendOutput", "-DoutputEncoding=UTF-8")
    succeeded, log = await _run(context, folder, "mvn", *options, "dependency:tree")
    local = re.search(r"Using local repository at (.*\S)", log)
    faults = [] if succeeded and local else re.findall(r"\[ERROR\S*\] +(\S.*)", log) or [log]
    listing = tree.read_text("utf-8")
    modules = set(_MAVEN_MODULE.findall(listing))
    for group, artifact, classifier, version in _MAVEN_ARTIFACT.findall(listing) if local else ():
        name = "-".join(filter(None, (artifact, version, classifier)))
        jar = os.path.join(local[1] if local else "", *group.split("."), artifact, version, f"{name}.jar")
        if (group, artifact) in modules:
            continue
        if os.path.isfile(jar):
            found.jars.append(jar)
        else:
            faults.append(f"{name}.jar has not been fetched")
    if faults:
        found.gaps.append(_not_loaded("Maven", faults[0], "mvn dependency:tree test-compile"))


async def _ask_gradle(context: LaunchContext, folder: str, found: Libraries) -> None:
    script = Path(context.folder, "tmp", "libraries.gradle")
    script.write_text(_GRADLE_SCRIPT, "utf-8")
    options = ["--offline", "--no-daemon", "--quiet", "--init-script", str(script)]
    options += ["--project-cache-dir", os.path.join(context.folder, "gradle")]
    options += ["-Dorg.gradle.configuration-cache=false", "-Dorg.gradle.problems.report=false"]
    succeeded, log = await _run(context, folder, "gradle", *options, "deskmateLibraries")
    found.jars += re.findall(r"^library (.*\.jar)\s*$", log, re.MULTILINE)
    faults = re.findall(r"^missing (.*)" if succeeded else r"What went wrong:\s+(.*)", log, re.MULTILINE)
    if faults or not succeeded:
        found.gaps.append(_not_loaded("Gradle", next(iter(faults), log), "gradle testClasses"))


async def _run(context: LaunchContext, folder: str, command: str, *arguments: str) -> tuple[bool, str]:
    """Whether it succeeded, and what it printed."""
    if not (programs := _wrapped(context, folder, command) or context.programs(command)):
        return False, f"{command} was not found on PATH"
    try:
        async with asyncio.timeout(_BUILD_SECONDS):
            done = await run([programs[0], *arguments], cwd=folder, env=context.env)
    except OSError as error:  # a timeout is one
        return False, str(error) or f"{command} did not finish in {_BUILD_SECONDS} s"
    return not done.status, os.fsdecode(done.stdout + done.stderr)


def _wrapped(context: LaunchContext, folder: str, command: str) -> list[str]:
    """The copy that the project's wrapper has fetched. The wrapper itself would download one."""
    home = context.env.get("HOME") or os.path.expanduser("~")
    if command == "mvn":
        settings, store = ".mvn/wrapper/maven-wrapper.properties", os.path.join(home, ".m2")
    else:
        settings = "gradle/wrapper/gradle-wrapper.properties"
        store = context.env.get("GRADLE_USER_HOME") or os.path.join(home, ".gradle")
    release = re.search(r"distributionUrl=.*/(.*)-(?:bin|all)\.zip", small_text(os.path.join(folder, settings)))
    if not release:
        return []
    start = glob.escape(os.path.join(store, "wrapper", "dists", release[1]))
    patterns = (os.path.join(start + ending, *levels, "bin") for ending in ("", "-*") for levels in ("*", "**"))
    folders = (found for pattern in patterns for found in glob.glob(pattern))
    return [program for found in folders for program in context.programs(os.path.join(found, command))]


def _not_loaded(build: str, reason: str, command: str) -> str:
    reason = clip(" ".join(reason.split()), 200)
    return f"the {build} project has not loaded ({reason}), {_EFFECT}; the user can run `{command} && deskmate restart`"
