"""The other names of a function or a class, whose uses take the place of the use that gives them."""

from collections.abc import Iterable
from dataclasses import replace

from deskmate.analysis.ledger.ledgers import Ledger, Ledgers
from deskmate.analysis.ledger.member_readers import computed_imports_of
from deskmate.analysis.ledger.object_routes import imports_of
from deskmate.analysis.ledger.occurrences import Occurrence, Verdict, confirmed, unconfirmed
from deskmate.analysis.ledger.sources import mention_at
from deskmate.analysis.places import Place
from deskmate.analysis.targets import Targets
from deskmate.documents.document import Document
from deskmate.edits.signatures.receivers import is_bound
from deskmate.languages.mentions import Role
from deskmate.languages.signatures import OtherNames, SignatureSyntax
from deskmate.syntax.parsed import prepare


class AliasFinder:
    """It adds a ledger to `found` for each name that it follows. The first of those is the function's own."""

    def __init__(self, targets: Targets, ledgers: Ledgers, syntax: SignatureSyntax, found: list[Ledger]) -> None:
        self._targets, self._ledgers, self._syntax, self._found = targets, ledgers, syntax, found
        self._followed: set[Place] = set()
        self._modules: set[Document] = set()
        self.aliased: set[Place] = set()  # the uses that come by a variable

    async def follow(self, given: Iterable[Occurrence], *, is_method: bool = False) -> list[Occurrence]:
        """A method is followed to another name in its class, and to a variable once it is bound to its object."""
        lookups, uses = self._found[0].lookups, {use.place: use for use in given}
        await prepare(use.place.document.syntax for use in uses.values() if use.verdict is not Verdict.TEXT)
        pending, seen = list(uses.values()), set(uses)
        for use in pending:
            place, document = use.place, use.place.document
            is_code = use.verdict is Verdict.CONFIRMED and document.language in lookups.languages
            aliases = self._syntax.aliases_at(document.syntax, place.span) if is_code and place in uses else None
            if aliases is None or (is_method and not aliases.is_member and not await self._holds_its_object(place)):
                continue
            head = self._syntax.head_at(document.syntax, place.span)
            more = {each.place: each for each in await self._uses_of(document, aliases)}
            for each in more.values():
                is_surer = each.place in uses and uses[each.place].is_open and not each.is_open
                if each.place not in seen or is_surer:
                    uses[each.place] = each
                    pending.append(each)
                    self.aliased.update([] if aliases.is_member else [each.place])
            seen.update(more)
            for name in (place, *(Place(document, span) for span in (*aliases.names, *aliases.variables))):
                if not head or name != place:
                    uses.pop(name, None)
        return list(uses.values())

    async def _holds_its_object(self, method: Place) -> bool:
        return method in self.aliased or await is_bound(method, self._syntax, self._found[0].lookups)

    async def _uses_of(self, document: Document, aliases: OtherNames) -> list[Occurrence]:
        uses = [confirmed(Place(document, aliases.value))] if aliases.value else []
        for span in (*aliases.names, *aliases.variables):
            if (name := Place(document, span)) in self._followed:
                continue
            self._followed.add(name)
            if span in aliases.variables:
                same = await self._found[0].lookups.related("references", name)
                uses += (confirmed(each) for each in same if each != name and each.document.in_project)
            elif not self._is_judged(name):
                self._found.append(await self._ledgers.of_declaration(await self._targets.at(name)))
                uses += (each for each in self._found[-1].occurrences if each.verdict is not Verdict.UNRELATED)
        if aliases.is_module and document not in self._modules:
            self._modules.add(document)
            uses += await self._uses_of_module(document)
        return uses

    def _is_judged(self, name: Place) -> bool:
        """The ledger of a function has the `total` of `{ total }`, and not the uses of that key."""
        if mention_at(name).role is Role.KEY:
            return False
        return any(each.subject.name == name.text and name in each.places(Verdict.CONFIRMED) for each in self._found)

    async def _uses_of_module(self, module: Document) -> list[Occurrence]:
        ledger, uses = self._found[0], list[Occurrence]()
        assert ledger.subject.rules.objects
        imports = await imports_of(module.path, ledger.subject.rules.objects, ledger.lookups, ledger.origins)
        for document, imported in imports:
            if (aliases := self._syntax.module_aliases(document.syntax, imported)) is None:
                doubt = unconfirmed(Place(document, imported.module_span), "it is this module's default")
                uses.append(replace(doubt, is_counted=False))
            else:
                uses += await self._uses_of(document, aliases)
        return uses if imports else await computed_imports_of(module, ledger)
