"""What the parser says about a name in a document. The answers are kept for as long as the document is."""

from weakref import WeakKeyDictionary

from deskmate.analysis.places import Place
from deskmate.documents.document import Document
from deskmate.languages.mentions import Mention, Role, Signature, TypeShape
from deskmate.languages.registry import rules_for
from deskmate.languages.rules import LanguageRules

_NAMES_KEPT = 16
_mentions: WeakKeyDictionary[Document, dict[tuple[str, LanguageRules], dict[int, Mention]]] = WeakKeyDictionary()
_types: WeakKeyDictionary[Document, dict[int, TypeShape | None]] = WeakKeyDictionary()


def mentions_in(document: Document, name: str, rules: LanguageRules | None = None) -> dict[int, Mention]:
    """By offset. `rules` are for a guest, such as a notebook, which has those of its host."""
    if name not in document.text:
        return {}
    known, rules = _mentions.setdefault(document, {}), rules or rules_for(document.language)
    if (name, rules) not in known:
        if len(known) >= _NAMES_KEPT:
            del known[next(iter(known))]
        known[name, rules] = {mention.span.start: mention for mention in rules.mentions(document.syntax, name)}
    return known[name, rules]


def mention_at(place: Place) -> Mention:
    found = mentions_in(place.document, place.text).get(place.span.start) if place.text else None
    return found or Mention(place.span, Role.CODE)


def type_at(place: Place) -> TypeShape | None:
    """If this is the name in a type's declaration."""
    known = _types.setdefault(place.document, {})
    if place.span.start not in known:
        known[place.span.start] = rules_for(place.document.language).type_at(place.document.syntax, place.span)
    return known[place.span.start]


def signature_at(place: Place) -> Signature | None:
    """If this is the name in a function's declaration."""
    return rules_for(place.document.language).signature_at(place.document.syntax, place.span)


def members_of(owner: Place, name: str) -> list[Mention]:
    """Where a class declares a member, and where its methods use it on their own instance."""
    return [mention for mention in mentions_in(owner.document, name).values() if mention.owner == owner.span]
