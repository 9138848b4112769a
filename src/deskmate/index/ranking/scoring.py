"""The second round: BM25 over each candidate's passages, weighed together with all else that speaks for the file."""

import math
from collections import Counter, defaultdict
from dataclasses import dataclass
from heapq import nlargest
from itertools import chain
from operator import mul
from typing import NamedTuple

from deskmate.index.ranking.candidates import Pointers, likely_files, pointed_files, term_weights
from deskmate.index.ranking.corpus import Corpus
from deskmate.index.ranking.digest import TYPICAL_FILE, Digest
from deskmate.index.ranking.question import Question
from deskmate.index.ranking.terms import DECLARED, IN_NAME, module_parts, terms_in, terms_of
from deskmate.index.ranking.traces import CitedFile
from deskmate.index.ranking.wording import found_in, weighted_pairs, weighted_spellings
from deskmate.syntax.declarations import CALLABLES

# What each piece of evidence is worth. Each runs from 0 to about 1. docs/performance.md says what they were fitted on.
WEIGHTS = {
    "passage": 5.0,  # BM25 of the best passage, which has the terms of the path in full
    "file": 2.6,  # BM25 of the whole file
    "names": 0.6,  # the terms that are in its passages' names
    "path": 0.7,  # the terms that are in its path
    "own_path": 2.2,  # how much of its path the question has
    "file_name": 2.8,  # the question has its name, and that is a rare word
    "rare": 1.5,  # it has terms that hardly another file has
    "logic": 1.9,  # its branches
    "module": 2.4,  # these three are the `Pointers`
    "frame": 3.9,
    "name": 1.1,
    "pairs": 2.2,  # it has terms side by side as the question has them
    "spelling": 2.2,  # it has words as they are spelled
    "phrase": 1.5,  # it has a message or a line of code word for word
}
_TYPICAL_PASSAGE = 100  # terms
_NAME_WEIGHT = 1.5
_ACTIVE = {*CALLABLES, "Section"}
_PASSIVE = 0.6  # for any other that the title does not name: a class's own lines mention much, but do little
_UNNAMED = 0.7  # lines outside all symbols are mostly imports
_TITLE_IN_CHOICE = 2  # for the title's terms, among the passages of one file
_PASSAGES_OF_A_FILE = 3


class _Counts(NamedTuple):
    """Where a file has a term: how often in which passage, and in which passage's name."""

    in_text: list[tuple[int, int]]
    in_names: dict[int, int]
    in_path: bool


@dataclass
class ScoredFile:
    """`passages` has the numbers of its best ones, each with its score as a part of the very best one's."""

    name: str
    digest: Digest
    evidence: dict[str, float]
    passages: dict[int, float]

    @property
    def score(self) -> float:
        return self.digest.share * sum(WEIGHTS[kind] * value for kind, value in self.evidence.items())


def score_files(question: Question, corpus: Corpus) -> tuple[list[ScoredFile], dict[str, float]]:
    """The best first; and the weights of the terms."""
    weights, pointed = term_weights(question, corpus), pointed_files(question, corpus)
    scorer = FileScorer(question, corpus, weights)
    files = []
    for key in dict.fromkeys([*likely_files(weights, corpus), *pointed]):
        name, digest = corpus.name(key), corpus.digest(key)
        if name and digest and digest.passages:
            files.append(scorer.score(name, digest, pointed.get(key) or Pointers()))
    for scale, kinds in (("passage", ["passage"]), ("file", ["file", "names", "path"])):
        best = max((file.evidence[scale] * file.digest.share for file in files), default=0) or 1
        for file in files:
            file.evidence.update({kind: file.evidence[kind] / best for kind in kinds})
    stress = {term: question.terms[term] for term in weights}
    _add_wording("pairs", weighted_pairs(question.wording, stress), files)
    _add_wording("spelling", weighted_spellings(question.wording, stress), files)
    return sorted(files, key=lambda file: (-file.score, file.name)), weights


def _add_wording(kind: str, weights: dict[int, float], files: list[ScoredFile]) -> None:
    """What several of the files have is shared among them, so it counts as far as it tells them apart."""
    found = [found_in(file.digest.wording, weights) for file in files]
    holders = Counter(chain.from_iterable(found))
    for file, checksums in zip(files, found, strict=True):
        amount = sum(weights[checksum] / holders[checksum] for checksum in checksums)
        file.evidence[kind] = amount / (amount + 1)


class FileScorer:
    """Gathers the evidence of one file after another."""

    def __init__(self, question: Question, corpus: Corpus, weights: dict[str, float]) -> None:
        self._question, self._weights = question, weights
        self._rareness = {term: 1 / max(1, len(corpus.having(term))) for term in weights}
        self._named = {DECLARED + name.lower() for name in question.names}

    def score(self, name: str, digest: Digest, pointers: Pointers) -> ScoredFile:
        postings, weights, module = digest.postings, self._weights, module_parts(name)
        path = terms_in(" ".join(module))
        present = {
            term: _Counts(in_text, dict(postings.counts(IN_NAME + term)), term in path)
            for term in weights
            if (in_text := postings.counts(term))
        }
        scores, beyond_path, whole = self._bm25(digest, present)
        of_path = sum(weight for term, weight in weights.items() if term in path)
        named = {number for term in self._named for number, _ in postings.counts(term)}
        worths = [1 if each.kind in _ACTIVE or n in named else _PASSIVE for n, each in enumerate(digest.passages)]
        rare = sum(self._rareness[term] for term in present)
        evidence = {
            "passage": of_path + max(map(mul, beyond_path, worths)),
            "file": whole,
            "names": sum(weights[term] for term, counts in present.items() if counts.in_names),
            "path": of_path,
            "own_path": len(path & self._question.terms.keys()) / (len(path) + 0.5),
            "rare": rare / (1 + rare),
            "logic": digest.logic,
            "file_name": sum(map(self._as_file_name, terms_of(module[-1])[-1:])),
            "module": pointers.module,
            "frame": pointers.frame,
            "name": pointers.name,
        }
        return ScoredFile(name, digest, evidence, self._best_passages(digest, scores, named, pointers.cited))

    def _as_file_name(self, term: str) -> float:
        """A word that comes late, or in a trace, names the file only in passing."""
        return math.sqrt(self._rareness.get(term, 0)) * min(1, self._question.terms.get(term, 0))

    def _bm25(self, digest: Digest, present: dict[str, _Counts]) -> tuple[list[float], list[float], float]:
        """Of each passage to choose among them, of each for the terms that the path lacks, and of the whole file.

        Most passages of a file repeat its name. The one that has the rest of the question tells more.
        """
        norms = [1 / (0.4 + 0.6 * length / _TYPICAL_PASSAGE) for length in digest.lengths]
        file_norm = 5 * (0.1 + 0.9 * sum(digest.lengths) / TYPICAL_FILE)
        scores, beyond_path, whole = [0.0] * len(norms), [0.0] * len(norms), 0.0
        for term, (in_text, in_names, in_path) in present.items():
            weight, total = self._weights[term], 0
            stress = _TITLE_IN_CHOICE if term in self._question.title else 1
            for number, count in in_text:
                total += count
                frequency = count * norms[number] + _NAME_WEIGHT * in_names.get(number, 0)
                gain = weight * frequency / (frequency + 1.2)
                scores[number] += stress * gain
                if not in_path:
                    beyond_path[number] += gain
            whole += weight * total / (total + file_norm)
        return scores, beyond_path, whole

    def _best_passages(
        self, digest: Digest, scores: list[float], named: set[int], frames: list[CitedFile]
    ) -> dict[int, float]:
        """One that the question names, or that a trace runs through, gains on the others."""
        scores = [score if each.kind else score * _UNNAMED for score, each in zip(scores, digest.passages, strict=True)]
        top = max(scores) or 1
        gains = defaultdict(float, dict.fromkeys(named, 0.3))
        for depth, cited in enumerate(frames, 1):
            if (number := _passage_at(digest, cited.line - 1, cited.function)) is not None:
                gains[number] = max(gains[number], 1.5 / depth)
        for number, gain in gains.items():
            scores[number] += gain * top
        best = nlargest(_PASSAGES_OF_A_FILE, range(len(scores)), key=scores.__getitem__)
        return {number: scores[number] / scores[best[0]] for number in best if scores[number]} or {0: 1.0}


def _passage_at(digest: Digest, line: int, function: str) -> int | None:
    """The function's name is surer than the line, which may be of another version."""
    named = [number for number, _ in digest.postings.counts(DECLARED + function.lower())]
    around = [number for number, each in enumerate(digest.passages) if each.start <= line < each.stop]
    if named:
        return min(named, key=lambda number: (number not in around, abs(digest.passages[number].line - line)))
    return around[-1] if around else None
