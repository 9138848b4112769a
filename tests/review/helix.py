"""Real Helix in a terminal of its own, set up with the lines that `deskmate setup helix` prints."""

import os
import subprocess
import time

from tests.support.agent import PATIENCE
from tests.support.desk import eventually, gone
from tests.support.programs import need

_CONFIG = """\
theme = "{theme}"
[editor]
true-color = true
end-of-line-diagnostics = "hint"
auto-pairs = false
auto-completion = false
auto-format = false
[editor.statusline]
left = ["mode", "file-name", "file-modification-indicator"]
right = ["workspace-diagnostics", "position"]
"""


class Helix:
    def __init__(self, desk, *files, theme="default"):
        self.desk, program = desk, need("hx")
        folder = desk.home / ".config" / "helix"
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "config.toml").write_text(_CONFIG.format(theme=theme))
        (folder / "languages.toml").write_text('[[language]]\nname = "python"\nlanguage-servers = []\n')
        (folder / "languages.toml").write_text(desk.run("setup", "helix").stdout)
        self._tmux = [need("tmux"), "-u", "-f", os.devnull, "-S", str(desk.base / "helix")]
        self._terminal("new-session", "-d", "-x", "120", "-y", "24", "-c", str(desk.root), program, *files)
        self._pid = int(self._terminal("display-message", "-p", "#{pane_pid}"))

    def __enter__(self):
        return self

    def __exit__(self, *_):
        subprocess.run([*self._tmux, "kill-server"], env=self.desk.env, capture_output=True)
        eventually(lambda: gone(self._pid))

    def screen(self, *options):
        return self._terminal("capture-pane", "-p", *options)

    def sees(self, *texts, without=()):
        deadline = time.monotonic() + PATIENCE
        while not all(text in self.screen() for text in texts) or any(text in self.screen() for text in without):
            assert time.monotonic() < deadline, f"{texts} without {without}:\n{self.screen()}"
            time.sleep(0.02)

    def keys(self, text):
        self._terminal("send-keys", "-l", text)

    def type(self, keys):
        """Keys that end in insert mode. A key right after Esc would be read as Alt with it."""
        self.keys(keys)
        self.sees(" INS ")
        self._terminal("send-keys", "Escape")
        self.sees(" NOR ")

    def open(self, name):
        self.keys(f":open {name}\r")
        self.sees(f" NOR  {name}")

    def act(self, title):
        """Choose a code action."""
        self.keys(" a")
        self.sees(title)
        menu = [line for line in self.screen().splitlines() if any(verb in line for verb in _ACTIONS)]
        self.keys("\t" * next(index for index, line in enumerate(menu) if title in line) + "\r")

    def _terminal(self, *arguments):
        done = subprocess.run([*self._tmux, *arguments], env=self.desk.env, capture_output=True, text=True, check=True)
        return done.stdout


_ACTIONS = ("Accept ", "Reject ", "Change the ")
