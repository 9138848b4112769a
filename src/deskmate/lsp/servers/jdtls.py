"""Eclipse's jdtls, for Java. It is shown the project that `java_project.py` writes, and never imports a build."""

import asyncio
import os
import shutil
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from deskmate.base.install_hints import install_hint
from deskmate.documents.changes import Changes
from deskmate.lsp.connection import Connection
from deskmate.lsp.launch_context import LaunchContext
from deskmate.lsp.servers.java_errors import MissingLibraries
from deskmate.lsp.servers.java_libraries import GRADLE_FILES, MAVEN_FILES, find_libraries
from deskmate.lsp.servers.java_project import folders_of, one_a_folder, write_projects
from deskmate.lsp.spec import (
    CheckingTraits,
    CommandRules,
    FileSync,
    NavigationTraits,
    Readiness,
    RestartRules,
    Spec,
    Startup,
    locate,
    merged,
)
from deskmate.text.uris import uri_of
from deskmate.wire.home import home

_BUILD_FILES = (*MAVEN_FILES, *GRADLE_FILES)
# The first compiler tier and the simplest collector start sooner and take less, and a question is soon answered.
_JVM = ("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Xms100m", "-XX:-UsePerfData")
_THREADS = "-Djava.util.concurrent.ForkJoinPool.common.parallelism=4"  # on two cores it would answer one at a time
_NO_LOMBOK = "Lombok is not run, so uses of the members that it adds show as errors, and are not renamed"
_OFF = {"enabled": False}
# Otherwise a name that leads into a library leads nowhere, just as one that does not resolve.
_NAMES_CLASS_FILES = {"extendedClientCapabilities": {"classFileContentsSupport": True}}
_NO_BUILDS = {
    "java": {
        "import": {"maven": _OFF, "gradle": _OFF},
        "autobuild": _OFF,
        "telemetry": _OFF,
        "edit": {"validateAllOpenBuffersOnChanges": False},
        "maven": {"downloadSources": False},
        "eclipse": {"downloadSources": False},
        "references": {"includeDecompiledSources": False, "includeAccessors": False},
    }
}


def spec() -> Spec:
    return Spec(
        id="jdtls",
        command="jdtls",
        args=(),
        languages=("java",),
        install=install_hint(
            "https://github.com/eclipse-jdtls/eclipse.jdt.ls", brew="jdtls", scoop="jdtls", conda="jdtls"
        ),
        root_patterns=_BUILD_FILES,
        prepare=_prepare,
        startup=Startup(finds_projects=True, starts_in_root=False, pushes_settings=False, progress_is_indexing=False),
        sync=FileSync(opens_mentions=False, catches_up_by="textDocument/documentSymbol", rereads_by=_reread),
        navigation=NavigationTraits(overrides_by="implementation"),
        checking=CheckingTraits(infers_returns=False, push_request=_refresh_diagnostics),
        commands=CommandRules(harmless=("java.edit.organizeImports",)),
    )


async def _prepare(spec: Spec, context: LaunchContext) -> Spec:
    spec = await locate(spec, context)
    libraries, paths = await find_libraries(context), context.files.tree.files_in(spec.languages)
    folders = folders_of(one_a_folder(paths), context.files.store)
    projects, data = (os.path.join(context.folder, name) for name in ("projects", "data"))
    for stale in (projects, data):  # it would trust what it stored of files that have changed since
        shutil.rmtree(stale, ignore_errors=True)
    await asyncio.to_thread(write_projects, projects, folders, paths, context.marked(*_BUILD_FILES), libraries.jars)
    _search_in_one_thread(data)
    hosts = Path(context.folder, "hosts")  # whatever its settings, it would download a list of Gradle's versions
    hosts.write_text("127.0.0.1 localhost\n", "utf-8")
    options = [*_JVM, _THREADS, f"-Djdk.net.hosts.file={hosts}", f"-Duser.home={context.folder}"]
    options.append(f"-Djdt.core.sharedIndexLocation={os.path.join(home(), 'java-indexes')}")
    own = [f"--jvm-arg={option}" for option in options]
    own += ["-data", data, "-configuration", os.path.join(context.folder, "configuration")]
    settings = merged(spec.settings, _NO_BUILDS)
    uses_lombok = await context.files.finder.containing("import lombok.", spec.languages)
    return replace(
        spec,
        args=(*spec.args, *own),
        settings=settings,
        initialization_options=merged(spec.initialization_options, {"settings": settings, **_NAMES_CLASS_FILES}),
        env=_java_for(spec.command, context),
        caveats=(*libraries.gaps, *([_NO_LOMBOK] if uses_lombok else ())),
        checking=replace(spec.checking, sift=MissingLibraries(context, folders).sift if libraries.gaps else None),
        startup=replace(spec.startup, own_project=projects, listen=partial(_listen, context.folder)),
        restart=RestartRules(outdated_by=partial(_outdated, context, folders)),
    )


def _search_in_one_thread(data: str) -> None:
    """A parallel search needs the threads that answer requests, which may all be waiting for that search."""
    folder = Path(data, ".metadata", ".plugins", "org.eclipse.core.runtime", ".settings")
    folder.mkdir(parents=True)
    (folder / "org.eclipse.jdt.core.prefs").write_text("enableParallelJavaIndexSearch=false\n", "utf-8")


def _refresh_diagnostics(uri: str, *, after_its_jobs: bool = False) -> tuple[str, object]:
    command = {"command": "java.project.refreshDiagnostics", "arguments": [uri, "thisFile", False, after_its_jobs]}
    return "workspace/executeCommand", command


def _reread(uri: str) -> tuple[str, object]:
    """Any notice about a file cancels the job that takes in new texts, and the files left in it are forgotten."""
    return _refresh_diagnostics(uri, after_its_jobs=True)


def _java_for(program: str, context: LaunchContext) -> dict[str, str]:
    """conda's launcher works only in its activated environment, which has a Java that is new enough."""
    prefix = Path(program).resolve().parent.parent
    if (prefix / "conda-meta").is_dir():
        return {"CONDA_PREFIX": str(prefix), "JAVA_HOME": str(prefix / "lib" / "jvm")}
    given = context.env.get("JAVA_HOME")
    return {"JAVA_HOME": context.folder} if given is not None and not context.may_run(given) else {}


def _outdated(context: LaunchContext, folders: set[str], changes: Changes) -> bool:
    builds = {path for path in changes.paths - changes.buffers if os.path.basename(path) in _BUILD_FILES}
    if builds and (context.trusted or builds - changes.changed):
        return True
    if any(path.endswith(".jar") for path in changes.paths):
        return True
    created = one_a_folder(path for path in changes.created if path.endswith(".java"))
    return not folders_of(created, context.files.store) <= folders


def _listen(folder: str, session: Readiness) -> None:
    """Until its service is ready, it answers with nothing."""

    def on_status(params: dict[str, Any]) -> None:
        if params.get("type") == "Error":
            session.trouble = f"the project has not loaded ({params.get('message')})"
        if params.get("type") == "ServiceReady":
            _settle_links(folder, session.connection)
        if params.get("type") in ("ServiceReady", "Error"):
            session.end_work("status")

    session.begin_work("status", "Loading")
    session.connection.handlers["language/status"] = on_status


def _settle_links(folder: str, connection: Connection) -> None:
    """After a project is added, Eclipse empties and refills its table of linked folders at the next change in any.

    If a notice of changed files sets that off, it runs beside our other messages, and a file that they name meanwhile
    is taken for a stray and keeps its old text. So it is set off now: one stray file adds the project for strays,
    and a second one changes it.
    """
    for package in ("first", "second"):
        path, text = Path(folder, f"{package}.java"), f"package {package};\n"
        path.write_text(text, "utf-8")
        item = {"uri": uri_of(str(path))}
        opened = item | {"languageId": "java", "version": 0, "text": text}
        connection.notify("textDocument/didOpen", {"textDocument": opened})
        connection.notify("textDocument/didClose", {"textDocument": item})
