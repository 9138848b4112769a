"""Unconfirmed hits, as answers list them: under their reason, each with the symbol that it is in."""

from collections import Counter
from collections.abc import Sequence

from deskmate.analysis.ledger.occurrences import Occurrence
from deskmate.analysis.places import Place
from deskmate.index.enclosing import Enclosures, passage_around
from deskmate.index.ranking.passages import Passage
from deskmate.syntax.declarations import DATA
from deskmate.text.wording import clip
from deskmate.tools.budget import Row
from deskmate.tools.source import many_place_rows

_MOST_IN_FULL = 300  # of a longer list only line numbers are shown
_FEW, _MANY, _SHORT_WIDTH = 5, 20, 32


async def unconfirmed_rows(hits: Sequence[Occurrence], enclosures: Enclosures, above: Sequence[Row] = ()) -> list[Row]:
    """The rarest reason comes first, since it is the easiest to overlook. A long list has less of each line."""
    sizes = Counter(hit.reason for hit in hits)
    hits = sorted(hits, key=lambda hit: (sizes[hit.reason], hit.reason, hit.place.key))
    places = [hit.place for hit in hits]
    plain = zip(hits, await many_place_rows(places), strict=True)
    rows = [row._replace(section=f"unconfirmed ({hit.reason})") for hit, row in plain]
    if len(rows) + len(above) > _MOST_IN_FULL:
        return rows
    passages = await enclosures.of_files({p.document.path for p in places if p.document.syntax.language.is_code})
    for number, place in enumerate(places):
        text, name = rows[number].text, _name_around(place, passages.get(place.document.path, []))
        if len(rows) > _FEW:
            name = name.rpartition(".")[2]
        if len(rows) > _MANY:
            text = clip(place.document.line(place.line).strip(), _SHORT_WIDTH, len(place.before().lstrip()))
        label = name if len(rows) > _MANY else f"in {name}"
        rows[number] = rows[number]._replace(text=f"{label}: {text}" if name else text)
    return rows


def _name_around(place: Place, passages: list[Passage]) -> str:
    """Not that of what the hit itself declares, nor of a variable that fits on the hit's line."""

    def is_owner(passage: Passage) -> bool:
        is_itself = passage.line == place.line and passage.name.rpartition(".")[2] == place.text
        return not is_itself and (passage.kind not in DATA or passage.stop - passage.start > 1)

    around = passage_around(list(filter(is_owner, passages)), place.line)
    return around.name if around else ""
