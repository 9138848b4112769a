"""What the parser says about a name in a document. The answers are kept for as long as the document is."""

import asyncio
import re
from collections.abc import Callable, Iterable
from functools import wraps
from typing import TypeVar
from weakref import WeakKeyDictionary

from deskmate.analysis.places import Place
from deskmate.documents.document import Document
from deskmate.languages.mentions import Call, Mention, Role, Signature, TypeShape
from deskmate.languages.purposes import Purpose, purpose_of
from deskmate.languages.registry import rules_for
from deskmate.languages.rules import LanguageRules
from deskmate.syntax.parsed import KEPT_CHARACTERS, Parsed, prepare
from deskmate.text.positions import Span

_NAMES_KEPT, _BATCH = 16, 50
_mentions: WeakKeyDictionary[Document, dict[tuple[str, LanguageRules], dict[int, Mention]]] = WeakKeyDictionary()
_matches: WeakKeyDictionary[Document, dict[str, list[Span]]] = WeakKeyDictionary()
T = TypeVar("T")


def mentions_in(document: Document, name: str, rules: LanguageRules | None = None) -> dict[int, Mention]:
    """By offset. `rules` are for a guest, such as a notebook, which has those of its host."""
    if name not in document.text:
        return {}
    rules = rules or rules_for(document.language)
    if (name, rules) not in _mentions.get(document, ()):
        _remember(document, name, rules, rules.mentions(document.syntax, name))
    return _mentions[document][name, rules]


async def read_mentions(documents: Iterable[Document], name: str, rules: LanguageRules) -> None:
    """Work out `mentions_in` ahead. Many files are read off the event loop, and their trees are not kept."""
    pending = [each for each in dict.fromkeys(documents) if (name, rules) not in _mentions.get(each, ())]
    if len(pending) == 1 or sum(len(document.text) for document in pending) <= KEPT_CHARACTERS:
        await prepare(document.syntax for document in pending)
        return

    def read(batch: list[Document]) -> list[list[Mention]]:
        return [rules.mentions(Parsed(document.text, document.language), name) for document in batch]

    for start in range(0, len(pending), _BATCH):
        batch = pending[start : start + _BATCH]
        for document, mentions in zip(batch, await asyncio.to_thread(read, batch), strict=True):
            _remember(document, name, rules, mentions)


def _remember(document: Document, name: str, rules: LanguageRules, mentions: list[Mention]) -> None:
    known = _mentions.setdefault(document, {})
    if len(known) >= _NAMES_KEPT:
        del known[next(iter(known))]
    known[name, rules] = {mention.span.start: mention for mention in mentions}


def matches_in(document: Document, pattern: str) -> list[Span]:
    """Of its last group, if it has one."""
    known = _matches.setdefault(document, {})
    if pattern not in known:
        if len(known) >= _NAMES_KEPT:
            known.clear()
        known[pattern] = [Span(*match.span(match.lastindex or 0)) for match in re.finditer(pattern, document.text)]
    return known[pattern]


def quoted(spellings: Iterable[str]) -> str:
    """A pattern for any of them as a whole string."""
    return rf"""['"]({listed})['"]""" if (listed := "|".join(sorted(set(spellings)))) else ""


def mention_at(place: Place) -> Mention:
    found = mentions_in(place.document, place.text).get(place.span.start) if place.text else None
    return found or Mention(place.span, Role.CODE)


def signature_of_call(callee: Place) -> Signature | None:
    """A function's, or that of a class's own constructor."""
    shape = type_at(callee)
    return signature_at(Place(callee.document, shape.constructor) if shape and shape.constructor else callee)


def _kept(read: Callable[[Place], T]) -> Callable[[Place], T]:
    """A document's tree is soon given up, so asking again would parse it again."""
    answers: WeakKeyDictionary[Document, dict[Span, T]] = WeakKeyDictionary()

    @wraps(read)
    def answer(place: Place) -> T:
        known = answers.setdefault(place.document, {})
        if place.span not in known:
            known[place.span] = read(place)
        return known[place.span]

    return answer


@_kept
def type_at(place: Place) -> TypeShape | None:
    """If this is the name in a type's declaration."""
    return rules_for(place.document.language).type_at(place.document.syntax, place.span)


@_kept
def taker_of(callee: Place) -> Call | None:
    """The call that is given what calling this name makes."""
    return rules_for(callee.document.language).taker(callee.document.syntax, callee.span)


@_kept
def signature_at(place: Place) -> Signature | None:
    """If this is the name in a function's declaration."""
    return rules_for(place.document.language).signature_at(place.document.syntax, place.span)


def is_in_a_test(place: Place) -> bool:
    return purpose_of(place.document.name, place.document.syntax.language) is Purpose.TEST


def members_of(owner: Place, name: str) -> list[Mention]:
    """Where a class declares a member, and where its methods use it on their own instance."""
    return [mention for mention in mentions_in(owner.document, name).values() if mention.owner == owner.span]


def class_of(member: Place) -> Place | None:
    owner = mention_at(member).owner
    return Place(member.document, owner) if owner else None
