"""The names in `values`. They are written once, and mean in each call whatever they mean there."""

from collections.abc import Iterable

from deskmate.analysis.ledger.lookups import Lookups
from deskmate.analysis.ledger.occurrences import Occurrence, hint
from deskmate.analysis.places import Place
from deskmate.documents.document import Document
from deskmate.edits.signatures.calls import UseOutcome
from deskmate.edits.signatures.declarations import ChangedFunction
from deskmate.edits.signatures.parameters import named, variables_in
from deskmate.languages.registry import rules_for
from deskmate.text.words import occurrences


class ValueNames:
    """A name that the function's own surroundings have is taken to mean that. Any other has only to be defined."""

    def __init__(self, family: list[ChangedFunction], lookups: Lookups) -> None:
        self._family, self._lookups = family, lookups
        self._target, self._syntax = family[0], family[0].syntax
        language, values = self._target.document.language, self._target.change.values
        self._names = {name: variables_in(value, self._syntax, language) for name, value in values.items()}

    async def doubts(self, outcomes: Iterable[UseOutcome]) -> list[Occurrence]:
        found = []
        for outcome in outcomes:
            for name in dict.fromkeys(name for each in outcome.valued for name in self._names.get(each, ())):
                if outcome.call and (reason := await self._fault(name, outcome.call, is_quoted=outcome.is_quoted)):
                    found.append(hint(outcome.call, reason))
        return found

    async def _fault(self, name: str, call: Place, *, is_quoted: bool) -> str:
        if any(each.holds(call) and named(each.change.added, name) for each in self._family):
            return ""
        home = self._binding(self._target.document, name, max(0, self._target.head.span.start - 1))
        source = (self._target.document if is_quoted else call.document).syntax
        if is_quoted:  # an example has the names of the whole text around it
            here, is_bound = None, any(occurrences(call.document.text, name))
        else:
            here = self._binding(call.document, name, call.span.start)
            is_bound = bool(here)
        if not is_bound and not self._syntax.may_be_predefined(source, name):
            return f"{name} is not defined here"
        if home and here and not await self._is_same(home, here):
            return f"{name} is not the {name} of {home.label} here"
        return ""

    def _binding(self, document: Document, name: str, offset: int) -> Place | None:
        span = self._syntax.binding_at(document.syntax, name, offset)
        return Place(document, span) if span else None

    async def _is_same(self, home: Place, here: Place) -> bool:
        """An import that leads nowhere gets the benefit of the doubt."""
        if home == here:
            return True
        origins = [await self._origins(each) for each in (home, here)]
        return not all(origins) or not origins[0].isdisjoint(origins[1])

    async def _origins(self, binding: Place) -> set[Place]:
        imports = rules_for(binding.document.language).imports(binding.document.syntax)
        if not any(each.binding_span == binding.span for each in imports):
            return {binding}
        return set(await self._lookups.related("definition", binding)) - {binding}
