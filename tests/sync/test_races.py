"""Answers about files that change while the call runs."""

import contextlib
import itertools
import os
import re
import signal
import threading
import time

from tests.editor_link.test_plain_lsp import PlainClient
from tests.lsp.projects import running
from tests.lsp.test_faulty_servers import use
from tests.support.agent import PATIENCE, text_of
from tests.support.desk import eventually
from tests.support.editors import Editor
from tests.support.systems import not_on_windows


@contextlib.contextmanager
def meanwhile(act):
    over = threading.Event()

    def repeat():
        while not over.wait(0.003):
            act()

    thread = threading.Thread(target=repeat)
    thread.start()
    try:
        yield
    finally:
        over.set()
        thread.join()


def rewriting(desk, name, *texts):
    versions = itertools.cycle(texts)

    def rewrite():
        (desk.base / "next").write_text(next(versions))
        (desk.base / "next").replace(desk.root / name)

    rewrite()
    return meanwhile(rewrite)


def test_the_totals_of_a_search_fit_its_lines(shared_desk):
    agent = shared_desk.agent()
    shared_desk.write({"still.txt": "heron\n"})
    with rewriting(shared_desk, "busy.txt", "heron\n", "heron\n" * 3, "egret\n"):
        for _ in range(60):
            answer = agent.call("search", pattern="heron")
            lines, files = answer.count(": heron"), answer.count(".txt")
            assert re.match(rf"{lines} matching lines? in {files} files?\n", answer) and "cut short" not in answer


def test_an_editor_that_wakes_during_the_call_is_still_named(shared_desk):
    agent = use(shared_desk, "indexes")
    with Editor(shared_desk, "nvim", "a.fake") as editor:
        editor.press(':echo "one\\ntwo"<CR>')
        eventually(lambda: "Press ENTER" in editor.screen())
        arguments = {"target": "a.fake#perch"}
        answer = agent.begin("tools/call", name="usages", arguments=arguments, _meta={"progressToken": "t"})
        while "still indexing" not in agent.next_message("notifications/progress")["params"]["message"]:
            pass
        editor.press("<CR>")
        eventually(lambda: "note:" not in agent.call("read", targets=["a.fake"]))
        (shared_desk.base / "indexed").touch()
        assert "note: Neovim is not answering" in text_of(answer.result(PATIENCE))


def test_usages_are_right_or_say_that_a_file_changed(shared_desk):
    """The second agent's calls bring the language server up to date in the middle of the first one's."""
    agent, other = shared_desk.agent(), shared_desk.agent()
    head = "from birds import heron, egret\n"
    shared_desk.write({"birds.py": "heron = 1\negret = 2\n"})
    versions = (head + "heron\negret\n", head + "egret\nheron\n", head + "egret\negret\nheron\n")
    with rewriting(shared_desk, "pond.py", *versions), meanwhile(lambda: other.call("read", targets=["birds.py"])):
        answers = [text_of(agent.result("usages", target="birds.py#heron")) for _ in range(80)]
    for answer in answers:
        assert not re.search(r"\d: egret|something else", answer)
        assert re.search("^3 confirmed, 0 unconfirmed|pond.py changed during the search|files are still", answer)
    assert agent.call("usages", target="birds.py#heron").startswith("3 confirmed, 0 unconfirmed")


def test_a_file_that_is_gone_during_the_search_and_comes_back_is_listed_whole(desk):
    agent, head = desk.agent(), "from birds import heron\n"
    desk.write({"birds.py": "heron = 1\n"})
    versions = itertools.cycle([head + "heron  # one\n", None, head + "heron  # two\n" * 2, None])

    def come_and_go():
        if text := next(versions):
            (desk.base / "next").write_text(text)
            (desk.base / "next").replace(desk.root / "pond.py")
        else:
            (desk.root / "pond.py").unlink()

    with meanwhile(come_and_go):
        answers = [text_of(agent.result("usages", target="birds.py#heron")) for _ in range(300)]
    assert [answer for answer in answers if answer.count("# two") == 1] == []
    assert any("pond.py" in answer for answer in answers)


def test_a_name_never_stands_for_what_took_its_place(shared_desk):
    agent = shared_desk.agent()
    stork, crane = "def stork():\n    return 'white'\n", "def crane():\n    return 'grey'\n"
    with rewriting(shared_desk, "waders.py", stork + crane, crane + stork):
        answers = [text_of(agent.result("read", targets=[name])) for name in ("waders.py#stork", "stork") * 75]
    assert [answer for answer in answers if not re.search("'white'|files are still", answer)] == []
    assert "'white'" in agent.call("read", targets=["stork"])


def test_a_save_during_a_search_does_not_bring_back_the_old_text(shared_desk):
    shared_desk.write({"legacy.txt": b"cr\xe8me\n"})  # makes each search longer
    agent, editor = shared_desk.agent(), PlainClient(shared_desk)
    try:
        eventually(lambda: "editor: Bare" in agent.call("context"))
        for turn in range(40):
            editor.modify("marsh.txt", "reed\n", "bittern\n")
            assert "bittern" in agent.call("read", targets=["marsh.txt"])
            answer = agent.begin("tools/call", name="search", arguments={"pattern": "bittern"})
            time.sleep(turn / 2000)  # to reach each moment of the search in turn
            shared_desk.write({"marsh.txt": "bittern\n"})
            editor.tell("didSave", "marsh.txt")
            assert text_of(answer.result(PATIENCE)).startswith("1 matching line")
            editor.tell("didClose", "marsh.txt")
    finally:
        editor.process.kill()


@not_on_windows("it cannot suspend a process by a signal")
def test_diagnostics_are_whole_when_the_language_server_dies_during_the_call(desk):
    """The project is large enough for the next run of ty to send its results in parts."""
    names = [f"module{number}.py" for number in range(60)]
    padding = "".join(f"def f{number}(x: list[int]): return sorted(map(str, x))\n" for number in range(60))
    desk.write(dict.fromkeys(names, "first\n" + padding))
    agent = desk.agent()
    assert agent.call("diagnostics").startswith("60 errors")
    desk.write(dict.fromkeys(names, "second\n" + padding))
    pid = running(desk)["ty"]["pid"]
    os.kill(pid, signal.SIGSTOP)
    answer = agent.begin("tools/call", name="diagnostics", arguments={}, _meta={"progressToken": "t"})
    while "ty" not in agent.next_message("notifications/progress")["params"]["message"]:
        pass
    os.kill(pid, signal.SIGKILL)
    assert text_of(answer.result(PATIENCE)).startswith("60 errors")
