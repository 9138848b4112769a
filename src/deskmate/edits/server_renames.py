"""A language server's own rename, joined with the ledger's places. The server knows forms such as `{ old: new }`."""

import asyncio
from collections.abc import Collection

from deskmate.analysis.ledger.ledgers import Ledger
from deskmate.analysis.ledger.occurrences import Verdict
from deskmate.analysis.ledger.sources import mention_at
from deskmate.analysis.ledger.subjects import Subject
from deskmate.analysis.places import Place
from deskmate.base.errors import Refused, Unsupported
from deskmate.documents.draft import Draft
from deskmate.documents.store import Store
from deskmate.languages.mentions import Role
from deskmate.languages.registry import rules_for
from deskmate.lsp import requests
from deskmate.lsp.edits import ProposedEdit
from deskmate.lsp.pool import Pool
from deskmate.lsp.server import LanguageServer
from deskmate.settings.paths import PathPolicy
from deskmate.text.edits import TextEdit
from deskmate.text.uris import path_of

Texts = dict[Place, str]


def write(draft: Draft, texts: Texts) -> set[Place]:
    """Returns the places."""
    by_path: dict[str, list[Place]] = {}
    for place in sorted(texts):
        by_path.setdefault(place.document.path, []).append(place)
    for path, places in by_path.items():
        draft.check_same(places[0].document)
        draft.edit(path, [TextEdit(place.span, texts[place]) for place in places])
    return set(texts)


class ServerRenames:
    """For the languages in which a use may need more than the new name."""

    def __init__(self, pool: Pool, store: Store, policy: PathPolicy) -> None:
        self._pool, self._store, self._policy = pool, store, policy

    async def offering(self, subject: Subject) -> LanguageServer | None:
        """None if the ledger has to do, or can do, without one."""
        document = subject.place.document
        if subject.rules.knows_scopes:
            return None
        try:
            return (await self._pool.offering("renameProvider", document))[0]
        except Unsupported:
            if not document.syntax.language.grammar:
                raise
            return None

    async def add(
        self, draft: Draft, server: LanguageServer, ledger: Ledger, new: str, confirmed: Texts, picked: Texts
    ) -> set[Place]:
        """The server's edits, with the uses that it left out. Returns the places that get the new name."""
        subject = ledger.subject
        start = next(iter(subject.family.bases), subject.place)  # gopls lets only an interface's method take the rest
        proposal = await requests.rename(server, start.document, start.span.start, new)
        proposed = self._texts(proposal)
        if not proposal or not proposed:
            raise Refused(f"{server.spec.id} cannot rename {subject.name}, so nothing was changed")
        offered = list(proposed)
        if subject.is_in_a_script:
            others = set(ledger.places(Verdict.UNRELATED))
            proposed = {place: text for place, text in proposed.items() if place not in others}
        if subject.rules.renames_stop_at_exports:
            proposed = await self._through_modules(server, proposed, confirmed, new)
        # A server that keeps the old name alive, as in `{ old: new }`, means to leave that key's uses alone.
        is_plain = all(new not in text or text == new for text in proposed.values())
        sure = {
            place: text for place, text in confirmed.items() if is_plain or not _is_servers_to_rename(place, subject)
        }
        spans: dict[str, list[Place]] = {}
        for place in proposed:
            spans.setdefault(place.document.path, []).append(place)
        covered = {place for place in confirmed | picked if _touches(place, spans.get(place.document.path, ()))}
        extra = {place: text for place, text in (sure | picked).items() if place not in covered}
        texts = proposed | extra
        await asyncio.to_thread(write, draft, texts)
        paths = {place.document.path for place in (*texts, *offered)}
        proposal.without_text_of(lambda uri: bool(path_of(uri)) and self._policy.writable(uri) in paths).add_to(draft)
        return covered | extra.keys() | {place for place in proposed if place.text == subject.name}

    def _texts(self, proposal: ProposedEdit | None) -> Texts:
        """Edits that start at one offset become one."""
        texts: Texts = {}
        for path, edits in proposal.text_edits(self._store.find).items() if proposal else ():
            document = self._store.get(path)
            for span, text in dict.fromkeys(edits):
                place = Place(document, span)
                texts[place] = texts.pop(place, "") + text
        return texts

    async def _through_modules(self, server: LanguageServer, proposed: Texts, uses: Texts, new: str) -> Texts:
        """TypeScript stops at the first module that passes the name on, with `export { new as old }` or
        `module.exports = { old: new }`, so that most of a project would go on using the old name."""
        served = (use for use in uses if use.document.language in server.spec.languages)
        listed = {use for use in served if mention_at(use).role is Role.IMPORT or _is_an_exported_key(use)}
        texts, pending = dict(proposed), {place for place in listed if proposed.get(place) != new}
        while pending:  # what the server has reached comes first, since each answer covers that module's importers
            place = min(pending & texts.keys() or pending)
            more = self._texts(await requests.rename(server, place.document, place.span.start, new))
            texts = more | texts | {place: new}
            pending = {other for other in pending if texts.get(other) != new}
        # An object keeps the old name as a key, and may be the very thing that `require` gives.
        is_common = any(mention_at(use).shorthand for use in listed)
        return proposed if is_common and any(text != new for text in texts.values()) else texts


def _is_an_exported_key(use: Place) -> bool:
    """As in `export const { add } = slice.actions`."""
    exports = rules_for(use.document.language).exports(use.document.syntax).listed if mention_at(use).shorthand else ()
    return any(each.span.holds(use.span.start) for each in exports)


def _is_servers_to_rename(place: Place, subject: Subject) -> bool:
    """False for what only the ledger knows of, such as a dotted path in a setting."""
    return place.document.syntax.language.family == subject.place.document.syntax.language.family


def _touches(place: Place, others: Collection[Place]) -> bool:
    return any(other.span.start <= place.span.end and place.span.start <= other.span.end for other in others)
