"""A buffer follows its file."""

from tests.support.answers import read

ODD = "-a b#c%d|e $(x) 'é'*.txt"


def move(old, new):
    return {"target": old, "move_to": new}


def test_a_write_after_a_move_does_not_make_the_old_file_again(launch, agent, shared_desk):
    editor = launch({"a.txt": "oak\nelm\n", "shed/b.txt": "yew\n"}, vimrc="set hidden")
    editor.type(":edit shed/b.txt<CR>:buffer a.txt<CR>jA!<Esc>:write<CR>")
    agent.call("refactor", **move("a.txt", ODD))
    agent.call("refactor", **move("shed", "barn"))
    assert editor.eval("[expand('%:t'), bufnr(), line('.'), col('.')]") == [ODD, 1, 2, 4]
    editor.type("A?<Esc>")
    assert read(agent, ODD)[1] == ["oak", "elm!?"]
    editor.type(":silent write<CR>:buffer 2<CR>A!<Esc>:silent write<CR>")
    assert (shared_desk.root / ODD).read_text() == "oak\nelm!?\n"
    assert (shared_desk.root / "barn/b.txt").read_text() == "yew!\n"
    assert not (shared_desk.root / "a.txt").exists() and not (shared_desk.root / "shed").exists()
    editor.type(":buffer 1<CR>:earlier 99<CR>")
    assert editor.lines() == ["oak", "elm"]


def test_undo_takes_the_buffer_back_and_a_buffer_of_the_new_name_gives_way(launch, agent, shared_desk):
    editor = launch({"a.txt": "oak\n"})
    editor.type(":split b.txt<CR>")
    agent.call("refactor", **move("a.txt", "b.txt"))
    shown = "map(range(1, winnr('$')), '[winbufnr(v:val), fnamemodify(bufname(winbufnr(v:val)), \":t\")]')"
    assert editor.eval(shown) == [[1, "b.txt"], [1, "b.txt"]]
    agent.call("undo")
    assert editor.eval(shown) == [[1, "a.txt"], [1, "a.txt"]]
    editor.type("A!<Esc>:write<CR>")
    assert (shared_desk.root / "a.txt").read_text() == "oak!\n" and not (shared_desk.root / "b.txt").exists()
