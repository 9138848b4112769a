"""gopls."""

from dataclasses import replace
from typing import Any

from deskmate.base.errors import Unsupported
from deskmate.lsp.launch_context import LaunchContext
from deskmate.lsp.spec import CommandRules, FileSync, NavigationTraits, Readiness, Spec, Startup, locate
from deskmate.text.wording import clip

_EDITING_COMMANDS = ("add_import", "add_test", "apply_fix", "change_signature", "extract_to_new_file", "modify_tags")
_LISTING_COMMANDS = ("list_imports", "list_known_packages", "modules", "package_symbols", "packages", "views")


def spec() -> Spec:
    return Spec(
        id="gopls",
        command="gopls",
        args=(),
        languages=("go",),
        install="go install golang.org/x/tools/gopls@latest",
        root_patterns=("go.mod", "go.work"),
        initialization_options={"pullDiagnostics": True},  # its pushes come in two stages, a second apart
        # No module and no toolchain is downloaded, whatever go.mod asks for.
        env={"GOTOOLCHAIN": "local", "GOPROXY": "off", "GONOPROXY": "none", "GOVCS": "*:off"},
        prepare=_prepare,
        startup=Startup(finds_projects=True, starts_in_root=False, pushes_settings=False, listen=_listen),
        sync=FileSync(lags=False, stand_in="//go:build ignore\n\npackage hidden\n"),
        navigation=NavigationTraits(overrides_by="implementation"),
        commands=CommandRules(harmless=tuple(f"gopls.{name}" for name in (*_EDITING_COMMANDS, *_LISTING_COMMANDS))),
    )


async def _prepare(spec: Spec, context: LaunchContext) -> Spec:
    spec = await locate(spec, context)
    if not context.programs("go"):
        raise Unsupported("gopls needs the go command, which was not found on PATH; install Go")
    return replace(spec, env=context.path_with("go"))


def _listen(session: Readiness) -> None:
    """It shows a broken go.mod as progress, which ends only when that is mended."""
    usual, faults = session.connection.handlers["$/progress"], set()

    def on_progress(params: dict[str, Any]) -> None:
        token, value = params["token"], params["value"]
        if value.get("title") == "Error loading workspace":
            faults.add(token)
            session.end_work(token)
        if token in faults:
            session.trouble = "" if value["kind"] == "end" else clip(" ".join(value.get("message", "").split()), 300)
        else:
            usual(params)

    session.connection.handlers["$/progress"] = on_progress
