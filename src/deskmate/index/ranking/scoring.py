"""The second round: BM25 over each candidate's passages, weighed together with all else that speaks for the file."""

import math
from collections import Counter
from dataclasses import dataclass
from itertools import chain
from operator import mul

from deskmate.index.ranking.candidates import Pointers, likely_files, pointed_files, term_weights
from deskmate.index.ranking.checksums import by_checksum, places_in
from deskmate.index.ranking.choice import best_passages, rarity_in_file
from deskmate.index.ranking.corpus import Corpus
from deskmate.index.ranking.digest import TYPICAL_FILE, Digest
from deskmate.index.ranking.leads import Lead, use_by_others
from deskmate.index.ranking.postings import Counts
from deskmate.index.ranking.question import Question
from deskmate.index.ranking.terms import DECLARED, IN_NAME, module_parts, terms_in, terms_of
from deskmate.index.ranking.wording import weighted_pairs, weighted_spellings
from deskmate.syntax.declarations import CALLABLES

# What each piece of evidence is worth. Each runs from 0 to about 1. docs/performance.md says what they were fitted on.
WEIGHTS = {
    "passage": 5.2,  # BM25 of the best passage, which has the terms of the path in full
    "file": 2.9,  # BM25 of the whole file
    "names": 0.7,  # the terms that are in its passages' names
    "path": 0.8,  # the terms that are in its path
    "own_path": 2.1,  # how much of its path the question has
    "file_name": 3.5,  # the question has its name, and that is a rare word
    "rare": 1.3,  # it has terms that hardly another file has
    "logic": 2.1,  # its branches
    "module": 2.8,  # these three are the `Pointers`
    "frame": 4.1,
    "name": 1.4,
    "pairs": 2.7,  # it has terms side by side as the question has them
    "spelling": 3.2,  # it has words as they are spelled
    "used": 2.7,  # the other good files import or call it
    "phrase": 1.3,  # it has a message or a line of code word for word
}
_TYPICAL_PASSAGE = 100  # terms
_NAME_WEIGHT = 1.5
_ACTIVE = {*CALLABLES, "Section"}
_PASSIVE = 0.6  # for any other that the title does not name: a class's own lines mention much, but do little
_TITLE_IN_CHOICE = 2  # for the title's terms, among the passages of one file
_LEADS = 10  # files
_COMMENTS = 0.15  # what code loses at most for its comments, which have a question's words by chance
_NO_CODE = 0.8  # for a report, which is about code even where the docs have more of its words


@dataclass
class ScoredFile:
    """`passages` has the numbers of its best ones, each with its score as a part of the very best one's."""

    name: str
    digest: Digest
    share: float  # how much its evidence counts
    evidence: dict[str, float]
    passages: dict[int, float]

    @property
    def score(self) -> float:
        return self.share * sum(WEIGHTS[kind] * value for kind, value in self.evidence.items())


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
    best_files = _best_first(files)[:_LEADS]
    leads = [Lead(file.name, file.digest, file.score, next(iter(file.passages))) for file in best_files]
    for file, use in zip(best_files, use_by_others(leads), strict=True):
        file.evidence["used"] = use
    return _best_first(files), weights


def _best_first(files: list[ScoredFile]) -> list[ScoredFile]:
    return sorted(files, key=lambda file: (-file.score, file.name))


def _add_wording(kind: str, weights: dict[int, float], files: list[ScoredFile]) -> None:
    """What several of the files have is shared among them, so it counts as far as it tells them apart."""
    found = [places_in(file.digest.wording, weights) for file in files]
    holders = Counter(chain.from_iterable(found))
    for file, checksums in zip(files, found, strict=True):
        amount = sum(weights[checksum] / holders[checksum] for checksum in checksums)
        file.evidence[kind] = amount / (amount + 1)


class FileScorer:
    """Gathers the evidence of one file after another."""

    def __init__(self, question: Question, corpus: Corpus, weights: dict[str, float]) -> None:
        self._question, self._weights = question, weights
        self._rareness = {term: 1 / max(1, len(corpus.having(term))) for term in weights}
        self._named = by_checksum(map(str.lower, question.names), DECLARED)
        self._in_text, self._in_names = by_checksum(weights), by_checksum(weights, IN_NAME)

    def score(self, name: str, digest: Digest, pointers: Pointers) -> ScoredFile:
        postings, weights, module = digest.postings, self._weights, module_parts(name)
        path = terms_in(" ".join(module))
        present = postings.among(self._in_text)
        in_names = postings.among({each: term for each, term in self._in_names.items() if term in present})
        scores, beyond_path, whole = self._bm25(digest, present, in_names, path)
        of_path = sum(weight for term, weight in weights.items() if term in path)
        named = set[int]().union(*postings.among(self._named).values())
        worths = [1 if each.kind in _ACTIVE or n in named else _PASSIVE for n, each in enumerate(digest.passages)]
        rare = sum(self._rareness[term] for term in present)
        evidence = {
            "passage": of_path + max(map(mul, beyond_path, worths)),
            "file": whole,
            "names": sum(weights[term] for term in in_names),
            "path": of_path,
            "own_path": len(path & self._question.terms.keys()) / (len(path) + 0.5),
            "rare": rare / (1 + rare),
            "logic": digest.logic,
            "file_name": sum(map(self._as_file_name, terms_of(module[-1])[-1:])),
            "module": pointers.module,
            "frame": pointers.frame,
            "name": pointers.name,
        }
        passages = best_passages(digest, scores, self._question, named, pointers.cited)
        return ScoredFile(name, digest, self._share(digest), evidence, passages)

    def _share(self, digest: Digest) -> float:
        if digest.is_code:
            return digest.share * (1 - _COMMENTS * digest.english)
        return digest.share * (_NO_CODE if self._question.is_report else 1)

    def _as_file_name(self, term: str) -> float:
        """A word that comes late, or in a trace, names the file only in passing."""
        return math.sqrt(self._rareness.get(term, 0)) * min(1, self._question.terms.get(term, 0))

    def _bm25(
        self, digest: Digest, present: Counts, in_names: Counts, path: set[str]
    ) -> tuple[list[float], list[float], float]:
        """Of each passage to choose among them, of each for the terms that the path lacks, and of the whole file.

        Most passages of a file repeat its name. The one that has the rest of the question tells more.
        """
        norms = [1 / (0.4 + 0.6 * length / _TYPICAL_PASSAGE) for length in digest.lengths]
        file_norm = 5 * (0.1 + 0.9 * sum(digest.lengths) / TYPICAL_FILE)
        scores, beyond_path, whole = [0.0] * len(norms), [0.0] * len(norms), 0.0
        for term, counts in present.items():
            weight, total = self._weights[term], sum(counts.values())
            stress = rarity_in_file(len(counts), len(norms)) * (_TITLE_IN_CHOICE if term in self._question.title else 1)
            in_path, in_name = term in path, in_names.get(term, {})
            for number, count in counts.items():
                frequency = count * norms[number] + _NAME_WEIGHT * in_name.get(number, 0)
                gain = weight * frequency / (frequency + 1.2)
                scores[number] += stress * gain
                if not in_path:
                    beyond_path[number] += gain
            whole += weight * total / (total + file_norm)
        return scores, beyond_path, whole
