"""Edits to a text, turned into replacements of an editor's lines."""

from hypothesis import given
from hypothesis import strategies as st

from deskmate.editor_link.contents import LineContent
from deskmate.text.edits import TextEdit, apply_edits
from deskmate.text.positions import Span

LINES = st.lists(st.text("ab🦉", max_size=3), min_size=1, max_size=6)


@given(LINES, st.sampled_from(["\n", "\r\n", "\r"]), st.booleans(), st.data())
def test_the_splices_give_the_edited_text(lines, ending, final, data):
    content = LineContent(lines, ending, final)
    cuts = [at for at in range(len(content.text) + 1) if content.text[max(at - 1, 0) : at + 1] != "\r\n" or at == 0]
    ends = sorted(data.draw(st.lists(st.sampled_from(cuts), min_size=2, max_size=6)))
    edits = [TextEdit(Span(*pair), ending.join(data.draw(LINES))) for pair in zip(ends[::2], ends[1::2], strict=False)]

    instructions, result = content.instructions(edits), list(lines)
    for splice in instructions["splices"]:
        where = slice(splice["start"], splice["start"] + len(splice["old"]))
        assert result[where] == splice["old"]
        result[where] = splice["new"]
    written = "".join(line + ending for line in result)
    assert (written if instructions.get("final", final) else written.removesuffix(ending)) == apply_edits(
        content.text, edits
    )
