"""clangd, for C and C++. `parsed_files.py` says why its background index is off."""

import glob
import json
import os
import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from deskmate.base.install_hints import install_hint
from deskmate.documents.changes import Changes
from deskmate.lsp.launch_context import LaunchContext
from deskmate.lsp.spec import FileSync, NavigationTraits, RestartRules, Spec, Startup
from deskmate.syntax.table import extension_of

_DATABASE, _FLAGS = "compile_commands.json", "compile_flags.txt"
_BUILD_FILES = ("CMakeLists.txt", "meson.build", _DATABASE, _FLAGS, ".clangd")
_HEADERS = ("h", "hh", "hpp", "hxx", "h++", "inl", "ipp", "tcc")
_DEBIAN_VERSIONS = range(30, 13, -1)


def spec() -> Spec:
    return Spec(
        id="clangd",
        command="clangd",
        args=(),
        languages=("c", "cpp"),
        install=install_hint(
            "https://clangd.llvm.org/installation",
            apt="clangd",
            dnf="clang-tools-extra",
            pacman="clang",
            apk="clang-extra-tools",
            brew="llvm",
            winget="LLVM.clangd",
            conda="clang-tools",
        ),
        root_patterns=_BUILD_FILES,
        prepare=_prepare,
        startup=Startup(finds_projects=True, starts_in_root=False, progress_is_indexing=False),
        sync=FileSync(lags=False, parses_on_open=True),
        navigation=NavigationTraits(overrides_by="implementation"),
    )


async def _prepare(spec: Spec, context: LaunchContext) -> Spec:
    names = [spec.command, *(f"clangd-{version}" for version in _DEBIAN_VERSIONS if spec.command == "clangd")]
    program = next((path for name in names for path in context.programs(name)), None)
    if not program:
        raise context.missing([spec.command], spec.install)
    # A driver is the compiler that the repository's compile commands name.
    dropped = (
        "background-index",
        "use-dirty-headers",
        "limit-references",
        *([] if context.trusted else ["query-driver"]),
    )
    args = _without(spec.args, dropped)
    args += ["--background-index=false", "--use-dirty-headers", "--limit-references=0"]
    version = re.search(r"version (\d+)", await context.output(program, "--version"))
    if version and int(version[1]) >= 16:
        args = [*_without(args, ("rename-file-limit",)), "--rename-file-limit=0"]
    spec = replace(spec, command=program, env={"CLANGD_FLAGS": ""})
    if any("compile-commands-dir" in arg for arg in args):
        return replace(spec, args=tuple(_rooted(arg, context.root) for arg in args))

    projects = dict.fromkeys([context.root, *context.marked(*_BUILD_FILES)])
    usual = [os.path.join(folder, name) for folder in projects for name in (_DATABASE, f"build/{_DATABASE}", _FLAGS)]
    found = list(filter(os.path.isfile, usual))
    inputs = tuple(dict.fromkeys(usual[:3] + found))  # it rereads them only now and then
    if found:
        return replace(spec, args=tuple(args), restart=RestartRules(inputs, partial(_outdated, None)))
    patterns = (
        os.path.join(glob.escape(context.root), levels, _DATABASE) for levels in ("*", "build/*", "out/build/*")
    )
    if elsewhere := [path for pattern in patterns for path in glob.glob(pattern) if os.path.isfile(path)]:
        database = max(elsewhere, key=os.path.getmtime)
        restart = RestartRules((*inputs, database), partial(_outdated, None))
        return replace(spec, args=(*args, f"--compile-commands-dir={os.path.dirname(database)}"), restart=restart)
    return replace(
        spec,
        args=(*args, f"--compile-commands-dir={context.folder}"),
        restart=RestartRules(inputs, partial(_outdated, _guess_database(spec, context))),
        checking=replace(spec.checking, caveat=f"there is no {_DATABASE}, so clangd checked with guessed flags"),
    )


def _without(args: Sequence[str], options: tuple[str, ...]) -> list[str]:
    """An option's value may be the next argument."""
    kept, skipping = [], False
    for arg in args:
        skipping = arg.lstrip("-").partition("=")[0] in options if arg.startswith("-") else skipping
        if not skipping:
            kept.append(arg)
    return kept


def _rooted(arg: str, root: str) -> str:
    option, _, folder = arg.partition("=")
    return f"{option}={os.path.join(root, folder)}" if folder and option.endswith("compile-commands-dir") else arg


def _guess_database(spec: Spec, context: LaunchContext) -> set[str]:
    """With no commands at all it reads every .h as C++, and then ties nothing there to a C file.

    Returns the folders that are searched for headers.
    """
    paths = sorted(context.files.tree.files_in(spec.languages))
    folders = {os.path.dirname(path) for path in paths if extension_of(path) in _HEADERS}
    searched = {context.root, *folders, *(os.path.dirname(folder) for folder in folders if folder != context.root)}
    # Most are for quoted includes only, so that a project's time.h does not hide the system's.
    public = {context.root, *(folder for folder in searched if os.path.basename(folder) in ("include", "inc"))}
    flags = [f"-I{folder}" if folder in public else f"-iquote{folder}" for folder in sorted(searched)]
    sources = [path for path in paths if extension_of(path) not in _HEADERS]
    # It infers the commands of the others from these.
    samples = {(os.path.dirname(path), extension_of(path)): path for path in sources}
    entries = [
        {
            "directory": context.root,
            "file": path,
            "arguments": ["clang" if kind == "c" else "clang++", *flags, "-c", path],
        }
        for (_, kind), path in samples.items()
    ]
    with open(os.path.join(context.folder, _DATABASE), "w", encoding="utf-8") as file:
        json.dump(entries, file)
    return searched


def _outdated(searched: set[str] | None, changes: Changes) -> bool:
    if any(os.path.basename(path) in (_DATABASE, _FLAGS, ".clangd") for path in changes.paths):
        return True
    headers = (path for path in changes.created if extension_of(path) in _HEADERS)
    return searched is not None and any(os.path.dirname(path) not in searched for path in headers)
