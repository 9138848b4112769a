"""Unconfirmed hits, as answers list them: under their reason, each with the symbol that it is in."""

from collections import Counter
from collections.abc import Sequence

from deskmate.analysis.ledger.occurrences import Occurrence
from deskmate.analysis.relations import Relations
from deskmate.text.wording import clip
from deskmate.tools.budget import Row
from deskmate.tools.source import place_rows

_MOST_IN_FULL = 300  # of a longer list only line numbers are shown
_FEW, _MANY, _SHORT_WIDTH = 5, 20, 32


async def unconfirmed_rows(hits: Sequence[Occurrence], relations: Relations, above: Sequence[Row] = ()) -> list[Row]:
    """The rarest reason comes first, since it is the easiest to overlook. A long list has less of each line."""
    sizes = Counter(hit.reason for hit in hits)
    hits = sorted(hits, key=lambda hit: (sizes[hit.reason], hit.reason, hit.place.key))
    places = [hit.place for hit in hits]
    rows = [
        row._replace(section=f"unconfirmed ({hit.reason})") for hit, row in zip(hits, place_rows(places), strict=True)
    ]
    if len(rows) + len(above) > _MOST_IN_FULL:
        return rows
    for number, (place, name) in enumerate(zip(places, await relations.enclosing(places), strict=True)):
        text = rows[number].text
        if len(rows) > _FEW:
            name = name.rpartition(".")[2]
        if len(rows) > _MANY:
            text = clip(place.document.line(place.line).strip(), _SHORT_WIDTH, len(place.before().lstrip()))
        label = name if len(rows) > _MANY else f"in {name}"
        rows[number] = rows[number]._replace(text=f"{label}: {text}" if name else text)
    return rows
