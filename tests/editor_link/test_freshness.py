"""Whatever the user types is in the next answer."""

import random

from tests.support.answers import read

START = [f"row {number} 🦉 é" for number in range(12)]
KEYS = [
    *("x", "dd", "3dd", "J", "yyp", "yy3P", "u", "uu", "<C-r>", "~", ">>", "jj", "kk", "G", "gg", "$", "w", "."),
    *("o🦉 new<Esc>", "Oé<CR>two<Esc>", "A tail<Esc>", "i<BS><BS><Esc>", "cwword<Esc>", "vjd", "Vjp", "R漢字<Esc>"),
    *("<C-v>jjI# <Esc>", "<C-v>jld", "ggdG", "ggVGc1<CR>2<CR>3<Esc>", ":silent! move +2<CR>", ":silent! move 0<CR>"),
    *(":silent %s/ /\\r/e<CR>", ":silent %s/e\\n//e<CR>", ":sort<CR>", ":silent g/o/d<CR>", ":silent %!tac<CR>"),
    *(":silent read %<CR>", ":silent edit!<CR>", ":silent %copy 0<CR>", ":silent earlier 3<CR>", ":silent write<CR>"),
]


def test_type_then_ask_at_once(launch, agent):
    editor = launch({"lf.txt": "\n".join(START) + "\n", "crlf.txt": "\r\n".join(START) + "\r\n"}, vimrc="set hidden")
    for name in ("lf.txt", "crlf.txt"):
        editor.type(f":edit {name}<CR>")
        expected = list(START)
        for number in range(100):
            row, text = number * 5 % 12, f" {number}" + "🦉" * (number % 3)
            expected[row] += text
            editor.type(f"<Esc>{row + 1}GA{text}")
            assert read(agent, name)[1] == expected
        editor.type("<Esc>")


def test_any_keys_and_any_edits_keep_both_sides_alike(launch, agent):
    editor = launch({"a.txt": "\n".join(START) + "\n"}, vimrc="set report=999 belloff=all shortmess+=W")
    chance = random.Random(1)
    for number in range(120):
        keys = "<Esc>".join(chance.choices(KEYS, k=chance.randint(1, 4)))
        theirs = editor.eval("getline(1, '$')", after=keys + "<Esc>")
        header, ours = read(agent, "a.txt")
        assert "[conflict]" not in header
        assert (ours or [""]) == theirs, keys
        if len(ours) > 200:
            editor.type("20GdG")
        elif ours and number % 3 == 0:
            first = chance.randrange(len(ours))
            last = chance.randrange(first, len(ours))
            new = [f"agent {number} 🦉 {row}" for row in range(chance.randint(1, 3))]
            target = f"a.txt:{first + 1}-{last + 1}"
            revision = read(agent, target)[0].partition("rev=")[2][:8]
            agent.call("edit", edits=[{"target": target, "rev": revision, "new": "\n".join(new) + "\n"}])
            assert editor.lines() == ours[:first] + new + ours[last + 1 :]
