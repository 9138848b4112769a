"""Moving a file or a folder, with the imports and links that lead to it."""

import os

from deskmate.analysis.targets import Targets
from deskmate.base.errors import BadInput, Refused, ServerFailed, Unsupported
from deskmate.documents.document import Document
from deskmate.documents.draft import Draft, Drafts
from deskmate.documents.plan import Node
from deskmate.documents.store import Store
from deskmate.documents.tree import Tree
from deskmate.edits.denied_uses import DeniedUses
from deskmate.edits.leftovers import still_naming
from deskmate.edits.python_moves import ImportEditor, PythonMove
from deskmate.edits.rename import Refactoring
from deskmate.index.finder import Finder
from deskmate.lsp.pool import Pool
from deskmate.lsp.requests import follows_moves, move_file
from deskmate.lsp.server import LanguageServer
from deskmate.settings.source import Root
from deskmate.text.filetypes import guests_of, language_by_name, syntax_of
from deskmate.text.wording import count, some
from deskmate.text.words import occurrences
from deskmate.wire.roots import within


class Mover:
    def __init__(
        self,
        root: Root,
        drafts: Drafts,
        store: Store,
        tree: Tree,
        targets: Targets,
        finder: Finder,
        pool: Pool,
        denied: DeniedUses,
    ) -> None:
        self._root, self._drafts, self._store, self._tree = root, drafts, store, tree
        self._targets, self._finder, self._pool, self._denied = targets, finder, pool, denied

    async def plan(self, given: str, destination: str) -> Refactoring:
        draft = self._drafts.new()
        old = draft.entry(given) if draft.exists(given) else await self._file(given)
        new = draft.entry(destination)
        if destination.endswith(("/", os.sep)) or (os.path.isdir(new) and not os.path.isdir(old)):
            new = os.path.join(os.path.realpath(new), os.path.basename(old))
        self._drafts.new().move(old, new)  # so that a refusal comes before any server is asked
        notes, moves = [], {old: new}
        files = [path for path in self._tree.files() if within(path, old)]
        languages = {self._tree.language_of(path) for path in files}
        if "python" in languages and (os.path.isdir(old) or language_by_name(old) == "python"):
            move = PythonMove(self._root.path, old, new, self._store.find)
            moves |= move.twins
            notes += await self._python(draft, move, [*files, *move.twins])
        for server in {s for language in languages - {"python"} for s in self._pool.for_language(language)}:
            notes += await self._ask(draft, server, old, new)
        unserved = (name for name in sorted(languages) if syntax_of(name) and not self._pool.for_language(name))
        notes += (f"imports were not updated: there is no language server for {n}" for n in unserved if n != "python")
        for source, path in moves.items():
            draft.move(source, path)
            self._relink(draft, source, path)
        return Refactoring(draft.plan(), notes)

    async def _file(self, given: str) -> str:
        target = await self._targets.resolve(given)
        name = self._root.relative(target.path)
        if target.place or target.lines:
            raise BadInput(f"`move_to` moves a whole file or folder, such as {name}; move code with `edit`")
        return os.path.dirname(target.path) if os.path.basename(name).startswith("__init__.") else target.path

    async def _python(self, draft: Draft, move: PythonMove, files: list[str]) -> list[str]:
        stem = os.path.basename(move.old_key)
        documents: list[Document] = []
        if stem.isidentifier():
            await self._denied.check(stem, ["python"])
            documents, unread = await self._finder.mentioning(stem, ["python"])
            if unread:
                raise Refused(f"{self._root.relative(unread[0])} may import this, but is too large or not text")
        moved = (self._store.find(p) for p in files if self._tree.language_of(p) == "python" and not os.path.islink(p))
        mentions = 0
        for document in {document.path: document for document in (*documents, *filter(None, moved))}.values():
            if edits := ImportEditor(move, document).edits():
                draft.edit(document.path, edits)
            spans = occurrences(document.text, move.old_name)
            mentions += sum(bool(document.prose.around(span.start)) for span in spans)
        left = f"left as they were: {count(mentions, 'mention')} of {move.old_name} in comments and strings"
        return [f"{left} (`search` lists them)"] * bool(mentions)

    async def _ask(self, draft: Draft, server: LanguageServer, old: str, new: str) -> list[str]:
        try:
            able = await follows_moves(server)
        except (Unsupported, ServerFailed) as error:
            return [f"imports were not updated: {error}"]
        if not able:
            return [f"imports were not updated: {server.spec.id} cannot do that"]
        stem = os.path.splitext(os.path.basename(old))[0]
        await self._denied.check(stem, server.spec.languages)
        importers, _ = await self._finder.mentioning(stem, server.spec.languages)
        inside = (path for path in sorted(self._tree.files_in(server.spec.languages)) if within(path, old))
        shown = [d.path for d in (*importers, self._store.find(next(inside, old))) if d]
        (await move_file(server, old, new, shown)).add_to(draft)
        guests = {guest for language in server.spec.languages for guest in guests_of(language)}
        importers = [*importers, *((await self._finder.mentioning(stem, guests))[0] if guests else ())]
        edited = (draft.document(d.path) for d in importers if not within(d.path, old) and draft.exists(d.path))
        left = [place.label for document in edited for place in still_naming(document, old, new)]
        return [f"not updated, and may still lead to the old path: {some(list(dict.fromkeys(left)), 8)}"] * bool(left)

    def _relink(self, draft: Draft, old: str, new: str) -> None:
        """Each symbolic link in the project still leads where it did."""

        def after(path: str) -> str:
            return new + path[len(old) :] if within(path, old) else path

        for link in filter(os.path.islink, self._tree.links):
            text = os.readlink(link)
            target = os.path.normpath(os.path.join(os.path.dirname(link), text))
            if os.path.normpath(os.path.join(os.path.dirname(after(link)), text)) != after(target):
                text = (
                    after(target)
                    if os.path.isabs(text)
                    else os.path.relpath(after(target), os.path.dirname(after(link)))
                )
                draft.delete(after(link))
                draft.restore(after(link), Node("link", os.fsencode(text)))
