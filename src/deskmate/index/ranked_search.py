"""Ranked search over the project as it is now."""

import asyncio
import os
from collections import defaultdict
from collections.abc import Callable, Collection
from functools import partial
from sqlite3 import Connection
from typing import NamedTuple

from deskmate.base.tasks import gather
from deskmate.documents.document import Document
from deskmate.documents.loader import Loader
from deskmate.documents.project import Wanted
from deskmate.index.finder import Finder
from deskmate.index.ranking.corpus import Corpus
from deskmate.index.ranking.digest import TOO_LARGE
from deskmate.index.ranking.hits import add_quotations, best_line, ranked_passages
from deskmate.index.ranking.passages import Passage
from deskmate.index.ranking.question import Question
from deskmate.index.ranking.scoring import ScoredFile, score_files
from deskmate.index.ranking.table import DIGESTS
from deskmate.index.ranking.terms import terms_of
from deskmate.index.unindexed import RowsAtHand, Unindexed
from deskmate.settings.source import Root
from deskmate.syntax.table import language_for

_READ_FOR_PHRASES = 8  # files
_MOST_HITS = 50
_WORDS_TO_CHOOSE_BY = 6


class RankedHit(NamedTuple):
    """A passage, with the line that fits the question best unless that is its header."""

    document: Document
    passage: Passage
    line: int | None


class RankedPage(NamedTuple):
    """Some of the hits, and what the search could not use."""

    hits: list[RankedHit]
    total: int
    unknown_words: list[str]  # of the title
    too_large: list[str]  # paths from the root
    not_indexed: int
    advice: str  # on those


class _Scores(NamedTuple):
    files: list[ScoredFile]
    weights: dict[str, float]
    unknown_words: list[str]
    too_large: list[str]


class RankedSearch:
    """Reads the index, and the files that it is not current for."""

    def __init__(self, root: Root, unindexed: Unindexed, loader: Loader, finder: Finder) -> None:
        self._root, self._unindexed, self._loader, self._finder = root, unindexed, loader, finder

    async def page(self, text: str, wanted: Wanted, numbers: range, seconds: float) -> RankedPage:
        """`seconds` is how long it may wait for the index."""
        question = Question(text)
        self._finder.remark_uncovered(wanted)
        at_hand = await self._unindexed.rows(DIGESTS, wanted, partial(self._likeliest, question), seconds)
        score = partial(_score, question, at_hand, lambda name: wanted(self._root.whole(name)))
        scores = await self._unindexed.index.read(partial(_at_one_go, score)) or await asyncio.to_thread(score, None)
        if question.phrases:
            documents = await self._documents(scores.files[:_READ_FOR_PHRASES])
            texts = {name: document.masked for name, document in documents.items()}
            add_quotations(question, [file for file in scores.files if file.name in texts], texts)
        ranked = ranked_passages(scores.files)[:_MOST_HITS]
        shown = ranked[numbers.start : numbers.stop]
        documents = await self._documents([each.file for each in shown])
        hits = [
            RankedHit(document, each.passage, best_line(each, document.masked, scores.weights, question.phrases))
            for each in shown
            if (document := documents.get(each.file.name))
        ]
        advice = self._unindexed.index.advice
        return RankedPage(hits, len(ranked), scores.unknown_words, scores.too_large, at_hand.left_out, advice)

    async def _documents(self, files: list[ScoredFile]) -> dict[str, Document]:
        names = dict.fromkeys(file.name for file in files)
        found = {name: await self._loader.load(self._root.whole(name)) for name in names}
        return {name: document for name, document in found.items() if document}

    async def _likeliest(self, question: Question, paths: Collection[str]) -> list[str]:
        """Without the index: the source files that have the title's longest words, or that the question names."""
        words = sorted(set(question.words), key=lambda word: (word not in question.names, -len(word), word))
        words = words[:_WORDS_TO_CHOOSE_BY]
        languages = [each for each in self._unindexed.index.tree.languages() if language_for(each).is_code]
        found = await gather(self._finder.containing(word, languages, ignore_case=True) for word in words)
        cited = tuple(os.path.join(*file.parts[-2:]) for file in question.files)
        points = defaultdict(float, {path: 2.0 for path in paths if path.endswith(cited)})
        for word, holders in zip(words, found, strict=True):
            worth = len(holders) ** -0.25 if holders else 0
            for path in holders.intersection(paths):
                points[path] += 2 * worth if word.lower() in path[len(self._root.path) :].lower() else worth
        return sorted(points, key=lambda path: (-points[path], path))


def _at_one_go(score: Callable[[Connection], _Scores], database: Connection) -> _Scores:
    """In one transaction, since each costs a round of file locks."""
    with database:
        database.execute("BEGIN")
        return score(database)


def _score(question: Question, at_hand: RowsAtHand, wanted: Wanted, database: Connection | None) -> _Scores:
    corpus = Corpus(database, at_hand.name_of, at_hand.rows, at_hand.stale, wanted)
    files, weights = score_files(question, corpus)

    def is_known(term: str) -> bool:
        return term in weights or bool(corpus.having(term) or corpus.having(term, data=True))

    unknown = [word for word in dict.fromkeys(question.words) if (terms := terms_of(word)) and not is_known(terms[-1])]
    too_large = map(corpus.name, corpus.having(TOO_LARGE) + corpus.having(TOO_LARGE, data=True))
    return _Scores(files, weights, unknown, sorted(filter(None, too_large)))
