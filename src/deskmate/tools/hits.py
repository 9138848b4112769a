"""Places as rows of a list, with what saves a `read`: the symbol that each is in, and a call as a whole."""

from collections.abc import Sequence

from deskmate.analysis.places import Place
from deskmate.index.enclosing import Enclosures, passage_around
from deskmate.syntax.calls import arguments_after
from deskmate.syntax.parsed import prepare
from deskmate.syntax.signatures import on_one_line
from deskmate.text.positions import Span
from deskmate.text.wording import clip
from deskmate.tools.budget import Row

_CALL_WIDTH = 300


async def named_rows(rows: Sequence[Row], places: Sequence[Place], enclosures: Enclosures) -> list[Row]:
    """A use is `in` a symbol. A declaration has its qualified name, if its line does not."""
    documents = {place.document.path: place.document for place in places if place.document.syntax.language.is_code}
    passages = await enclosures.of_files(documents)
    named = []
    for row, place in zip(rows, places, strict=True):
        around = passage_around(passages.get(place.document.path, []), place.line)
        if not around or (around.line == place.line and around.name in row.text):
            named.append(row)
        elif around.line == place.line and around.name.endswith(place.text):
            named.append(row._replace(text=f"{around.name}: {row.text}"))
        else:
            named.append(row._replace(owner=around.name))
    return named


async def with_whole_calls(rows: Sequence[Row], places: Sequence[Place]) -> list[Row]:
    """Arguments or parameters that go on below a hit's line are joined to it."""
    unfinished = [place for place in places if _is_left_open(place)]
    await prepare({place.document.syntax for place in unfinished})
    texts = {}
    for place in unfinished:
        document = place.document
        arguments = arguments_after(document.syntax, place.span.end)
        if arguments and document.line_of(arguments.end - 1) > place.line:
            start = max(document.start_of(place.line), place.span.start - _CALL_WIDTH // 2)
            whole = on_one_line(document.syntax, document.masked, Span(start, arguments.end))
            texts[document.path, place.line] = clip(whole, _CALL_WIDTH)
    found = (texts.get((place.document.path, place.line)) for place in places)
    return [row._replace(text=text) if text else row for row, text in zip(rows, found, strict=True)]


def _is_left_open(place: Place) -> bool:
    """By counting, which spares most parses."""
    rest = place.after().partition("\n")[0]
    return rest.startswith(("(", "<", "[", "!(")) and rest.count("(") > rest.count(")")
