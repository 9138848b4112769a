"""lua-language-server."""

import os
from dataclasses import replace

from deskmate.base.install_hints import install_hint
from deskmate.lsp.launch_context import TRUST, LaunchContext
from deskmate.lsp.spec import CheckingTraits, Spec, Startup, locate, merged

_PROGRAM = "lua-language-server"
_OWN_CONFIG = (".luarc.json", ".luarc.jsonc")


def spec() -> Spec:
    return Spec(
        id="lua",
        command=_PROGRAM,
        args=(),
        languages=("lua",),
        install=install_hint(
            "https://luals.github.io",
            **dict.fromkeys(("pacman", "apk", "brew", "scoop", "conda"), _PROGRAM),
            winget="LuaLS.lua-language-server",
        ),
        root_patterns=_OWN_CONFIG,
        settings={
            "Lua": {
                "telemetry": {"enable": False},
                "workspace": {"checkThirdParty": False},
                "diagnostics": {"workspaceDelay": -1},  # else it checks every file again after each change
            }
        },
        prepare=_prepare,
        startup=Startup(starts_in_root=False, pushes_settings=False),
        checking=CheckingTraits(push_request=_pull, pushes_only_changes=True),
    )


def _pull(uri: str) -> tuple[str, object]:
    """It takes this request only with `--preview`, and then still answers by a push."""
    return "textDocument/diagnostic", {"textDocument": {"uri": uri}}


async def _prepare(spec: Spec, context: LaunchContext) -> Spec:
    """It would write beside its own program. A plugin that a project names runs only if its client agrees."""
    spec = await locate(spec, context)
    folders = (f"--{name}path={os.path.join(context.folder, name)}" for name in ("log", "meta"))
    options = merged(spec.initialization_options, {"trustByClient": context.trusted})
    paths = (os.path.join(folder, name) for folder in context.marked(*_OWN_CONFIG) for name in _OWN_CONFIG)
    has_plugin = any('plugin"' in document.text for document in map(context.files.store.find, paths) if document)
    caveats = (
        (f"the project's plugin for {_PROGRAM} was not run; {TRUST}",) if has_plugin and not context.trusted else ()
    )
    return replace(spec, args=(*spec.args, "--preview", *folders), initialization_options=options, caveats=caveats)
