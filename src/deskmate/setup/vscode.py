"""VS Code. The extension registers the MCP server itself, so `mcp.json` has an entry only while it is not installed."""

import os
import shutil
import tempfile
from pathlib import Path
from typing import NamedTuple

from deskmate.plugins import vsix
from deskmate.setup import auto_start
from deskmate.setup.agents import AgentSetup
from deskmate.setup.allowance import tools_note
from deskmate.setup.files import UserFile, folder_from, shown
from deskmate.setup.formats.jsonc import Jsonc
from deskmate.setup.integration import ExistingSetup, Integration, program
from deskmate.setup.plan import SetupPlan, run, values_in
from deskmate.system.places import APPLICATION_SETTINGS

_ID = "deskmate.deskmate"
_ALLOW = "deskmate.allow"


class VsCodeEdition(NamedTuple):
    """One build of VS Code, and where it keeps its files."""

    command: str
    product: str
    dotfolder: str
    bundle: str


_EDITIONS = (
    VsCodeEdition("code", "Code", ".vscode", "Visual Studio Code"),
    VsCodeEdition("code-insiders", "Code - Insiders", ".vscode-insiders", "Visual Studio Code - Insiders"),
    VsCodeEdition("codium", "VSCodium", ".vscode-oss", "VSCodium"),
)


class VsCodeSetup(Integration):
    """The set-up of VS Code."""

    title = "VS Code"
    programs = tuple(edition.command for edition in _EDITIONS)
    is_agent = True

    def __init__(self) -> None:
        having = [each for each in _EDITIONS if _command(each)] + [each for each in _EDITIONS if _data(each).exists()]
        edition = having[0] if having else _EDITIONS[0]
        self._command, user = _command(edition), _data(edition) / "User"
        portable = os.environ.get("VSCODE_PORTABLE")
        self._extensions = folder_from("VSCODE_EXTENSIONS", f"{portable or '~/' + edition.dotfolder}/extensions")
        self._settings = user / "settings.json"
        if (
            self._command and (built := Path(self._command)).parent.name == "remote-cli"
        ):  # in a remote window's terminal
            homes = (folder for folder in built.parents if folder.name.startswith(".vscode-server"))
            server = next(homes, Path.home() / ".vscode-remote")
            self._extensions, self._settings = server / "extensions", server / "data" / "Machine" / "settings.json"
        self._entry = AgentSetup(
            self.title, (), user / "mcp.json", Jsonc(), "servers", {"type": "stdio"}, starts_in_project=False
        )

    def install(self, plan: SetupPlan, groups: list[str]) -> None:
        auto_start.turn_on(plan)
        if not self._command and not self._has_extension():
            self._entry.install(plan, groups)
            plan.notes.append(
                "No `code` command was found, so the extension, which shares unsaved text, is not installed. "
                "Put `code` on PATH, or run this in VS Code's own terminal, to get it in place of that entry."
            )
            return
        if route := self._entry.other_route():
            plan.notes.append(f"The deskmate entry in {shown(self._entry.path)} {route}, and stays.")
        else:
            self._entry.remove(plan)
        if groups or values_in(self._settings, Jsonc()).get(_ALLOW):
            plan.put(self._settings, Jsonc(), (_ALLOW,), groups)
        if self._command:
            package = Path(plan.enter_context(tempfile.TemporaryDirectory()), "deskmate.vsix")
            vsix.build(package, program())
            install = [self._command, "--install-extension", str(package), "--force"]
            plan.commands[f"installed the extension with {self._command}"] = install
        plan.notes.append("Reload VS Code's windows. They then share their buffers, and offer deskmate to the agent.")
        plan.notes.append(tools_note("Its agent", groups))

    def remove(self, plan: SetupPlan) -> None:
        self._entry.remove(plan)
        plan.release(self._settings, Jsonc(), (_ALLOW,))
        auto_start.release(plan)
        if self._command and _ID in run([self._command, "--list-extensions"]).split():
            plan.commands["uninstalled the extension"] = [self._command, "--uninstall-extension", _ID]
        elif not self._command and self._has_extension():
            plan.notes.append("No `code` command was found; uninstall deskmate in VS Code's Extensions view.")

    def by_hand(self, groups: list[str]) -> tuple[str, str]:
        where, lines = self._entry.by_hand(groups)
        return f"{where}, if you do without the extension", lines

    def found(self) -> ExistingSetup | None:
        entry = self._entry.found()
        if not self._has_extension():
            return entry
        groups = values_in(self._settings, Jsonc()).get(_ALLOW)
        fault = ""
        if entry and not self._entry.other_route():
            fault = f"both the extension and {entry.where} register deskmate"
        return ExistingSetup(
            f"the extension, in {shown(self._extensions)}", groups if isinstance(groups, list) else [], fault
        )

    def _has_extension(self) -> bool:
        """By VS Code's own list. The folder of an uninstalled extension stays for a while."""
        return f'"{_ID}"' in (UserFile(self._extensions / "extensions.json").old or "")


def _command(edition: VsCodeEdition) -> str | None:
    bundles = (f"{top}/Applications/{edition.bundle}.app/Contents/Resources/app/bin" for top in ("", Path.home()))
    return shutil.which(edition.command) or shutil.which(edition.command, path=os.pathsep.join(bundles))


def _data(edition: VsCodeEdition) -> Path:
    if os.environ.get("VSCODE_PORTABLE"):
        return folder_from("VSCODE_PORTABLE", "") / "user-data"
    base = folder_from(*APPLICATION_SETTINGS)
    return folder_from("VSCODE_APPDATA", str(base)) / edition.product
