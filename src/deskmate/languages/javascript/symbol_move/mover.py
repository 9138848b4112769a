"""JavaScript's and TypeScript's part in moving symbols."""

import asyncio
import os
from collections.abc import Iterable, Iterator

from deskmate.base.errors import BadInput, Unsupported
from deskmate.languages.files import joined
from deskmate.languages.javascript.conventions import OF_THE_FILE, is_for_a_framework
from deskmate.languages.javascript.modules import JavaScriptModules, is_relative, split_extension
from deskmate.languages.javascript.moves import JavaScriptReferences, companions
from deskmate.languages.javascript.symbol_move import scopes
from deskmate.languages.javascript.symbol_move.declarations import MovedDeclarations
from deskmate.languages.javascript.symbol_move.hazards import (
    changed_mocks,
    changed_sides,
    is_a_packages_face,
)
from deskmate.languages.javascript.symbol_move.loading import EvaluationOrder
from deskmate.languages.javascript.symbol_move.module import EsModule
from deskmate.languages.javascript.symbol_move.relocation import EsRelocation
from deskmate.languages.javascript.symbol_move.users import ImportingFile
from deskmate.languages.moves import DEPENDS_ON_ITS_PLACE, Certainty, Move, Reference, is_quoted
from deskmate.languages.paragraphs import is_inside
from deskmate.languages.rewrites import Rewrites
from deskmate.languages.symbol_moves import NOT_RUN_FIRST, SymbolMove, SymbolMover
from deskmate.syntax.parsed import Parsed
from deskmate.text.positions import Span
from deskmate.text.wording import some
from deskmate.text.words import occurrences

_ENTRY_LIMIT = 40


class JavaScriptSymbolMover(SymbolMover):
    """For ES modules. It needs no language server."""

    def __init__(self, move: SymbolMove) -> None:
        super().__init__(move)
        start = Rewrites(move.files)
        self._create_file(start)
        self._modules = JavaScriptModules(start.files())
        self._code = self._code_in(start)
        self._new = EsModule(start.source(move.new), move.new)
        self._check_files(self._new)
        self._code.check()
        self._users: dict[str, ImportingFile] = {}
        self._as_a_file = JavaScriptReferences(Move(move.files, move.old, move.new, {}, ()))

    def _create_file(self, rewrites: Rewrites) -> None:
        if self.move.new not in self.move.files.paths:
            rewrites.create(self.move.new, self.move.old)

    def _code_in(self, rewrites: Rewrites) -> MovedDeclarations:
        move = self.move
        old, new = (EsModule(rewrites.source(path), path) for path in (move.old, move.new))
        for name in move.names:
            if name not in old.declarations:
                raise BadInput(f"{move.shown(move.old)} does not declare {name} at its top level")
        return MovedDeclarations(move, old, new, has_automatic_jsx=self._modules.aliases.has_automatic_jsx(move.old))

    def _check_files(self, new: EsModule) -> None:
        move, code = self.move, self._code
        for module in (code.module, new):
            kinds = [statement.kind for statement in module.statements]
            is_es = any(kind.endswith("port_statement") for kind in kinds)
            is_commonjs = "module.exports" in module.text or "exports." in module.text or "require(" in module.text
            if not is_es and (is_commonjs or (kinds and module is code.module) or module.path.endswith(".cjs")):
                raise Unsupported(f"{move.shown(module.path)} is not an ES module; move the code with `edit`")
        (stem, extension), old_extension = split_extension(move.new), split_extension(move.old)[1]
        if ("ts" in old_extension) != ("ts" in extension) or old_extension.count(".") != extension.count("."):
            raise BadInput(f"a symbol of a {old_extension} file cannot move to a {extension} file")
        if code.has_markup and extension.endswith("ts"):
            raise BadInput(f"it has JSX, so it needs a .tsx file, such as {move.shown(stem)}.tsx")
        taken = JavaScriptModules(move.files).resolve(f"./{os.path.basename(stem)}", move.new)
        if taken and move.new not in move.files.paths:
            raise move.refusal(f"there is a module {move.shown(taken[0])} already, and one would hide the other")

    def words(self) -> set[str]:
        return self._as_a_file.words()

    def neighbours(self) -> Iterable[str]:
        return self._as_a_file.neighbours()

    def survey(self, source: Parsed, path: str) -> None:
        if source.language.family == "javascript" and source.tree:
            names = self._code.exports
            if "default" in names or "*" in source.text or any(name in source.text for name in names):
                self._users[path] = ImportingFile(self.move, self._modules, EsModule(source, path), names)

    def _placed(self) -> list[Span]:
        """What asks where the moved code is, or leads from there to a file and is no import."""
        code, folder = self._code, os.path.dirname(self.move.old)
        spans = [span for word in OF_THE_FILE for span in occurrences(code.module.text, word)]
        imported = {each.module_span for each in code.module.imports}
        for node in (node for statement in code.statements for node in statement.descendants("string_fragment")):
            if is_relative(node.text) and joined(folder, node.text) in self.move.files.paths:
                spans += [] if node.span in imported else [node.span]
        return [span for span in spans if is_inside(span, code.spans)]

    def references(self, source: Parsed, path: str) -> Iterator[Reference]:
        move, code = self.move, self._code
        if path == move.old:
            if os.path.dirname(move.old) != os.path.dirname(move.new):
                yield from (Reference(span, None, Certainty.LIKELY, DEPENDS_ON_ITS_PLACE) for span in self._placed())
            for span in code.preparations()[:1]:
                yield Reference(span, None, Certainty.LIKELY, NOT_RUN_FIRST)
            yield from changed_sides(move, code, self._new)
            if self._is_for_a_framework():
                reason = "a framework may read this export, and some do not follow a re-export"
                yield Reference(code.statements[0].span, None, Certainty.LIKELY, reason)
        if path in companions(move.files, move.old, move.new):
            for span in (span for name in move.names for span in occurrences(source.text, name)):
                yield Reference(span, None, Certainty.LIKELY, "its declaration or its mock stays here")
        if source.language.family == "javascript" and source.tree and "ock(" in source.text and code.exports:
            yield from changed_mocks(move, self._modules, EsModule(source, path))
        if path in self._users and self._users[path].holds_whole_module():
            for span in (each for name in code.exports for each in occurrences(source.text, name)):
                if is_quoted(source.text, span):
                    yield Reference(span, None, Certainty.LIKELY, "a spy on the old module no longer sees its users")

    def follows(self, source: Parsed, path: str, span: Span) -> bool:
        if source.language.family != "javascript" or not source.tree:
            return False
        user = self._users.get(path)
        if not user or not user.imports or self._why_passed_on():
            return True
        node = source.node_at(span)
        return bool(node and node.kind in scopes.NAMES) or span in user.settled() or not self._has_object(user)

    def _has_object(self, user: ImportingFile) -> bool:
        return any(not imported.name for imported in user.imports)

    def _is_for_a_framework(self) -> bool:
        taken = {imported.name for user in self._users.values() for imported in user.imports}
        unread = () if taken & {"", "*"} else self._code.exports.keys() - taken
        return any(is_for_a_framework(self.move.old, export) for export in unread)

    def _why_passed_on(self) -> str:
        """Empty unless the old file has to go on exporting the symbols."""
        if not self._code.exports:
            return ""
        for path, user in self._users.items():
            if span := user.holds_whole_module():
                return f"{self.move.label(path, user.module.source, span.start)} takes the whole module"
        if is_a_packages_face(self.move):
            return "others may import it from the package"
        return "no file imports it, and a framework may" if self._is_for_a_framework() else ""

    async def rewrite(self, rewrites: Rewrites) -> Rewrites:
        move, code = self.move, self._code
        self._create_file(rewrites)
        if is_passed_on := bool(reason := self._why_passed_on()):
            self.notes.append(f"{move.shown(move.old)} still exports it, since {reason}")
        types = {name for name in move.names if code.module.is_type(name)}
        for path, user in self._users.items():
            rewrites.apply(path, user.edits(types, is_passed_on=is_passed_on))
            await asyncio.sleep(0)
        if move.old in rewrites.passes:
            code = self._code_in(rewrites)
        new = EsModule(rewrites.source(move.new), move.new)
        relocation = EsRelocation(move, self._modules, code, new)
        relocation.apply(rewrites, is_passed_on=is_passed_on)
        if relocation.exposed:
            self.notes.append(f"{move.shown(move.old)} now exports {some(relocation.exposed, 10)}, which it needs")
        await self._check_circles(rewrites)
        await self._check_filling(rewrites)
        self.left += (await self._imports_left_behind(rewrites))[:1]
        self.left += await self._effects_left_behind(rewrites)
        return rewrites

    async def _effects_left_behind(self, rewrites: Rewrites) -> list[str]:
        """The old module's first statement that does something, if a file loaded that for the symbol alone."""
        move, after = self.move, EvaluationOrder(rewrites.files())
        old = EsModule(rewrites.source(move.old), move.old)
        effects = (each for each in old.statements if each.kind == "expression_statement")
        effect = next((each for each in effects if each not in old.directives), None)
        if not effect or all(map(self._code.module.is_type, move.names)):
            return []
        for path in (path for path, user in self._users.items() if user.imports and path in rewrites.passes):
            if move.old not in await after.order(path):
                reason = f"{move.shown(path)} no longer loads the module that runs this"
                return [f"{move.label(old.path, old.source, effect.start)} ({reason})"]
        return []

    async def _imports_left_behind(self, rewrites: Rewrites) -> list[str]:
        """The old module's bare imports that the destination does not get to."""
        move, after = self.move, EvaluationOrder(rewrites.files())
        old, new = (EsModule(rewrites.source(path), path) for path in (move.old, move.new))
        if not old.bare_imports or all(map(self._code.module.is_type, move.names)):
            return []
        loaded = set(await after.order(move.new))
        loaded.update(os.path.basename(each.module) for each in new.bare_imports)  # packages and styles
        return [
            f"{move.label(old.path, old.source, each.span.start)} ({NOT_RUN_FIRST})"
            for each in (old.bare_imports if move.old not in loaded else ())
            if (after.target(each.module, old.path) or os.path.basename(each.module)) not in loaded
        ]

    async def _check_filling(self, rewrites: Rewrites) -> None:
        """A user that now loads only the destination would miss what the old module does to the object."""
        move, old = self.move, self._code.module
        changes, after = self._code.changes_elsewhere(), EvaluationOrder(rewrites.files())
        for path in (path for path, user in self._users.items() if changes and user.imports):
            loaded = await after.order(path)
            if move.new in loaded and move.old not in loaded:
                raise move.refusal(
                    f"{move.label(old.path, old.source, changes[0].start)} changes it when that module is loaded, "
                    f"which {move.shown(path)} would no longer do, so the move would split shared state",
                    [name.text for span in changes for name in scopes.declared_names(old.path_to(span)[1])],
                )

    async def _check_circles(self, rewrites: Rewrites) -> None:
        """A failure counts only for a start that did not have it before. A new file is a start as the old one was."""
        move = self.move
        before, after = EvaluationOrder(self._modules.files), EvaluationOrder(rewrites.files())
        circle = list(dict.fromkeys([*await after.circle_of(move.new), *await after.circle_of(move.old)]))
        for entry in dict.fromkeys([*circle, *rewrites.passes][:_ENTRY_LIMIT]):
            if early := await after.early_uses(entry, circle):
                start = entry if entry in move.files.paths else move.old
                known = {use.name for use in await before.early_uses(start, circle)}
                for user, module, name in (use for use in early if use.name not in known):
                    raise move.refusal(
                        f"it would make an import cycle that fails: {move.shown(user)} would need {name} from "
                        f"{move.shown(module)} before that has defined it",
                        self._code.companions(),
                    )
