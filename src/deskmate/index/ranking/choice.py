"""Which passages of a file to answer with."""

import math
from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Mapping, Sequence
from heapq import nlargest

from deskmate.index.ranking.digest import Digest
from deskmate.index.ranking.passages import Passage
from deskmate.index.ranking.question import Question
from deskmate.index.ranking.terms import DECLARED, terms_of
from deskmate.index.ranking.traces import CitedFile
from deskmate.text.words import WORD

_PASSAGES_OF_A_FILE, _CONSIDERED = 3, 8
_UNNAMED = 0.5  # lines outside all symbols are mostly imports
# What a passage gains, as a part of the file's best BM25.
_NAMED = 0.7  # the title is its name; divided among the words of a longer title
_FRAME = 1.5  # the innermost frame of a trace is in it
_OWN_NAME = 0.4  # the question has all the terms of its name
_BRANCHES = 0.18  # for the logarithm of their number
_QUOTED = 2  # at most, for phrases word for word; as a part of the best passage's score


def rarity_in_file(holders: int, passages: int) -> float:
    """A term that most passages have is the file's subject, and does not tell them apart."""
    return math.log(1 + (passages + 0.5) / (holders + 0.5))


def best_passages(
    digest: Digest, bm25: Sequence[float], question: Question, named: set[int], frames: Sequence[CitedFile]
) -> dict[int, float]:
    """Their numbers, the best first, each with its score as a part of the very best one's."""
    passages = digest.passages
    matches = [score if each.kind else score * _UNNAMED for score, each in zip(bm25, passages, strict=True)]
    top = max(matches) or 1
    scores = defaultdict(float, dict.fromkeys(named, _NAMED / max(1, len(question.words))))
    for depth, cited in enumerate(frames, 1):
        if (number := _passage_at(digest, cited.line - 1, cited.function)) is not None:
            scores[number] = max(scores[number], _FRAME / depth)
    for number in {*scores, *nlargest(_CONSIDERED, range(len(matches)), key=matches.__getitem__)}:
        if match := matches[number] / top:
            logic = math.log1p(digest.branches[number]) if digest.is_code else 0
            scores[number] += match + _OWN_NAME * _share_of_name(passages[number], question.terms) + _BRANCHES * logic
    return _best_of(scores) or {0: 1.0}


def with_quotations(best: Mapping[int, float], digest: Digest, lines: Iterable[int]) -> dict[int, float]:
    """The best passages anew, given the line of each phrase that the file has word for word."""
    quoted = Counter(number for line in lines for number in _passages_around(digest, line)[-1:])
    gains = {number: _QUOTED * count / (count + 2) for number, count in quoted.items()}
    return _best_of({number: best.get(number, 0) + gains.get(number, 0) for number in {*best, *gains}})


def _best_of(scores: Mapping[int, float]) -> dict[int, float]:
    best = nlargest(_PASSAGES_OF_A_FILE, sorted(scores), key=scores.__getitem__)
    return {number: scores[number] / scores[best[0]] for number in best}


def _share_of_name(passage: Passage, terms: Container[str]) -> float:
    """From 0 to nearly 1: how much of the last word of its name is among the terms."""
    own = [term for word in WORD.findall(passage.name)[-1:] for term in terms_of(word)]
    return sum(term in terms for term in own) / (len(own) + 0.5)


def _passage_at(digest: Digest, line: int, function: str) -> int | None:
    """The function's name is surer than the line, which may be of another version."""
    named = digest.postings.counts(DECLARED + function.lower())
    around = _passages_around(digest, line)
    if named:
        return min(named, key=lambda number: (number not in around, abs(digest.passages[number].line - line)))
    return around[-1] if around else None


def _passages_around(digest: Digest, line: int) -> list[int]:
    """The innermost is last."""
    return [number for number, each in enumerate(digest.passages) if each.start <= line < each.stop]
