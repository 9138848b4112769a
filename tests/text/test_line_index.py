import re
from bisect import bisect_right
from unittest import mock

from hypothesis import given
from hypothesis import strategies as st

from deskmate.text import line_index


@given(st.text("a\r\n", max_size=30) | st.text("a\n\f", max_size=30), st.integers(1, 8))
def test_it_agrees_with_a_plain_list_wherever_its_blocks_end(text, block):
    starts = [0, *(found.end() for found in re.finditer("\r\n|\r|\n", text))]
    with mock.patch.object(line_index, "_BLOCK", block):
        index = line_index.LineIndex(text)
    assert [index.start_of(line) for line in range(index.count + 1)] == [*starts, len(text)]
    offsets = range(len(text) + 2)
    assert list(map(index.line_of, offsets)) == [bisect_right(starts, offset) - 1 for offset in offsets]
