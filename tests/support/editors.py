"""Real Neovim and real Vim with the plugin, each in a terminal of its own, driven by keystrokes."""

import contextlib
import json
import os
import re
import shlex
import signal
import subprocess
import time
from itertools import count
from pathlib import Path

import psutil

from tests.support.agent import PATIENCE
from tests.support.desk import eventually, gone
from tests.support.programs import need

CHECKOUT = Path(__file__).resolve().parents[2]
_KEY_NAMES = {"Esc": "\x1b", "CR": "\r", "BS": "\x7f", "Tab": "\t", "lt": "<"}
_PROMPT = re.compile(r"Press ENTER|\[O\]K|\(y/n\)|-- More --")
_VIMRC = """\
set nocompatible encoding=utf-8 noswapfile noautoread ttimeout ttimeoutlen=0 backspace=2 shortmess+=I
filetype on
let &runtimepath = {plugin} . ',' . &runtimepath
{extra}
function s:Answer()
  let [number, expression] = json_decode(readfile({folder} . '/question')[0])
  try
    let answer = [eval(expression), '']
  catch
    let answer = [0, v:exception]
  endtry
  call writefile([json_encode(answer)], {folder} . '/draft')
  call rename({folder} . '/draft', {folder} . '/answer' . number)
endfunction
noremap <C-_> <Cmd>call <SID>Answer()<CR>
noremap! <C-_> <Cmd>call <SID>Answer()<CR>
tnoremap <C-_> <Cmd>call <SID>Answer()<CR>
autocmd VimEnter * call writefile([getpid()], {folder} . '/pid')
"""


class Editor:
    """`with Editor(desk, "nvim", "shop.py") as editor: editor.type("ihello<Esc>")`.

    It is attached to the desk's server unless `attach` is false. `vimrc` adds Vim script to its configuration.
    """

    def __init__(self, desk, program, *files, attach=True, vimrc="", cwd=None, plugin=None):
        self.desk, self.program, self.name = desk, program, {"nvim": "Neovim", "vim": "Vim"}[program]
        self._folder = next(path for n in count() if not (path := desk.base / f"editor{n}").exists())
        self._folder.mkdir()
        self._questions = count()
        plugin = CHECKOUT / "editors" / program if plugin is None else plugin
        text = _VIMRC.format(plugin=quote(plugin), folder=quote(self._folder), extra=vimrc)
        (self._folder / "vimrc").write_text(text)
        self._tmux = [need("tmux"), "-u", "-f", os.devnull, "-S", str(self._folder / "tmux")]
        command = shlex.join([need(program), "-u", str(self._folder / "vimrc"), "-i", "NONE", "--", *map(str, files)])
        # Under an interactive shell, so that Ctrl-Z and `fg` work as they do for a user.
        self._terminal("new-session", "-d", "-x", "160", "-y", "30", "-c", str(cwd or desk.root), "sh -i")
        self._terminal("send-keys", "-l", command + "\r")
        pid = self._folder / "pid"
        self.pid = None
        try:
            self.pid = int(eventually(lambda: pid.exists() and pid.read_text()))
            if attach:
                self.attach()
        except BaseException:
            self.close()
            raise

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    @property
    def terminal_pid(self):
        """The process that the shell started. Neovim runs its screen and its buffers in two."""
        parent = psutil.Process(self.pid).parent()
        return parent.pid if parent.name() == self.program else self.pid

    def attach(self):
        self.command("Deskmate start")
        self.await_attached()

    def await_attached(self):
        eventually(lambda: "attached to pid" in self.eval("execute('Deskmate status')"), PATIENCE)
        self.type("")

    def press(self, keys):
        """Send keys, such as `ciwtill<Esc>` or `<C-v>`, and do not wait for them."""
        text = re.sub(r"<C-(.)>", lambda found: chr(ord(found[1].upper()) & 31), keys)
        text = re.sub(f"<({'|'.join(_KEY_NAMES)})>", lambda found: _KEY_NAMES[found[1]], text)
        # Neovim's terminal takes Esc for Alt if another key follows at once, so it gets Esc in full.
        data = text.replace("\x1b", "\x1b[27u" if self.program == "nvim" else "\x1b").encode()
        for start in range(0, len(data), 900):
            self._terminal("send-keys", "-H", *(f"{byte:x}" for byte in data[start : start + 900]))

    def type(self, keys):
        """Send keys, and return when the editor has acted on them."""
        self.eval("0", after=keys)

    def command(self, line):
        """Run an Ex command, with no prompt after it."""
        self.eval(f"execute({quote(line)})")

    def eval(self, expression, after=""):
        """The value of a Vim expression. The key that asks for it queues behind all that was typed."""
        if not after:  # that key would dismiss a prompt, and so hide it from the test
            assert not _PROMPT.search(screen := self.screen()), screen
        number = next(self._questions)
        (self._folder / "question").write_text(json.dumps([number, expression]))
        self.press(after + "<C-_>")
        answer = self._folder / f"answer{number}"
        deadline = time.monotonic() + 30
        while not answer.exists():  # so often that a test's next question comes before the plugin's timer
            assert time.monotonic() < deadline, f"{self.name} does not answer:\n{self.screen()}"
            time.sleep(0.001)
        value, error = json.loads(answer.read_text(errors="replace"))
        assert not error, error
        return value

    def lines(self, name="%"):
        return self.eval(f"getbufline(bufnr({quote(name)}), 1, '$')")

    def signs(self, name="%"):
        """The review's sign on each line that has one."""
        buffer = f"bufnr({quote(name)})"
        if self.program == "vim":
            sign = "[v:val.lnum, v:val.lnum, sign_getdefined(v:val.name)[0].text]"
            runs = self.eval(f"map(sign_getplaced({buffer}, {{'group': 'deskmate'}})[0].signs, {quote(sign)})")
        else:
            marks = self._extmarks(buffer, "deskmate.hunks")
            runs = [(row + 1, m.get("end_row", row) + 1, m["sign_text"]) for _, row, _, m in marks if "sign_text" in m]
        return {line: text.strip() for first, last, text in runs for line in range(first, last + 1)}

    def highlighted(self):
        """The lines of the current buffer that `show` has highlighted."""
        if self.program == "vim":
            return [each["lnum"] for each in self.eval("prop_list(1, {'end_lnum': -1, 'types': ['DeskmateShown']})")]
        marks = self._extmarks("0", "deskmate.shown")
        return [line + 1 for _, row, _, m in marks for line in range(row, m["end_row"] + bool(m["end_col"]))]

    def quickfix(self):
        """Each entry's file name, line and text."""
        entry = "[fnamemodify(bufname(v:val.bufnr), ':t'), v:val.lnum, v:val.text]"
        return [tuple(each) for each in self.eval(f"map(getqflist(), {quote(entry)})")]

    def _extmarks(self, buffer, namespace):
        return self.eval(
            f"nvim_buf_get_extmarks({buffer}, nvim_create_namespace('{namespace}'), 0, -1, {{'details': v:true}})"
        )

    def screen(self):
        return self._terminal("capture-pane", "-p")

    def close(self):
        subprocess.run([*self._tmux, "kill-server"], env=self.desk.env, capture_output=True)
        if self.pid and not gone(self.pid):
            with contextlib.suppress(ProcessLookupError):
                os.kill(self.pid, signal.SIGKILL)
            eventually(lambda: gone(self.pid))

    def _terminal(self, *arguments):
        done = subprocess.run([*self._tmux, *arguments], env=self.desk.env, capture_output=True, text=True, check=True)
        return done.stdout


def quote(text):
    """As a Vim string."""
    return "'" + str(text).replace("'", "''") + "'"
