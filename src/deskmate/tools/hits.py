"""Places as rows of a list, with what saves a `read`: the symbol that each is in, and a call as a whole.

A list should grow by a sixth at most. Names come first: for them, lines and then the names themselves are cut.
"""

from collections.abc import Sequence
from itertools import pairwise

from deskmate.analysis.places import Place
from deskmate.index.enclosing import Enclosures, passage_around
from deskmate.syntax.calls import arguments_after
from deskmate.syntax.parsed import prepare
from deskmate.syntax.signatures import on_one_line
from deskmate.text.positions import Span
from deskmate.text.wording import clip
from deskmate.tools.budget import Row, length_of
from deskmate.tools.source import place_rows

_GROWTH = 1.16
_SHORT_LIST, _SHORT_GROWTH = 5, 1500  # so few rows may always grow by so many characters
_CALL_WIDTH = 300
_LEAD = 12  # characters before the name, in a line that is cut


async def rich_rows(places: Sequence[Place], enclosures: Enclosures) -> list[Row]:
    """For uses of a symbol."""
    plain = place_rows(places)
    limit = _limit(plain)
    rows = named = await named_rows(places, enclosures)
    if length_of(rows) > limit:
        rows = [row if row.owner else _from_the_name(row, place) for row, place in zip(rows, places, strict=True)]
    if length_of(rows) > limit:
        rows = [row._replace(owner=row.owner.rpartition(".")[2]) for row in rows]
    if length_of(rows) > limit:
        rows = [_from_the_name(row, place) if row.owner else row for row, place in zip(rows, places, strict=True)]
    if length_of(rows) > limit:
        for number, (above, row) in enumerate(pairwise(named), 1):
            if row.owner and row.file == above.file and above.text.startswith(f"{row.owner}: "):
                rows[number] = plain[number]  # the row above declares the symbol that this one is in
    return await with_whole_calls(rows, places, limit)


async def named_rows(places: Sequence[Place], enclosures: Enclosures) -> list[Row]:
    """A use is `in` a symbol. A declaration has its qualified name, if its line does not."""
    paths = {place.document.path for place in places if place.document.syntax.language.is_code}
    passages = await enclosures.of_files(paths)
    named = []
    for row, place in zip(place_rows(places), places, strict=True):
        around = passage_around(passages.get(place.document.path, []), place.line)
        if not around or (around.line == place.line and around.name in row.text):
            named.append(row)
        elif around.line == place.line and around.name.endswith(f".{place.text}"):
            named.append(row._replace(text=f"{around.name}: {row.text}"))
        else:
            named.append(row._replace(owner=around.name))
    return named


async def with_whole_calls(rows: Sequence[Row], places: Sequence[Place], limit: float = 0) -> list[Row]:
    """Arguments that go on below a hit's line are joined to it, the shortest first, while the list is in its limit."""
    rows = list(rows)
    room = (limit or _limit(rows)) - length_of(rows)
    unfinished = [number for number, place in enumerate(places) if room > 0 and _is_left_open(place)]
    await prepare({places[number].document.syntax for number in unfinished})
    rests = {number: _rest_of_call(places[number]) for number in unfinished}
    for number in sorted(rests, key=lambda number: len(rests[number])):
        room -= len(rests[number])
        if room >= 0:
            rows[number] = rows[number]._replace(text=rows[number].text + rests[number])
    return rows


def _limit(rows: Sequence[Row]) -> float:
    return length_of(rows) + _SHORT_GROWTH if len(rows) <= _SHORT_LIST else length_of(rows) * _GROWTH


def _from_the_name(row: Row, place: Place) -> Row:
    """Without the start of the line, such as the module that an import names, or a declaration's keywords."""
    before = place.document.masked.line(place.line)[: len(place.before())].lstrip()
    cut = before.rstrip().rfind(" ") + 1
    qualified, _, text = row.text.partition(": ")
    if not row.owner and qualified.endswith(f".{place.text}") and text.startswith(before + place.text):
        return row._replace(text=qualified + text[len(before + place.text) :])
    if cut < _LEAD or not row.text.startswith(before):
        return row
    return row._replace(text="…" + row.text[cut:])


def _is_left_open(place: Place) -> bool:
    """By counting, which spares most parses."""
    rest = place.after().partition("\n")[0]
    return rest.startswith(("(", "<", "[", "!(")) and rest.count("(") > rest.count(")")


def _rest_of_call(place: Place) -> str:
    document = place.document
    arguments = arguments_after(document.syntax, place.span.end)
    below = document.start_of(place.line + 1)
    if not arguments or arguments.end <= below:
        return ""
    rest = clip(on_one_line(document.syntax, document.masked, Span(below, arguments.end)), _CALL_WIDTH)
    is_joined = document.line(place.line).rstrip().endswith("(") or rest.startswith(")")
    return rest if is_joined else f" {rest}"
