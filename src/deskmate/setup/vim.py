"""Vim and Neovim get one small file that loads the installed plugin, so an upgrade of deskmate upgrades both."""

import json
import os
import re
from dataclasses import dataclass
from pathlib import Path

from deskmate.plugins import shipped
from deskmate.setup import auto_start
from deskmate.setup.files import UserFile, folder_from, shown
from deskmate.setup.integration import ExistingSetup, Integration, program
from deskmate.setup.plan import SetupPlan
from deskmate.system.places import NVIM_DATA, NVIM_DATA_SUFFIX, VIM_FOLDER

_MARK = "Written by `deskmate setup"
_LOADER = """\
" {mark} {name}`. Its --remove deletes this file.
let s:plugin = {plugin}
let g:deskmate_command = get(g:, 'deskmate_command', {program})
if !exists('g:loaded_deskmate') && filereadable(s:plugin)
  let &runtimepath .= ',' . escape(fnamemodify(s:plugin, ':h:h'), ',')
  execute 'source' fnameescape(s:plugin)
endif
"""


@dataclass
class VimSetup(Integration):
    """The set-up of Vim or of Neovim."""

    title: str
    programs: tuple[str, ...]
    script: str
    path: Path

    def install(self, plan: SetupPlan, groups: list[str]) -> None:
        plan.own(self.path, _MARK, self._loader())
        auto_start.turn_on(plan)
        plan.notes.append(f"{self.title} shares its buffers from its next start; `:Deskmate status` shows it.")

    def remove(self, plan: SetupPlan) -> None:
        plan.own(self.path, _MARK, None)
        auto_start.release(plan)

    def by_hand(self, groups: list[str]) -> tuple[str, str]:
        return f'{shown(self.path)}, with "mcp.autoStart": true in the settings', self._loader()

    def found(self) -> ExistingSetup | None:
        text = UserFile(self.path).old
        if text is None or _MARK not in text:
            return None
        named = map(json.loads, re.findall(r'^let [^"\n]*("(?:[^"\\]|\\["\\])*")', text, re.MULTILINE))
        gone = next((path for path in named if not os.path.exists(path)), None)
        return ExistingSetup(shown(self.path), fault=f"{gone} does not exist" if gone else "")

    def _loader(self) -> str:
        name = self.programs[0]
        paths = {"plugin": str(shipped(name) / "plugin" / self.script), "program": program()}
        return _LOADER.format(mark=_MARK, name=name, **{k: json.dumps(v, ensure_ascii=False) for k, v in paths.items()})


def nvim() -> VimSetup:
    """Not as a package: lazy.nvim takes those off the search path."""
    data = folder_from(*NVIM_DATA)
    name = (os.environ.get("NVIM_APPNAME") or "nvim") + NVIM_DATA_SUFFIX
    return VimSetup("Neovim", ("nvim",), "deskmate.lua", data / name / "site" / "plugin" / "deskmate.vim")


def vim() -> VimSetup:
    """Vim leaves `~/.vim` for the XDG folder when only that has a vimrc."""
    usual, xdg = Path.home() / VIM_FOLDER, folder_from("XDG_CONFIG_HOME", "~/.config")
    stays = (Path.home() / ".vimrc").exists() or (usual / "vimrc").exists() or not (xdg / "vim" / "vimrc").exists()
    return VimSetup("Vim", ("vim",), "deskmate.vim", (usual if stays else xdg / "vim") / "plugin" / "deskmate.vim")
