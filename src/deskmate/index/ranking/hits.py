"""The last round, which reads the text of the best files: what they have word for word, and lines to show."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from math import fsum
from typing import NamedTuple

from deskmate.index.ranking.checksums import by_checksum
from deskmate.index.ranking.choice import with_quotations
from deskmate.index.ranking.passages import Passage, owners_of_lines
from deskmate.index.ranking.question import Question
from deskmate.index.ranking.scoring import ScoredFile
from deskmate.index.ranking.terms import terms_in
from deskmate.text.positions import Text

_FURTHER_PASSAGE = 0.75  # of the score of the one before it in the same file, at most
_WEAK = 0.35  # of the best score
_LINES_READ, _LINE_WIDTH = 300, 400


class RankedPassage(NamedTuple):
    """A passage, by its number in its file."""

    score: float
    file: ScoredFile
    number: int

    @property
    def passage(self) -> Passage:
        return self.file.digest.passages[self.number]


def add_quotations(question: Question, files: Sequence[ScoredFile], texts: Mapping[str, Text]) -> None:
    """To the evidence of the files, and to their choice of passages. What several files have is shared among them."""
    # Each with the terms that a file must have. A phrase may start or end in a word.
    phrases = {phrase: terms_in(" ".join(phrase.split()[1:-1])) for phrase in question.phrases}
    wanted = by_checksum(set[str]().union(*phrases.values()))
    present = {file.name: file.digest.postings.having(wanted) for file in files}
    amounts, lines = defaultdict[str, float](float), defaultdict[str, list[int]](list)
    for phrase, terms in phrases.items():
        offsets = {name: texts[name].text.find(phrase) for name, has in present.items() if has >= terms}
        holders = [name for name, offset in offsets.items() if offset >= 0]
        for name in holders:
            amounts[name] += 1 / len(holders)
            lines[name].append(texts[name].line_of(offsets[name]))
    for file in files:
        file.evidence["phrase"] = 2 * amounts[file.name] / (amounts[file.name] + 2)
        file.passages = with_quotations(file.passages, file.digest, lines[file.name])


def ranked_passages(files: Sequence[ScoredFile]) -> list[RankedPassage]:
    ranked = [
        RankedPassage(file.score * part * _FURTHER_PASSAGE**place, file, number)
        for file in files
        for place, (number, part) in enumerate(file.passages.items())
    ]
    ranked.sort(key=lambda each: (-each.score, each.file.name))
    return [each for each in ranked if each.score >= _WEAK * ranked[0].score]


def best_line(ranked: RankedPassage, text: Text, weights: Mapping[str, float], phrases: Sequence[str]) -> int | None:
    """Of the passage's own lines, the one with most of the question. None if that is its header, or if none has any."""
    passage = ranked.passage
    owners = owners_of_lines(ranked.file.digest.passages, min(passage.stop, text.line_count))
    own = [line for line in range(passage.start, len(owners)) if owners[line] == ranked.number]
    own_text = text.slice(text.span_of(range(own[0], own[-1] + 1))) if own else ""
    phrases = [phrase for phrase in phrases if phrase in own_text]

    def worth(line: int) -> tuple[int, float]:
        source = text.line(line)[:_LINE_WIDTH]
        terms = weights.keys() & terms_in(source)
        return sum(phrase in source for phrase in phrases), fsum(weights[term] for term in terms)

    best = max(own[:_LINES_READ], key=worth, default=None)
    if best is None or not any(worth(best)) or (passage.kind and best == passage.line):
        return None
    return best
