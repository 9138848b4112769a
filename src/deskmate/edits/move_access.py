"""Whether a move would put something out of its users' reach, as it does to what a package keeps to itself."""

from deskmate.analysis.ledger.occurrences import Occurrence, unconfirmed
from deskmate.analysis.navigation import Navigator
from deskmate.analysis.places import Place
from deskmate.base.errors import Refused, Unsupported
from deskmate.base.tasks import gather
from deskmate.documents.store import Store
from deskmate.edits.choices import Choice
from deskmate.languages.moves import Move
from deskmate.languages.registry import rules_for
from deskmate.syntax.table import language_by_name
from deskmate.text.wording import some

_BATCH = 50
_NAMED = 12


class MoveAccess:
    """The syntax finds the candidates, and the language server says what each means."""

    def __init__(self, store: Store, navigator: Navigator) -> None:
        self._store, self._navigator = store, navigator

    async def check(self, move: Move, choice: Choice) -> list[Occurrence]:
        """Refuses, unless the caller has said to go ahead. Returns a use of each thing that is, or may be, cut off."""
        pending: dict[Place, set[Place]] = {}
        found: dict[Place, Place] = {}
        reasons: dict[Place, str] = {}
        finders = (rules.reference_finder(move) for rules in {rules_for(language_by_name(p)) for p in move.files})
        for each in (use for finder in finders if finder for use in finder.severed()):
            use = Place(self._store.get(each.path), each.span)
            declared = Place(self._store.get(each.home), each.declaration)
            if each.is_certain or declared not in reasons:
                reasons[declared] = each.reason
            if each.is_certain:
                found.setdefault(declared, use)
            else:
                pending.setdefault(use, set()).add(declared)
        doubts = []
        try:
            while batch := [use for use, meanings in pending.items() if not meanings <= found.keys()][:_BATCH]:
                for use, meant in zip(batch, await gather(map(self._meanings, batch)), strict=True):
                    found = dict.fromkeys(pending.pop(use) & meant, use) | found
        except Unsupported:
            firsts = {min(meanings): use for use, meanings in pending.items()}
            doubts = [unconfirmed(use, f"it may mean what {reasons[declared]}") for declared, use in firsts.items()]
        if found and not choice.is_made:
            lines = [
                f"{declared.text} at {declared.label} {reasons[declared]}"
                + ("" if use == declared else f"; see {use.label}")
                for declared, use in sorted(found.items())
            ]
            raise Refused(
                "nothing was changed: in its new package this would not compile. Mend these first, or give "
                'unconfirmed="skip" to move it all the same:\n' + some(lines, _NAMED, "\n")
            )
        return [unconfirmed(use, f"{declared.text} {reasons[declared]}") for declared, use in found.items()] + doubts

    async def _meanings(self, use: Place) -> set[Place]:
        """A method that is declared there means the one that it overrides."""
        is_declared = await self._navigator.declared_at(use)
        return set(await self._navigator.related("declaration" if is_declared else "definition", use))
