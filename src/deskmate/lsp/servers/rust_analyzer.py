"""rust-analyzer."""

import contextlib
import os
import shutil
import tomllib
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from deskmate.base.errors import DeskmateError, Unsupported
from deskmate.documents.changes import Changes
from deskmate.index.ripgrep import paths_in
from deskmate.lsp.launch_context import TRUST, LaunchContext
from deskmate.lsp.spec import CheckingTraits, FileSync, NavigationTraits, Readiness, Spec, Startup, merged
from deskmate.text.wording import clip
from deskmate.wire.roots import within

_LIBRARY = os.path.join("lib", "rustlib", "src", "rust", "library")
_OWN_CONFIG = ("rust-analyzer.toml", ".rust-analyzer.toml")


def spec() -> Spec:
    return Spec(
        id="rust-analyzer",
        command="rust-analyzer",
        args=(),
        languages=("rust",),
        install="rustup component add rust-analyzer rust-src",
        root_patterns=("Cargo.toml",),
        initialization_options={
            "checkOnSave": False,
            "cachePriming": {"enable": False},
            "diagnostics": {"experimental": {"enable": True}},  # else a name that no longer exists is no error
        },
        env={"CARGO_NET_OFFLINE": "true", "RUSTUP_AUTO_INSTALL": "0"},
        prepare=_prepare,
        startup=Startup(
            finds_projects=True, starts_in_root=False, pushes_settings=False, progress_is_indexing=False, listen=_listen
        ),
        sync=FileSync(opens_mentions=False),
        navigation=NavigationTraits(overrides_by="implementation"),
        checking=CheckingTraits(
            unchecked_codes={"unlinked-file": "it is in no crate's module tree"},
            caveat="rust-analyzer finds only some errors; the rest is unchecked until `cargo check` is run",
        ),
    )


async def _prepare(spec: Spec, context: LaunchContext) -> Spec:
    # rustup's stub is no working program.
    working = [path for path in context.programs(spec.command) if await context.output(path, "--version")]
    if not working:
        raise context.missing([spec.command], spec.install)
    rustc = next(iter(context.programs("rustc")), "")
    sysroot = rustc and await context.output(rustc, "--print", "sysroot", cwd=context.root if context.trusted else "")
    if not sysroot or not context.may_run(sysroot):
        raise Unsupported(
            "rust-analyzer needs a Rust toolchain, but no rustc on PATH works; run `rustup default stable`"
        )
    manifests = _manifests(context)
    source = _library(context, sysroot, working)  # if none were named, it would have rustup download one
    options = {"cargo": {"sysroot": sysroot, "sysrootSrc": source}, "linkedProjects": manifests}
    options = merged(merged(options, spec.initialization_options), spec.settings.get("rust-analyzer"))
    env = {"CARGO_TARGET_DIR": os.path.join(context.folder, "target"), **context.path_with("rustc")}
    caveats = []
    if not os.path.isdir(os.path.join(options["cargo"]["sysrootSrc"], "core")):
        caveats.append("Rust's standard library is not resolved; the user can run `rustup component add rust-src`")
        options = merged(options, {"diagnostics": {"disabled": ["unresolved-macro-call", "E0425", "E0432", "E0599"]}})
    if not context.trusted:
        await _refuse_own_config(context)
        spec = replace(spec, restart=replace(spec.restart, inputs=_cargo_configs(context)))
        _refuse_environments(context, spec.restart.inputs)
        options = merged(options, _without_repository_code(manifests))
        env |= _fixed_toolchain(sysroot, rustc)
        if _may_generate_code(context):
            caveats.append(f"Rust build scripts and procedural macros were not run, so their code is missing; {TRUST}")
    return replace(
        spec,
        command=working[0],
        initialization_options=options,
        settings={"rust-analyzer": options},
        env=env,
        caveats=tuple(caveats),
        restart=replace(spec.restart, outdated_by=partial(_outdated, context, manifests, _may_generate_code(context))),
    )


def _library(context: LaunchContext, sysroot: str, programs: list[str]) -> str:
    """Links to the standard library's crates, without the manifest beside them.

    Given that manifest, it needs the library's own dependencies, and offline it then resolves no standard macro.
    """
    prefixes = (sysroot, *(os.path.dirname(os.path.dirname(os.path.realpath(path))) for path in programs))
    choices = [context.env.get("RUST_SRC_PATH", ""), *(os.path.join(prefix, _LIBRARY) for prefix in prefixes)]
    links = os.path.join(context.folder, "library")
    shutil.rmtree(links, ignore_errors=True)
    os.mkdir(links)
    source = next((path for path in choices if os.path.isabs(path) and os.path.isdir(os.path.join(path, "core"))), "")
    for name in os.listdir(source) if source else ():
        if name != "vendor" and os.path.isdir(crate := os.path.join(source, name)):
            os.symlink(crate, os.path.join(links, name))
    return links


def _without_repository_code(manifests: list[str]) -> dict[str, Any]:
    return {
        "cargo": {"buildScripts": {"enable": False}},
        "procMacro": {"enable": False},
        "checkOnSave": False,
        # An empty list would have it look for a rust-project.json, which can name programs.
        "linkedProjects": manifests or [{"crates": []}],
    }


def _fixed_toolchain(sysroot: str, rustc: str) -> dict[str, str]:
    """These outrank what rust-toolchain.toml and .cargo/config.toml name."""
    unset = ("RUSTC_WRAPPER", "RUSTC_WORKSPACE_WRAPPER", "CARGO_ENCODED_RUSTFLAGS")
    return {"RUSTUP_TOOLCHAIN": sysroot, "RUSTC": rustc, **dict.fromkeys(unset, "")}


async def _refuse_own_config(context: LaunchContext) -> None:
    """That file outranks our settings, and can name programs."""
    globs = [f"--glob={name}" for name in _OWN_CONFIG]
    if context.marked(*_OWN_CONFIG) or paths_in(
        await context.files.ripgrep.over_tree(["--files", "--no-ignore", *globs])
    ):
        raise Unsupported(f"rust-analyzer.toml can make rust-analyzer run this repository's code; {TRUST}")


def _cargo_configs(context: LaunchContext) -> tuple[str, ...]:
    folders = {above for folder in context.marked("Cargo.toml") for above in (Path(folder), *Path(folder).parents)}
    inside = sorted(folder for folder in folders if folder.is_relative_to(context.root))
    return tuple(str(folder / ".cargo" / name) for folder in inside for name in ("config", "config.toml"))


def _refuse_environments(context: LaunchContext, configs: tuple[str, ...]) -> None:
    """cargo gives `[env]` to every rustc that it runs, and a variable can make that load a library."""
    for path in filter(os.path.lexists, configs):
        with contextlib.suppress(ValueError, DeskmateError):
            if not tomllib.loads(context.files.store.saved(path).text).keys() & {"env", "include", "unstable"}:
                continue
        raise Unsupported(f"{os.path.relpath(path, context.root)} can make cargo run this repository's code; {TRUST}")


def _tables(context: LaunchContext) -> dict[str, dict[str, Any]]:
    """Each Cargo.toml by its folder, outer ones first."""
    tables = {}
    for folder in context.marked("Cargo.toml"):
        manifest = context.files.store.find(os.path.join(folder, "Cargo.toml"))
        try:
            tables[folder] = tomllib.loads(manifest.text if manifest else "")
        except ValueError:
            tables[folder] = {}
    return tables


def _manifests(context: LaunchContext) -> list[str]:
    """The workspaces, and the packages in none. Left alone it looks only one level down."""
    kept: list[str] = []
    workspaces: list[str] = []
    for folder, table in _tables(context).items():
        if "workspace" in table or not any(within(folder, outer) for outer in workspaces):
            kept.append(os.path.join(folder, "Cargo.toml"))
        if "workspace" in table:
            workspaces.append(folder)
    return kept


def _may_generate_code(context: LaunchContext) -> bool:
    def generates(table: Any) -> bool:
        keys = ("build", "proc-macro", "dependencies", "dev-dependencies")
        return isinstance(table, dict) and (any(map(table.get, keys)) or any(map(generates, table.values())))

    return bool(context.marked("build.rs")) or any(map(generates, _tables(context).values()))


def _outdated(context: LaunchContext, manifests: list[str], generates: bool, changes: Changes) -> bool:
    names = set(map(os.path.basename, changes.paths))
    if not names.isdisjoint((*_OWN_CONFIG, "rust-toolchain", "rust-toolchain.toml")):
        return True
    if context.trusted and "build.rs" in names:
        return True
    touched = not names.isdisjoint(("Cargo.toml", "build.rs"))
    return touched and (_manifests(context), _may_generate_code(context)) != (manifests, generates)


def _listen(session: Readiness) -> None:
    """Until it says that it is quiescent, it answers with nothing."""

    def on_status(params: dict[str, Any]) -> None:
        paragraphs = (params.get("message") or "").split("\n\n") if params.get("health") != "ok" else []
        faults = [p for p in paragraphs if p.startswith("Failed") and "sysroot" not in p.partition(":")[0]]
        session.trouble = clip(" ".join(faults[0].split()), 300) if faults else ""
        if params.get("quiescent"):
            session.end_work("status")
        else:
            session.begin_work("status", "Loading")

    session.begin_work("status", "Loading")
    session.connection.handlers["experimental/serverStatus"] = on_status
