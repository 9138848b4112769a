"""The first round: the few files that are worth a closer look, from nothing but the lists of files with each term."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice, takewhile

from deskmate.index.ranking.corpus import Corpus
from deskmate.index.ranking.question import Question
from deskmate.index.ranking.table import KEY_BASE
from deskmate.index.ranking.terms import DECLARED, IN_NAME, IN_PATH, file_term, module_parts
from deskmate.index.ranking.traces import CitedFile

_FILES, _TERMS = 26, 48
_STRONG_TERMS, _DATA_TERMS = 24, 8  # those that are also looked for in names and paths, and in data
_RARITY = 0.75  # the power to which it is raised
_FIELDS = {"": 1.0, IN_NAME: 0.8, IN_PATH: 1.5}
_AMBIGUOUS = 3  # a name that fits more files than this points to none
_IN_BODY = 0.5  # what a name counts that the title does not have
_MOST_ALIKE = 3000


@dataclass
class Pointers:
    """How surely the question points to a file outright, each from 0 to 1."""

    module: float = 0  # by a path or a dotted name
    frame: float = 0  # the innermost frame of a trace that is in the project has 1
    name: float = 0  # it declares names that the question has
    cited: list[CitedFile] = field(default_factory=list)


def term_weights(question: Question, corpus: Corpus) -> dict[str, float]:
    """Of the terms that tell most, the best first."""
    corpus.look_up(question.terms)
    weights = {term: weight * corpus.rarity(term) ** _RARITY for term, weight in question.terms.items()}
    ordered = sorted(weights, key=lambda term: -weights[term])
    elsewhere = [term for term in ordered if not corpus.having(term)][:_STRONG_TERMS]
    corpus.look_up(elsewhere, data=True)
    corpus.look_up(IN_PATH + term for term in elsewhere)
    only_elsewhere = {term for term in elsewhere if corpus.having(term, data=True) or corpus.having(IN_PATH + term)}
    found = (term for term in ordered if corpus.having(term) or term in only_elsewhere)
    return {term: weights[term] for term in islice(found, _TERMS)}


def likely_files(weights: dict[str, float], corpus: Corpus) -> list[int]:
    strong, of_data = list(weights)[:_STRONG_TERMS], list(weights)[:_DATA_TERMS]
    corpus.look_up(prefix + term for term in strong for prefix in _FIELDS)
    corpus.look_up((prefix + term for term in of_data for prefix in ("", IN_PATH)), data=True)
    scores: defaultdict[int, float] = defaultdict(float)
    for term, weight in weights.items():
        for prefix, share in _FIELDS.items() if term in strong else [("", 1.0)]:
            data = corpus.having(prefix + term, data=True) if term in of_data and prefix != IN_NAME else []
            gain = weight * share
            for key in corpus.having(prefix + term) + data:
                scores[key] += gain
    ordered = sorted(scores, key=lambda key: -scores[key] * (key % KEY_BASE))
    return list(islice(filter(corpus.name, ordered), _FILES))


def pointed_files(question: Question, corpus: Corpus) -> dict[int, Pointers]:
    found: defaultdict[int, Pointers] = defaultdict(Pointers)
    corpus.look_up(file_term(part) for name in question.dotted for part in name[1:])
    frames: set[int] = set()
    for cited in question.files:
        keys = _files_at(cited.parts, corpus)
        for key in keys:
            found[key].cited.append(cited)
            if not cited.is_frame:
                found[key].module = max(found[key].module, 1 / len(keys))
            elif key not in frames:
                found[key].frame = 1 / len(keys) / (1 + len(frames)) ** 2
        frames.update(keys if cited.is_frame else ())
    for dotted in question.dotted:
        keys = _modules_named(dotted, corpus)
        for key in keys:
            found[key].module = max(found[key].module, 1 / len(keys))
    names = dict.fromkeys(question.identifiers, _IN_BODY) | dict.fromkeys(question.names, 1.0)
    corpus.look_up(DECLARED + name.lower() for name in names)
    for name, worth in names.items():
        keys = corpus.having(DECLARED + name.lower())
        for key in filter(corpus.name, keys) if len(keys) <= _AMBIGUOUS else ():
            found[key].name = min(1, found[key].name + worth / len(keys))
    return found


def _files_at(parts: tuple[str, ...], corpus: Corpus) -> list[int]:
    """Those whose paths end most like this. If both have a folder, that must agree: it may be a library's file."""
    shared = {}
    for key, name in _named_like(module_parts("/".join(parts))[-1], corpus):
        ours = name.split("/")
        number = len(list(takewhile(lambda pair: pair[0] == pair[1], zip(ours[::-1], parts[::-1], strict=False))))
        if number >= min(2, len(ours), len(parts)):
            shared[key] = number
    most = max(shared.values(), default=0)
    best = [key for key, number in shared.items() if number == most]
    return best if len(best) <= _AMBIGUOUS else []


def _modules_named(dotted: tuple[str, ...], corpus: Corpus) -> list[int]:
    """By the longest start of the name that ends a path. A package is named too often in passing to count."""
    for length in range(min(len(dotted), 12), 1, -1):
        named = _named_like(dotted[length - 1], corpus)
        found = {key: name for key, name in named if module_parts(name)[-length:] == dotted[:length]}
        if found:
            keys = [key for key, name in found.items() if len(module_parts(name)) > name.count("/")]
            return keys if len(keys) <= _AMBIGUOUS else []
    return []


def _named_like(module: str, corpus: Corpus) -> Iterator[tuple[int, str]]:
    for key in corpus.having(file_term(module))[:_MOST_ALIKE]:
        if name := corpus.name(key):
            yield key, name
