"""TypeScript and JavaScript: TypeScript 7's own server, or typescript-language-server for older projects."""

import contextlib
import glob
import os
import re
import time
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from deskmate.base.errors import Rejected, Unsupported
from deskmate.documents.changes import Changes
from deskmate.documents.document import Document
from deskmate.languages.files import FileSet
from deskmate.languages.javascript.configuration import Aliases
from deskmate.languages.javascript.imports import read_exports
from deskmate.lsp.launch_context import TRUST, LaunchContext
from deskmate.lsp.protocol import CompactPosition, CompactRange, LspDiagnostic
from deskmate.lsp.servers.npm import uninstalled_package
from deskmate.lsp.spec import (
    CheckingTraits,
    CommandRules,
    FileSync,
    RestartRules,
    SendRequest,
    ServerRole,
    Spec,
    Startup,
    locate,
    merged,
)
from deskmate.syntax.parsed import Parsed
from deskmate.text.uris import uri_of

_CLASSIC, _CLASSIC_ARGS, _NATIVE_ARGS = "typescript-language-server", ("--stdio",), ("--lsp", "--stdio")
_INSTALL_CLASSIC = "npm install -g typescript-language-server typescript@5"
_TSSERVER_REQUEST = "typescript.tsserverRequest"
# What npm, pnpm and yarn rewrite at an install.
_INSTALL_MARKS = ("", ".package-lock.json", ".modules.yaml", ".yarn-integrity", ".yarn-state.yml")
_OLD_DEPENDENCY = re.compile(r'"typescript"\s*:\s*"[~^=]?[1-6]\b')
_CHECKED_WITH_7 = (
    "this project asks for an older TypeScript, but was checked with 7, whose defaults and errors differ; "
    f"the user can run `{_INSTALL_CLASSIC}`"
)


def specs() -> list[Spec]:
    preferences = {
        "reportStyleChecksAsWarnings": False,  # `tsc` fails on them, as on an unused local under `noUnusedLocals`
        "disableAutomaticTypeAcquisition": True,
        "tsserver": {"automaticTypeAcquisition": {"enabled": False}},
    }
    native = Spec(
        id="typescript",
        command="tsc",
        args=_NATIVE_ARGS,
        languages=("typescript", "typescriptreact", "javascript", "javascriptreact"),
        install="npm install -g typescript@7",
        root_patterns=("tsconfig.json", "jsconfig.json"),
        settings={"js/ts": preferences, "typescript": preferences},
        env={"npm_config_offline": "true"},
        prepare=_choose,
        startup=Startup(
            finds_projects=True,
            starts_in_root=False,
            pushes_settings=False,
            progress_is_indexing=False,  # a request waits for the project
            hovers_in_markdown=True,
        ),
        sync=FileSync(other_clues=_module_name, imports=("json",)),
        checking=CheckingTraits(uninstalled_package=uninstalled_package, is_outside_build=_is_in_no_project),
        commands=CommandRules(queries=(_TSSERVER_REQUEST,)),
    )
    return [
        native,
        replace(native, id="tsgo", command="tsgo", prepare=_native, role=replace(native.role, standby=True)),
        replace(
            native,
            id=_CLASSIC,
            command=_CLASSIC,
            args=_CLASSIC_ARGS,
            install=_INSTALL_CLASSIC,
            prepare=_classic,
            role=replace(native.role, standby=True),
        ),
    ]


async def _choose(spec: Spec, context: LaunchContext) -> Spec:
    """TypeScript 7 is far quicker, but has other defaults and errors. So an older project is checked by the older
    server if there is one, and is left to it altogether if 7 would resolve its imports otherwise."""
    if spec.command != "tsc":
        return await _native(spec, context)
    classic = replace(spec, command=_CLASSIC, args=_CLASSIC_ARGS, install=_INSTALL_CLASSIC)
    available, older = context.programs(_CLASSIC), _is_older_project(context)
    is_classic = bool(available and older and (context.trusted or _outside_tsserver(context, available[0])))
    if is_classic and _resolves_the_old_way(context):
        return await _classic(classic, context)
    for program in context.programs("tsc") + context.programs("tsgo"):
        if re.search(r"Version (?:[7-9]|\d\d)", await context.output(program, "--version")):
            if is_classic:
                checker = replace(classic, id=f"{spec.id}-checker", prepare=_classic, role=ServerRole(on_demand=True))
                spec = replace(spec, checked_by=checker, restart=RestartRules(outdated_by=partial(_outdated, context)))
            elif older:
                spec = replace(spec, checking=replace(spec.checking, caveat=_CHECKED_WITH_7))
            return await _native(replace(spec, command=program), context)
    if available:
        return await _classic(classic, context)
    raise (
        context.missing([_CLASSIC, "tsgo"], _INSTALL_CLASSIC)
        if older
        else context.missing(["tsc", "tsgo", _CLASSIC], spec.install)
    )


def _resolves_the_old_way(context: LaunchContext) -> bool:
    """Whether a tsconfig.json has an option about imports that TypeScript 7 ignores."""

    def read(path: str) -> Parsed | None:
        document = context.files.store.find(path)
        return document.syntax if document else None

    paths = {path for path in context.files.tree.files() if path.endswith(".json")}
    aliases = Aliases(FileSet(context.root, paths, read))
    for options in map(aliases.compiler_options, filter(_is_configuration, paths)):
        kinds = {str(options.get(name, "")).lower() for name in ("module", "moduleResolution")}
        if options.keys() & {"baseUrl", "outFile"} or kinds & {"amd", "umd", "system", "none", "classic"}:
            return True
    return False


def _is_configuration(path: str) -> bool:
    return os.path.basename(path).startswith(("tsconfig", "jsconfig"))


def _outdated(context: LaunchContext, changes: Changes) -> bool:
    return any(map(_is_configuration, changes.paths)) and _resolves_the_old_way(context)


def _is_older_project(context: LaunchContext) -> bool:
    manifests = (
        context.files.store.find(os.path.join(folder, "package.json")) for folder in context.marked("package.json")
    )
    declared = next((manifest.text for manifest in manifests if manifest and '"typescript":' in manifest.text), "")
    installed = os.path.join(context.root, "node_modules", "typescript", "lib", "tsserver.js")
    return bool(_OLD_DEPENDENCY.search(declared)) or os.path.exists(installed)


def _installs(context: LaunchContext) -> tuple[str, ...]:
    packages = dict.fromkeys(
        [context.root, *context.marked("package-lock.json", "pnpm-lock.yaml", "yarn.lock", "bun.lock")]
    )
    return tuple(os.path.join(folder, "node_modules", mark) for folder in packages for mark in _INSTALL_MARKS)


def _follow_linked_packages(context: LaunchContext) -> None:
    """As `npm link` and `file:` dependencies make them. The server does not ask to have them watched."""
    for package in {context.root, *context.marked("package.json")}:
        modules = glob.escape(os.path.join(package, "node_modules"))
        for link in filter(os.path.islink, glob.glob(f"{modules}/*") + glob.glob(f"{modules}/@*/*")):
            if "node_modules" not in (real := os.path.realpath(link)).split(os.sep):
                context.files.tree.dependencies.follow(real, since=time.time_ns())


async def _native(spec: Spec, context: LaunchContext) -> Spec:
    _follow_linked_packages(context)
    return await locate(
        replace(spec, restart=replace(spec.restart, inputs=_installs(context)), sync=replace(spec.sync, lags=False)),
        context,
    )


async def _classic(spec: Spec, context: LaunchContext) -> Spec:
    _follow_linked_packages(context)
    spec = await locate(spec, context)
    tsserver = {"useSyntaxServer": "never"}  # that one answers from a single file while the project loads
    if not context.trusted:  # left alone, it runs the TypeScript in the repository's node_modules
        given = ((spec.initialization_options or {}).get("tsserver") or {}).get("path", "")
        usable = given.endswith("tsserver.js") and os.path.isfile(given) and context.may_run(given)
        if not (path := given if usable else _outside_tsserver(context, spec.command)):
            raise Unsupported(
                f"{_CLASSIC} has no TypeScript but this repository's to run; {TRUST}, or run `{_INSTALL_CLASSIC}`"
            )
        tsserver["path"] = path
    options = merged(spec.initialization_options, {"disableAutomaticTypingAcquisition": True, "tsserver": tsserver})
    return replace(
        spec,
        initialization_options=options,
        restart=replace(spec.restart, inputs=_installs(context)),
        checking=replace(spec.checking, diagnose=_ask_tsserver, is_outside_build=_is_in_no_tsserver_project),
    )


def _outside_tsserver(context: LaunchContext, server: str) -> str:
    folders = (
        folder for program in (server, *context.programs("tsserver")) for folder in Path(program).resolve().parents
    )
    libraries = (folder / "node_modules" / "typescript" for folder in folders)
    found = (str(path / "lib" / "tsserver.js") for path in libraries if (path / "package.json").is_file())
    return next((path for path in found if os.path.isfile(path) and context.may_run(path)), "")


def _module_name(document: Document) -> tuple[str, ...]:
    """A default export is imported under any name."""
    exports = read_exports(document.syntax)  # open for `export =` and for CommonJS
    if "export" not in document.text or not exports.passes_on("default"):
        return ()
    path = Path(document.path)
    return (path.parent.name if path.stem == "index" else path.name.partition(".")[0] or path.name,)


async def _is_in_no_project(send: SendRequest, document: Document) -> bool:
    with contextlib.suppress(Rejected):
        params = {"textDocument": {"uri": uri_of(document.path)}}
        return _is_left_out(document, (await send("custom/projectInfo", params, document)).get("configFilePath"))
    return False


async def _is_in_no_tsserver_project(send: SendRequest, document: Document) -> bool:
    arguments = ["projectInfo", {"file": uri_of(document.path), "needFileNameList": False}]
    answer = await send("workspace/executeCommand", {"command": _TSSERVER_REQUEST, "arguments": arguments}, document)
    return _is_left_out(document, (answer or {}).get("body", {}).get("configFileName"))


def _is_left_out(document: Document, configuration: str | None) -> bool:
    """A file with no tsconfig.json above it has no `tsc` of its own to agree with."""
    if configuration and configuration.endswith(".json"):
        return False
    return any((folder / "tsconfig.json").is_file() for folder in Path(document.path).parents)


async def _ask_tsserver(send: SendRequest, document: Document) -> list[LspDiagnostic]:
    """typescript-language-server pushes in stages, with no version and no sign of the last."""
    found = []
    for command in ("syntacticDiagnosticsSync", "semanticDiagnosticsSync"):
        params = {"command": _TSSERVER_REQUEST, "arguments": [command, {"file": uri_of(document.path)}]}
        answer = await send("workspace/executeCommand", params, document)
        if not answer or "body" not in answer:
            raise Rejected(f"{_CLASSIC} did not check it; version 4.4 or later is needed", 0)
        found += answer["body"]
    return [_from_tsserver(item) for item in found]


def _from_tsserver(item: dict[str, Any]) -> LspDiagnostic:
    start, end = (CompactPosition(item[key]["line"] - 1, item[key]["offset"] - 1) for key in ("start", "end"))
    return LspDiagnostic(
        range=CompactRange(start, end),
        message=item["text"],
        severity={"error": 1, "warning": 2}.get(item["category"], 4),
        code=item.get("code"),
        source="ts",
    )
