"""Intelephense, for PHP."""

import os
from dataclasses import replace
from typing import Any

from deskmate.lsp.launch_context import LaunchContext
from deskmate.lsp.spec import CheckingTraits, FileSync, Readiness, Spec, Startup, locate, merged

_ON_SAVE = {"intelephense": {"diagnostics": {"enable": True, "run": "onSave"}}}


def spec() -> Spec:
    return Spec(
        id="intelephense",
        command="intelephense",
        args=("--stdio",),
        languages=("php",),
        install="npm install -g intelephense",
        root_patterns=("composer.json",),
        settings={"intelephense": {"telemetry": {"enabled": False}}},
        prepare=_prepare,
        sync=FileSync(catches_up_by="textDocument/documentSymbol"),
        checking=CheckingTraits(pushes_on_save=True),
        startup=Startup(finds_projects=True, starts_in_root=False, pushes_settings=False, listen=_listen),
    )


async def _prepare(spec: Spec, context: LaunchContext) -> Spec:
    options = {"storagePath": os.path.join(context.folder, "tmp")}
    spec = replace(spec, settings=merged(spec.settings, _ON_SAVE))
    return await locate(replace(spec, initialization_options=merged(options, spec.initialization_options)), context)


def _listen(session: Readiness) -> None:
    """It always begins by indexing, but may take its time to say so."""

    def on_progress(params: dict[str, Any]) -> None:
        usual(params)
        if params["value"].get("kind") == "end":
            session.end_work("first")

    usual = session.connection.handlers["$/progress"]
    session.connection.handlers["$/progress"] = on_progress
    session.begin_work("first", "Indexing")
