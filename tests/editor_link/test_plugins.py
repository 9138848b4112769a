"""The plugins' commands, installing them, and the link's life."""

import shutil
import subprocess
import sysconfig
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from tests.support.agent import PATIENCE
from tests.support.answers import read
from tests.support.desk import eventually
from tests.support.editors import CHECKOUT, Editor
from tests.support.programs import need

SHOP = "def total(prices):\n    return sum(prices) / len(prices)\n"
TRACE = """\
noise before
Traceback (most recent call last):
  File "/srv/app/shop.py", line 2, in total
    return sum(prices) / len(prices)
ZeroDivisionError: division by zero
"""


def bundle(editor):
    eventually(lambda: editor.eval("&filetype") == "deskmate")
    text = "\n".join(editor.lines())
    assert editor.eval("getreg('\"')").rstrip("\n") == text.rstrip("\n")
    editor.type(":close<CR>")
    return text


def test_context_and_diagnose_give_text_to_paste(launch):
    editor = launch({"shop.py": SHOP, "trace.log": TRACE}, attach=False)
    editor.type("Godef unsaved(): pass<Esc>:Deskmate context<CR>")
    assert "def unsaved()" in bundle(editor)
    editor.type(":split trace.log<CR>jVG:Deskmate diagnose<CR>")
    text = bundle(editor)
    assert "ZeroDivisionError" in text and "def total(prices):" in text and "noise" not in text
    assert "select a stack trace" in editor.eval("execute('Deskmate diagnose')")


def test_auto_start_from_the_repository_as_a_plugin_manager_installs_it(launch, agent, shared_desk):
    idle = launch({"a.txt": "x\n"}, attach=False, plugin=CHECKOUT)
    idle.type("")
    eventually(lambda: not psutil.Process(idle.pid).children())
    assert "deskmate:" not in idle.eval("execute('messages')")
    assert "stopped" in idle.eval("execute('Deskmate status')")
    shared_desk.configure({"mcp.autoStart": True})
    editor = launch({"a.txt": None}, attach=False, plugin=CHECKOUT)
    editor.await_attached()
    assert [(each["name"], each["pid"]) for each in shared_desk.status()["editors"]] == [(editor.name, editor.pid)]
    editor.command("help :Deskmate-diagnose")
    assert editor.eval("expand('%:p')") == str(CHECKOUT / "editors" / editor.program / "doc" / "deskmate.txt")


@pytest.mark.parametrize("program", ["nvim"])
@pytest.mark.parametrize("plugin", [CHECKOUT, CHECKOUT / "editors/nvim"], ids=["repository", "subfolder"])
def test_setup_may_be_called_before_plugins_load(launch, plugin):
    editor = launch({"a.txt": "x\n"}, plugin=plugin, vimrc="lua require('deskmate').setup({command = {'deskmate'}})")
    assert editor.eval("g:deskmate_command") == ["deskmate"]
    assert editor.eval("&runtimepath").count("editors/nvim") == 1


def test_vim_loads_it_in_compatible_mode(desk):
    script = (
        f"set runtimepath+={CHECKOUT} | runtime plugin/deskmate.vim | call writefile([execute('Deskmate')], 'said')"
    )
    argv = [need("vim"), "-u", "NONE", "-es", "-c", script, "-c", "quit"]
    subprocess.run(argv, cwd=desk.root, env=desk.env, stdin=subprocess.DEVNULL, check=True)
    assert "stopped" in (desk.root / "said").read_text()


def test_the_help_tags_are_current(launch, shared_desk, program):
    shipped = CHECKOUT / "editors" / program / "doc"
    copy = shutil.copytree(shipped, shared_desk.root / "doc")
    launch({}, attach=False).command(f"helptags {copy}")
    assert (copy / "tags").read_text() == (shipped / "tags").read_text()


def test_a_missing_program_is_named(launch):
    editor = launch({}, attach=False, vimrc="let g:deskmate_command = '/no/such/deskmate'")
    assert "cannot run /no/such/deskmate" in editor.eval("execute('Deskmate start')")


@pytest.mark.parametrize("program", ["nvim"])
def test_checkhealth(launch):
    editor = launch({"a.txt": "x\n"})
    editor.command("checkhealth deskmate")
    eventually(lambda: "attached to pid" in "\n".join(editor.lines()))
    assert "ERROR" not in "\n".join(editor.lines())


@pytest.mark.parametrize("program", ["nvim"])
def test_neovim_offers_the_users_language_servers(launch, agent):
    server = f"{{cmd = {{'{sysconfig.get_path('scripts')}/ty', 'server'}}, filetypes = {{'sage'}}, settings = {{}}}}"
    editor = launch({"a.txt": "x\n", "sums.sage": "def twice(n):\n    return n * 2\n"}, attach=False)
    if not editor.eval("has('nvim-0.11')"):
        pytest.skip("vim.lsp.enable came with Neovim 0.11")
    assert "no language server" in agent.refusal("inspect", target="sums.sage:1:5")
    editor.command(f"lua vim.lsp.config('mine', {server}); vim.lsp.enable('mine')")
    editor.attach()
    assert "twice" in agent.call("inspect", target="sums.sage:1:5")


def test_a_new_server_gets_all_that_the_old_one_knew(desk, program):
    desk.write({"a.txt": "one\n", "b.txt": "two\n"})
    with Editor(desk, program, "a.txt", vimrc="set hidden") as editor:  # starts the server
        agent = desk.agent()
        editor.type("A!<Esc>:edit b.txt<CR>A?<Esc>v0<Esc>")
        assert read(agent, "a.txt")[1] == ["one!"]
        desk.run("stop")
        desk.write({"a.txt": "uno\n"})
        eventually(lambda: "waiting for a server" in editor.eval("execute('Deskmate status')"))
        assert not desk.records()  # the editor does not undo the stop
        header, lines = read(agent, "b.txt")
        assert ("[unsaved]" in header, lines) == (True, ["two?"])
        assert "[conflict]" in read(agent, "a.txt")[0]
        assert "  | two?" in agent.call("context")
        desk.run("stop")
        eventually(lambda: "waiting for a server" in editor.eval("execute('Deskmate status')"))
        editor.attach()  # but the user can


def test_a_new_server_waits_for_an_editor_that_is_slow_to_join(desk, program):
    desk.write({"a.txt": "one\n"})
    with Editor(desk, program, "a.txt") as editor:
        editor.type("A!<Esc>")
        desk.run("stop")
        (link,) = (child for child in psutil.Process(editor.pid).children() if "lsp" in child.cmdline())
        link.suspend()
        try:
            agent = desk.bridge()
            answer = ThreadPoolExecutor().submit(lambda: read(agent.initialize(), "a.txt"))
            eventually(lambda: desk.records() and desk.status()["clients"])
        finally:
            link.resume()
        assert answer.result(PATIENCE)[1] == ["one!"]


def test_one_editor_in_two_roots(launch, agent, shared_desk, tmp_path):
    other = tmp_path.resolve() / "mill"
    other.mkdir()
    shared_desk.git("init", "-q", cwd=other)
    (other / "b.txt").write_text("two\n")
    editor = launch({"a.txt": "one\n"}, vimrc="set hidden")
    editor.type(f"A!<Esc>:edit {other}/b.txt<CR>A?<Esc>")
    assert read(agent, "a.txt")[1] == ["one!"]  # so the link has heard of both files
    neighbour = shared_desk.agent(cwd=other)
    assert read(neighbour, "b.txt")[1] == ["two?"]
    assert "unsaved: b.txt\n" in neighbour.call("context")
    assert "unsaved: a.txt\n" in agent.call("context")
    neighbour.close()
    shared_desk.run("stop", cwd=other)
