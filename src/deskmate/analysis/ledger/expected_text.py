"""Text that a test expects. The program may have printed it from a name, as a class's `repr` does."""

import re
from collections.abc import Collection
from typing import NamedTuple

from deskmate.analysis.ledger.lookups import Lookups
from deskmate.analysis.ledger.occurrences import Occurrence, confirmed, unconfirmed
from deskmate.analysis.ledger.sources import type_at
from deskmate.analysis.ledger.subjects import Subject
from deskmate.analysis.places import Place
from deskmate.documents.document import Document
from deskmate.languages.mentions import Kind

EXPECTED = "a test expects this text, which may be made from the name"
_CONTEXT, _QUOTE, _LINE = 8, 6, 300  # characters
_BREAKS = re.compile(r"""["'`{}%*]|\\n""")  # where a string ends, or something is filled in


class _Context(NamedTuple):
    """A little of the sentence on either side of a name."""

    before: str
    after: str

    def may_read_as(self, other: "_Context") -> bool:
        ends = self.before.endswith(other.before) or other.before.endswith(self.before)
        return ends and (self.after.startswith(other.after) or other.after.startswith(self.after))

    def is_quote_of(self, other: "_Context") -> bool:
        shared = min(len(self.before), len(other.before)) + min(len(self.after), len(other.after))
        return shared >= _QUOTE and self.may_read_as(other)


class ExpectedText:
    """Tell it of the name's places in all strings, then ask for the `verdicts`."""

    def __init__(self, subject: Subject) -> None:
        self._subject = subject
        self._expected: list[Place] = []
        self._contexts: set[_Context] = set()  # of the name in strings that the program itself holds
        self._spells_its_repr = False  # the class has its own name in a string

    def note(self, place: Place, *, is_expected: bool) -> None:
        if not is_expected:
            self._contexts.add(_context(place))
            self._spells_its_repr |= _starts_a_repr(place) and self._is_in_own_declaration(place)
        elif self._is_printed(place):
            self._expected.append(place)

    async def verdicts(self, lookups: Lookups, users: Collection[Document], *, has_namesakes: bool) -> list[Occurrence]:
        """If the program holds the same words, they are only a message. `users` are known to use the symbol."""
        printed = [place for place in self._expected if not any(map(_context(place).is_quote_of, self._contexts))]
        printed = [place for place in printed if not (self._spells_its_repr and _starts_a_repr(place))]
        reprs = [place for place in printed if place.document in users and _starts_a_repr(place)]
        reprs = [place for place in reprs if not any(map(_context(place).may_read_as, self._contexts))]
        is_their_source = reprs and not has_namesakes and await self._prints_its_name(lookups)
        return [
            confirmed(place) if is_their_source and place in reprs else unconfirmed(place, EXPECTED)
            for place in printed
        ]

    async def _prints_its_name(self, lookups: Lookups) -> bool:
        """For a class that reads its own name, or whose base or decorator may."""
        subject = self._subject
        if not subject.is_distinctive or not subject.rules.type_name_sign or not type_at(subject.place):
            return False
        classes = (subject.place, *await lookups.types("supertypes", [subject.place]))
        shapes = ((each.document, type_at(each)) for each in classes if each.document.in_project)
        sign = subject.rules.type_name_sign
        return any(shape and (shape.is_record or sign in home.slice(shape.span)) for home, shape in shapes)

    def _is_in_own_declaration(self, place: Place) -> bool:
        home = self._subject.place
        around = home.document.syntax.enclosing(home.span.start) if place.document.path == home.document.path else None
        return bool(
            around
            and around.span.holds(place.span.start)
            and self._subject.rules.type_name_sign not in home.document.slice(around.span)
        )

    def _is_printed(self, place: Place) -> bool:
        """Whether text reads as a `repr` or an error's message does where it has this name."""
        subject, definition = self._subject, self._subject.definition
        before, after = place.before(_LINE).removesuffix("\\"), place.after(4).replace("\\", "")
        if before.endswith(".") and not before.replace("\\", "").endswith(f"{subject.qualifier}."):
            return definition.is_type and subject.is_compound
        if definition.is_type:
            is_quoted = before.endswith("'") and after.startswith("'")
            return (
                subject.is_compound
                or is_quoted
                or before.endswith(("<", "."))
                or after.startswith(("(", "[", ":", " '"))
            )
        if definition.is_callable:
            return after.startswith("()") and (subject.kind is Kind.GLOBAL or before.endswith("."))
        return subject.is_record and after.startswith("=") and f"{subject.qualifier}(" in before


def _context(place: Place) -> _Context:
    """A pattern's escapes are left out."""
    leading = place.before(_CONTEXT)
    before, after = _BREAKS.split(leading)[-1], _BREAKS.split(place.after(_CONTEXT))[0]
    is_filled = leading.endswith(f"%{before}")  # its first letter is the `s` of `%s`
    return _Context(before[is_filled:].replace("\\", ""), after.replace("\\", "").removesuffix("."))


def _starts_a_repr(place: Place) -> bool:
    return place.after(1) == "(" or place.before(1) == "<"
