"""Who imports and calls what, among the best files: a report tells of a symptom, whose cause is often one call away."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from deskmate.index.ranking.checksums import by_checksum
from deskmate.index.ranking.digest import Digest
from deskmate.index.ranking.terms import DECLARED, module_parts, terms_of
from deskmate.text.words import WORD

_SHARPNESS = 0.6  # how fast a file's say falls with its score


class Lead(NamedTuple):
    """A file, with its score so far and the number of its best passage."""

    name: str
    digest: Digest
    score: float
    passage: int


def use_by_others(leads: Sequence[Lead]) -> list[float]:
    """For each, from 0 to 1: how good the files are that name its best symbol, the one around that, or its module.

    It goes by names, so it holds for any language. One that many of the files have tells little.
    """
    best = max((lead.score for lead in leads), default=0)
    says = [math.exp((lead.score - best) * _SHARPNESS) for lead in leads]
    modules = [module_parts(lead.name)[-1] for lead in leads]
    names = [_names_of(lead, module) for lead, module in zip(leads, modules, strict=True)]
    terms = {name: term for own in names for name in own for term in terms_of(name)[-1:]}
    wanted = by_checksum([*terms.values(), *(DECLARED + name.lower() for name in terms)])
    present = [lead.digest.postings.having(wanted) for lead in leads]
    uses = {}
    for name, term in terms.items():
        holders = [n for n, has in enumerate(present) if term in has]
        strangers = (n for n in holders if (term,) != terms_of(modules[n])[-1:])
        say = sum(says[n] for n in strangers if DECLARED + name.lower() not in present[n])
        uses[name] = say / sum(says) / math.sqrt(len(holders) or 1)
    return [max((uses.get(name, 0) for name in own), default=0) for own in names]


def _names_of(lead: Lead, module: str) -> list[str]:
    return [module, *WORD.findall(lead.digest.passages[lead.passage].name)[-2:]] if lead.digest.is_code else []
