import re

from hypothesis import given
from hypothesis import strategies as st

from deskmate.text.positions import Text, split_lines

texts = st.text("ab é🦉\n\r\x0c\u2028", max_size=30)
BYTES_A_UNIT = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


@given(texts, st.sampled_from(list(BYTES_A_UNIT)))
def test_every_offset_has_the_position_that_the_codec_gives(content, units):
    text, (codec, size) = Text(content), BYTES_A_UNIT[units]
    for offset in range(len(content) + 1):
        if content[max(0, offset - 1) : offset + 1] != "\r\n" or not offset:
            *above, last = re.split("\r\n|\r|\n", content[:offset])
            position = text.position(offset, units)
            assert position == {"line": len(above), "character": len(last.encode(codec)) // size}
            assert text.offset(position, units) == text.exact_offset(position, units) == offset


@given(texts)
def test_lines_are_those_of_bytes(content):
    expected = [line.decode() for line in content.encode().splitlines()]
    text = Text(content)
    assert split_lines(content) == [text.line(number) for number in range(text.line_count)] == expected
