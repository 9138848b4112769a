from hypothesis import given
from hypothesis import strategies as st

from deskmate.lsp.preview import text_edits
from deskmate.text.positions import Text

texts = st.lists(st.sampled_from(["oak", "elm", "é", "🦉", " ", "(", "\n", "\r\n", "\r", "\x0c"]), max_size=25).map(
    "".join
)


@given(texts, texts)
def test_the_changes_of_an_event_lead_from_the_old_text_to_the_new(before, after):
    text = before
    for edit in reversed(text_edits(before, after)):
        start, end = (Text(before).exact_offset(edit["range"][key], "utf-16") for key in ("start", "end"))
        text = text[:start] + edit["newText"] + text[end:]
    assert text == after
