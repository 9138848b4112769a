"""What fills a parameter: a test's fixture, or the arguments in the project's calls."""

import os
import re
from collections.abc import AsyncIterator, Callable

from deskmate.analysis.ledger.lookups import Lookups
from deskmate.analysis.ledger.origins import Origins
from deskmate.analysis.ledger.sources import class_of, mention_at, mentions_in, signature_at, type_at
from deskmate.analysis.places import Place
from deskmate.documents.document import Document
from deskmate.languages.expressions import NULL, UNKNOWN, Expression
from deskmate.languages.mentions import Mention, Role, Signature, TypeShape, Use
from deskmate.languages.rules import LanguageRules
from deskmate.wire.roots import within

_CALLERS = 30
_CHARACTERS = 600_000  # of the files that are parsed for calls, whose trees stay in memory


class ParameterValues:
    """For one ledger."""

    def __init__(self, rules: LanguageRules, lookups: Lookups, origins: Origins) -> None:
        self._rules, self._lookups, self._origins = rules, lookups, origins
        self._read: set[Document] = set()

    async def fixtures(self, parameter: Place) -> list[Place] | None:
        """The functions that a test's runner may call to fill a parameter. None if one of them cannot be found."""
        document, rules, name = parameter.document, self._rules, parameter.text
        if not (shared := rules.fixtures_file(document.syntax, parameter.span)):
            return []
        folders = self._origins.modules.files.folders_around(document.path)
        found: list[Place] = []
        if os.path.basename(document.path) == shared:  # any file below it may have one of its own
            pattern = rf"def {name}\b"
            if await self._lookups.is_common(pattern, _CALLERS):
                return None
            below = (
                each
                for each in await self._lookups.matching(pattern)
                if within(each.path, os.path.dirname(document.path))
            )
            found += (place for holder in below for place in self._fixtures_in(holder, name))
        holders = (self._origins.find(os.path.join(folder, shared)) for folder in folders)
        for holder in filter(None, (document, *holders)):
            outer = (each for each in mentions_in(holder, name).values() if each.binds and not each.scope)
            if any(each.module for each in outer) or re.search(rf"""\bname *= *['"]{name}['"]""", holder.text):
                return None
            declared = [
                place for place in self._fixtures_in(holder, name) if not _holds(place, parameter, signature_at)
            ]
            if own := [place for place in declared if (owner := class_of(place)) and _holds(owner, parameter, type_at)]:
                return own
            around = document.syntax.enclosing(parameter.span.start)
            may_inherit = bool(around and len(around.path) > 1)
            found += (place for place in declared if may_inherit or not class_of(place))
            if not all(map(class_of, declared)):
                break
        return found or None

    def _fixtures_in(self, holder: Document, name: str) -> list[Place]:
        declared = (each for each in mentions_in(holder, name).values() if each.binds and not each.is_parameter)
        outer = (each for each in declared if each.owner or not each.scope)
        return [Place(holder, each.span) for each in outer if self._rules.definition(holder.syntax, each).is_injected]

    async def given(self, parameter: Place) -> AsyncIterator[tuple[Document, Expression]]:
        """`UNKNOWN` is among them unless each use of the function's name is a plain call of it."""
        document = parameter.document
        owner = self._rules.definition(document.syntax, mention_at(parameter)).owner
        signature = signature_at(Place(document, owner)) if owner else None
        if not signature or signature.is_wrapped or document.slice(signature.name) == "__call__":
            yield document, UNKNOWN
            return
        callee = Place(document, signature.constructs or signature.name)
        computed = self._rules.computed_names(document.syntax, [callee.text])
        is_dispatched = any(each.fits(callee.text) for each in computed)
        if is_dispatched or (signature.constructs and await self._is_called_otherwise(callee)):
            yield document, UNKNOWN
        has_room = sum(len(each.text) for each in self._read) < _CHARACTERS
        holders = await self._lookups.documents(callee.text, at_most=_CALLERS) if has_room else []
        self._read.update(holders)
        mentions = ((each, found) for each in holders for found in mentions_in(each, callee.text).values())
        places = (Place(each, found.span) for each, found in mentions if _may_lead_to_a_call(found, signature, each))
        uses = [place for place in places if place != callee]
        if not 0 < len(uses) <= _CALLERS:
            yield document, UNKNOWN
            return
        for use in uses:
            yield use.document, await self._argument(use, callee, signature, parameter.text)

    async def _argument(self, use: Place, callee: Place, signature: Signature, name: str) -> Expression:
        call = None if mention_at(use).quoted else self._rules.values.call_of(use.document.syntax, use.span)
        targets = await self._lookups.related("definition", use) if call else []
        others = [each for each in targets if each != callee and each.span != signature.name]
        if not call or not targets or others or (not signature.constructs and await self._is_unbound(use)):
            return UNKNOWN
        return call.argument(signature.positions.index(name) if name in signature.positions else None, name) or NULL

    async def _is_called_otherwise(self, owner: Place) -> bool:
        is_own_caller = self._rules.values.constructs_itself(owner.document.syntax, owner.span)
        return is_own_caller or bool(await self._lookups.types("subtypes", [owner]))

    async def _is_unbound(self, callee: Place) -> bool:
        """`Till.ring(till, bell)` passes the instance too, which shifts the positions."""
        receiver = mention_at(callee).receiver
        if not receiver or Place(callee.document, receiver).after(1) != ".":
            return False
        return any(map(type_at, await self._lookups.related("definition", Place(callee.document, receiver))))


def _holds(name: Place, inner: Place, shape_at: Callable[[Place], Signature | TypeShape | None]) -> bool:
    shape = shape_at(name) if name.document.path == inner.document.path else None
    return bool(shape and shape.span.holds(inner.span.start))


def _may_lead_to_a_call(mention: Mention, signature: Signature, holder: Document) -> bool:
    """A class is also named in annotations, in tests of a type and in messages."""
    if mention.role is Role.COMMENT or (mention.role is Role.IMPORT and not mention.alias):
        return False
    is_called = holder.text.startswith("(", mention.span.end) and mention.role is not Role.PHRASE
    return not signature.constructs or is_called or mention.use is not Use.NONE or bool(mention.alias)
