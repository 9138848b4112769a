"""pyright and basedpyright, for those who want one in place of ty."""

import os
import re
import sys
from dataclasses import replace
from typing import Any

from deskmate.lsp.launch_context import LaunchContext
from deskmate.lsp.spec import (
    CheckingTraits,
    FileSync,
    NavigationTraits,
    Readiness,
    RestartRules,
    ServerRole,
    Spec,
    Startup,
    locate,
    merged,
)

_COUNTED = re.compile(r"Found \d+ source files?|No source files found")


def specs() -> list[Spec]:
    pyright = Spec(
        id="pyright",
        command="pyright-langserver",
        args=("--stdio",),
        languages=("python",),
        install="npm install -g pyright",
        root_patterns=("pyrightconfig.json",),
        prepare=_prepare,
        role=ServerRole(standby=True, always=True),
        startup=Startup(
            starts_in_root=False, pushes_settings=False, registers_pull=True, progress_is_indexing=False, listen=_listen
        ),
        restart=RestartRules(on_install=True),
        sync=FileSync(stand_in="def __getattr__(name): ...\n"),
        navigation=NavigationTraits(overrides_by="types"),
        checking=CheckingTraits(missing_module=r'Import "(\w+)[\w.]*" could not be resolved'),
    )
    based = replace(pyright, id="basedpyright", command="basedpyright-langserver", install="pip install basedpyright")
    return [pyright, based]


async def _prepare(spec: Spec, context: LaunchContext) -> Spec:
    """It runs an interpreter to learn the search path. An untrusted one's packages are named instead."""
    found = context.files.environment.current()
    given = (spec.settings.get("python") or {}).get("pythonPath", "")
    named = context.programs(given)[:1] if given else []
    own = context.programs(os.path.join(found.prefix, "bin", "python3")) if found else []
    ours = os.path.join(sys.prefix, "")
    others = [program for program in context.programs("python3") if not program.startswith(ours)]
    python = next(iter([*named, *own, *others]), os.path.realpath(sys.executable))
    analysis: dict[str, Any] = {"autoSearchPaths": True}
    if found and not named and not own:
        analysis["extraPaths"] = list(found.packages)
    defaults = {"python": {"analysis": analysis}, "basedpyright": {"analysis": analysis}}
    forced = {"pythonPath": python, "analysis": {"logLevel": "Information"}}  # readiness is a line in its log
    settings = merged(
        merged(defaults, spec.settings), {"python": forced, "basedpyright": {"analysis": forced["analysis"]}}
    )
    return await locate(replace(spec, settings=settings, env={"PYTHONSAFEPATH": "1"}), context)


def _listen(session: Readiness) -> None:
    """Until it has counted a folder's source files, it answers from the open ones alone."""

    def on_log(params: dict[str, Any]) -> None:
        if _COUNTED.match(params["message"]) and session.indexing:
            session.end_work(next(iter(session.indexing)))

    for folder in session.projects:
        session.begin_work(folder, "Finding source files")
    session.connection.handlers["window/logMessage"] = on_log
