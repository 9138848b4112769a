"""Renaming a symbol everywhere that it is used."""

import keyword
import re
from dataclasses import dataclass, field
from typing import Literal

from deskmate.analysis.places import Place
from deskmate.analysis.python_mangling import respelled
from deskmate.analysis.targets import Target, Targets
from deskmate.analysis.usages import UsageFinder, Usages
from deskmate.base.errors import BadInput, Refused, Shifted, Unsupported
from deskmate.documents.document import Document
from deskmate.documents.draft import Draft, Drafts
from deskmate.documents.plan import Plan
from deskmate.documents.store import Store
from deskmate.edits.collisions import Collisions
from deskmate.edits.denied_uses import DeniedUses
from deskmate.edits.reexports import Texts, carried_through
from deskmate.index.finder import Finder
from deskmate.lsp import requests
from deskmate.lsp.edits import ProposedEdit
from deskmate.lsp.pool import Pool
from deskmate.lsp.server import LanguageServer
from deskmate.text.edits import TextEdit
from deskmate.text.filetypes import syntax_of
from deskmate.text.uris import path_of
from deskmate.text.wording import count, some
from deskmate.text.words import occurrences

Choice = Literal["skip", "rename"]
_NAME = re.compile(r"(?:r#|[#'@])?(?!\d)[\w$-]{1,200}[?!]?")  # the language server knows the exact rule
_C_NAME = re.compile(r"(?:r#|[#'])?(?!\d)[\w$]{1,200}")
# TypeScript checks no name. A member may have one of these.
_RESERVED = re.compile(
    "break|case|catch|class|const|continue|debugger|default|delete|do|else|enum|export|extends|false|finally|for|"
    "function|if|import|in|instanceof|new|null|return|super|switch|this|throw|true|try|typeof|var|void|while|with"
)
_BINDING = re.compile(r"\b(?:const|let|var|function\*?|class|enum|interface|type)\s+\Z")


class Undecided(Refused):
    """There are unconfirmed hits, and the caller has not said what to do with them."""

    def __init__(self, usages: Usages) -> None:
        self.places = sorted(usages.unconfirmed)
        super().__init__(
            f"nothing was changed: {usages.name} has {len(usages.confirmed)} confirmed, {len(self.places)} "
            'unconfirmed uses. Call again with unconfirmed="rename" to rename those too, or "skip" to leave them'
        )


@dataclass
class Refactoring:
    plan: Plan
    notes: list[str] = field(default_factory=list)


class Renamer:
    def __init__(
        self,
        drafts: Drafts,
        store: Store,
        targets: Targets,
        finder: UsageFinder,
        pool: Pool,
        collisions: Collisions,
        denied: DeniedUses,
        search: Finder,
    ) -> None:
        self._drafts, self._store, self._targets, self._finder = drafts, store, targets, finder
        self._pool, self._collisions, self._denied, self._search = pool, collisions, denied, search

    async def plan(self, target: Target, new: str, unconfirmed: Choice | None = None) -> Refactoring:
        """The caller holds the gate alone, since the language servers may be shown the result."""
        if not (place := target.place) or not place.text:
            raise BadInput("`rename` needs a symbol, such as Till.total or shop.py:12#total; for a file use `move_to`")
        _check_name(place, new)
        server = (await self._pool.offering("renameProvider", place.document))[0]
        usages = await self._usages(target, place, server)
        if usages.unconfirmed and not unconfirmed:
            raise Undecided(usages)
        places = {found for found in usages.confirmed if found.text == place.text}
        proposal = None
        if place.document.language != "python" or not places:  # in Python each use only takes the new name
            bases = usages.family.bases if usages.family else []  # gopls lets only an interface's method take the rest
            proposal = await _propose(server, bases[0].place if bases else place, new)
            if not proposal:
                raise Refused(f"{server.spec.id} cannot rename {place.text}, so nothing was changed")
        texts = dict.fromkeys(places, new)
        if syntax_of(place.document.language) == "javascript":
            if _RESERVED.fullmatch(new) and any(_BINDING.search(found.before()) for found in usages.declarations):
                raise BadInput(f"{new} is a reserved word")
            if carried := await self._through_modules(server, proposal, places, new):
                proposal, texts = None, carried
        chosen = usages.unconfirmed if unconfirmed == "rename" else set()
        draft = self._drafts.new()
        mentioning, _ = await self._search.mentioning(place.text, server.spec.languages)
        for document in mentioning:  # a use in text that has shifted would have been missed
            draft.check_still(document.path)
        spelled = {found: respelled(found.text, place.text, new) for found in chosen if found.text in usages.mangled}
        done = self._add(draft, server, proposal, dict.fromkeys(chosen, new) | texts | spelled, chosen, new)
        plan = draft.plan()
        if not plan:
            raise Refused(f"the rename of {place.text} would change nothing")
        declarations = [found for found in usages.declarations if found in places] or [place]
        await self._collisions.check(plan, declarations, done - spelled.keys(), new)
        return Refactoring(plan, _notes(usages, new, done) + _named_in_strings(mentioning, place.text, done))

    async def _usages(self, target: Target, place: Place, server: LanguageServer) -> Usages:
        session = await server.ready()
        home = await self._targets.declaration(target) if session.offers("definitionProvider") else target
        if not home.place or home.place.text != place.text:
            return await self._alias(place, home)
        if not home.place.document.in_project:
            raise Refused(f"{place.text} is declared outside the project, in {home.place.document.name}")
        await self._denied.check(place.text, server.spec.languages)
        if not session.offers("referencesProvider"):
            return Usages(place.text, [home.place])
        usages = await self._finder.find(target)
        for spelling in usages.mangled:
            await self._denied.check(spelling, server.spec.languages)
        if usages.gaps:
            raise Refused(f"nothing was changed, since not every use of {place.text} can be found: {usages.gaps[0]}")
        if usages.family and usages.family.foreign:
            base = usages.family.foreign[0]
            name = base.qualified if base.name == place.text else f"{base.qualified}.{place.text}"
            raise Refused(f"{place.text} overrides {name} in {base.document.name}, which cannot be renamed")
        return usages

    async def _alias(self, place: Place, home: Target) -> Usages:
        """A name that an import gives is renamed as itself. What it stands for stays."""
        given = re.compile(rf"\bas\s+{re.escape(place.text)}\b")
        if not home.place and not given.search(place.document.text):
            raise BadInput(f"{place.text} is a module; rename its file with `move_to`")
        return Usages(place.text, [place])

    async def _through_modules(
        self, server: LanguageServer, first: ProposedEdit | None, uses: set[Place], new: str
    ) -> Texts | None:
        def texts(proposal: ProposedEdit | None) -> Texts:
            proposed = self._proposed(proposal).items()
            return {Place(self._store.get(path), span): text for path, edits in proposed for span, text in edits}

        async def rename_at(place: Place) -> Texts:
            return texts(await _propose(server, place, new))

        return await carried_through(texts(first), uses, new, rename_at)

    def _add(
        self,
        draft: Draft,
        server: LanguageServer,
        proposal: ProposedEdit | None,
        texts: dict[Place, str],
        chosen: set[Place],
        new: str,
    ) -> set[Place]:
        """The server's edits, with the uses that it left out. Returns the places that get the new name."""
        proposed = self._proposed(proposal)
        # A server that keeps the old name alive, as in `export { new as old }`, means to leave the rest alone.
        plain = all(new not in text or text == new for edits in proposed.values() for _, text in edits)
        extra: dict[str, list[Place]] = {}
        done = set()
        for place in sorted(texts):
            edits = proposed.get(place.document.path, ())
            if any(span.start <= place.span.end and place.span.start <= span.end for span, _ in edits):
                done.add(place)
            elif plain or place in chosen:
                extra.setdefault(place.document.path, []).append(place)
                done.add(place)
        for path, found in extra.items():
            if draft.document(path).text != found[0].document.text:
                raise Shifted(f"{found[0].document.name} changed while the rename was planned")
            draft.edit(path, [*dict.fromkeys(proposed.get(path, ())), *(TextEdit(p.span, texts[p]) for p in found)])
        if proposal:
            rest = proposal.without_text_of(
                lambda uri: bool(path_of(uri)) and self._drafts.policy.writable(uri) in extra
            )
            rest.add_to(draft)
        return done

    def _proposed(self, proposal: ProposedEdit | None) -> dict[str, list[TextEdit]]:
        return proposal.text_edits(self._store.find) if proposal else {}


async def _propose(server: LanguageServer, place: Place, new: str) -> ProposedEdit | None:
    return await requests.rename(server, place.document, place.span.start, new)


def _check_name(place: Place, new: str) -> None:
    if new == place.text:
        raise BadInput(f"it is already named {new}, so the rename would change nothing")
    python = place.document.language == "python"
    rule = _C_NAME if syntax_of(place.document.language) in ("javascript", "c", "go", "rust") else _NAME
    if not (new.isidentifier() and not keyword.iskeyword(new) if python else rule.fullmatch(new)):
        raise BadInput(f"{new[:100]!r} is not a valid name; give the new name alone, such as subtotal")
    if python and place.text.startswith("__") and place.text.endswith("__"):
        raise Unsupported(f"Python itself uses {place.text}, in ways that cannot be renamed; use `edit`")


def _named_in_strings(documents: list[Document], name: str, done: set[Place]) -> list[str]:
    """Of the mentions that stay, those that a program may look up, as in `getattr(till, "total")`."""
    places = (Place(document, span) for document in documents for span in occurrences(document.text, name))
    labels = [
        place.label
        for place in places
        if place not in done
        and place.after(1) in ("'", '"')
        and place.before().endswith(("'", '"', "."))
        and place.document.prose.around(place.span.start)
    ]
    return [f"strings that may still name it: {some(list(dict.fromkeys(labels)), 8)}"] * bool(labels)


def _notes(usages: Usages, new: str, done: set[Place]) -> list[str]:
    head = f"renamed {usages.name} to {new}" + (f" in {count(len(done), 'place')}" if done else "")
    if guessed := len(done & usages.unconfirmed):
        head += f", {guessed} of them unconfirmed"
    left = [f"{len(usages.unconfirmed - done)} unconfirmed"] * bool(usages.unconfirmed - done)
    if kept := sum(place.text == usages.name for place in usages.confirmed - done):
        left.append(f"{count(kept, 'use')} of an alias or key that keeps the old name")
    if usages.in_prose > 0:
        left.append(f"{count(usages.in_prose, 'mention')} in comments and strings (`search` lists them)")
    return [head + (f"; left as they were: {' and '.join(left)}" if left else "")]
