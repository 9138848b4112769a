"""Who depends on the old module, for the moved names and for the names that the moved code reads there."""

import os
import re
from collections.abc import Iterator
from functools import cached_property

from deskmate.languages.imports import Import
from deskmate.languages.moves import Certainty, Reference
from deskmate.languages.python.imports import STATEMENTS
from deskmate.languages.python.modules import key_of
from deskmate.languages.python.symbol_move.definition import MovedCode
from deskmate.languages.python.symbol_move.namespace import Namespace, Timing, is_string_statement
from deskmate.languages.python.symbol_move.naming import ModuleNames
from deskmate.languages.python.symbol_move.relocation import Obligations
from deskmate.languages.python.symbol_move.texts import (
    DottedName,
    autodoc_entries,
    dotted_names,
    imports_in_text,
    is_printed,
    module_imports_in_text,
    patches_by_other_paths,
)
from deskmate.languages.python.symbol_move.users import MemberUse, ModuleUser, UserEdits
from deskmate.languages.rewrites import Rewrites
from deskmate.languages.symbol_moves import SymbolMove
from deskmate.syntax.parsed import Parsed
from deskmate.text.positions import Span


class Dependants:
    """A test that patches a name has to do so in the module whose code reads it, so such a use may stay or follow."""

    def __init__(self, move: SymbolMove, names: ModuleNames, code: MovedCode) -> None:
        self._move, self._names, self._code = move, names, code
        self._old_key, self._new_key = key_of(move.old), key_of(move.new)
        self.users: dict[str, ModuleUser] = {}
        self.settled: dict[str, set[Span]] = {}  # the occurrences whose module is known
        self.has_users = False
        self.widened: dict[str, list[str]] = {}  # the packages that gain names through a star import, with those
        self._helpers = sorted(code.bound.difference(move.names))
        self._namespaces: dict[str, Namespace] = {move.old: code.namespace}
        self._members: dict[str, list[MemberUse]] = {}
        self._dotted: dict[str, list[DottedName]] = {}
        self._taken: set[tuple[str, str]] = set()  # each module and name that another file takes from it
        self._patched: set[str] = set()  # the names that are patched in the old module
        self._fetched: set[str] = set()  # the names that other code asks the old module for
        self._stars: dict[str, list[Import]] = {}

    def namespace(self, source: Parsed, path: str) -> Namespace:
        if path not in self._namespaces or self._namespaces[path].source is not source:
            self._namespaces[path] = Namespace(source, path)
        return self._namespaces[path]

    def survey(self, source: Parsed, path: str) -> None:
        moved = [name for name in self._move.names if name in source.text]
        is_python = source.language.family == "python"
        others = [name for name in (*self._code.needs, *self._helpers, "__all__") if self._may_take(source.text, name)]
        dotted = [found for name in moved + others for found in dotted_names(self._names, source, path, name)]
        members: list[MemberUse] = []
        if is_python and (moved or others or "import *" in source.text) and source.tree:
            user = self.users[path] = ModuleUser(self._names, self.namespace(source, path))
            members = [use for name in moved + others for use in user.members(name)]
            imports = [i for i in user.namespace.imports if i.name in moved or i.name in others]
            self._taken.update((self._names.key(imported.module, path), imported.name) for imported in imports)
            self._stars[path] = user.namespace.stars
            self.has_users |= bool(user.imports_from(self._old_key, self._move.names))
        uses: list[MemberUse | DottedName] = [*members, *dotted]
        for use in uses:
            name = _name(source, use.span)
            if use.patches and use.module == self._old_key:
                self._patched.add(name)
            if name in moved or use.module != self._old_key or not self._follows(name, patches=use.patches):
                self._taken.add((use.module, name))
        self._fetched.update(_name(source, u.span) for u in members if u.module == self._old_key and not u.patches)
        in_code = {use.span for use in members}
        self._members[path] = [use for use in members if use.module == self._old_key]
        self._dotted[path] = [each for each in dotted if each.module == self._old_key and each.span not in in_code]
        self.settled[path] = in_code | {found.span for found in dotted}
        self.has_users |= any(_name(source, use.span) in moved for use in self._members[path])

    def _may_take(self, text: str, name: str) -> bool:
        """Spares the parsing of the many files that import the old module for other things."""
        word = re.escape(name)  # `occurrences` is slow for `_`, which is part of most words
        for span in (Span(*found.span()) for found in re.finditer(rf"{word}(?!\w)(?<!\w{word})", text)):
            if text.endswith((".", ":", "'", '"'), 0, span.start) or text.startswith("=", span.end):
                return True
            keyword = text.rfind("import", 0, span.start)
            module = text[max(0, keyword - 200) : max(0, keyword)].rstrip()
            if module.endswith((os.path.basename(self._old_key), ".")) and "\n\n" not in text[keyword : span.start]:
                return True
        return False

    @cached_property
    def _passed_on(self) -> set[str]:
        """A package's listed names are its public face, and others may build their lists from the module's."""
        is_face = self._old_key == os.path.dirname(self._move.old) or (self._old_key, "__all__") in self._taken
        return {name for name in self._move.names if is_face and self._code.namespace.is_listed(name)}

    def _is_read_in_old(self, name: str) -> bool:
        return any(read.timing is Timing.CALL for read in self._code.reads_elsewhere(name))

    def _is_read_by_code(self, name: str) -> bool:
        return any(read.timing is Timing.CALL for read in self._code.reads_of(name))

    def _follows(self, name: str, *, patches: bool) -> bool:
        """Whether a use through the old module has to name the new one."""
        if name in self._move.names:
            is_public = name in self._passed_on and self._old_key == os.path.dirname(self._move.old)
            return not is_public and not (patches and self._is_read_in_old(name))
        return patches and self._is_read_by_code(name) and not self._is_read_in_old(name) and name not in self._fetched

    def references(self, source: Parsed, path: str) -> Iterator[Reference]:
        for found in self._dotted[path]:
            name, written = _name(source, found.span), _name(source, found.module_span)
            if name in self._move.names and is_printed(source, found) and not self._sets_modules:
                yield Reference(found.module_span, self._names.like(self._new_key, path, written))
            elif self._follows(name, patches=found.patches):
                is_bare_word = "." not in written and not source.text.endswith(
                    ("'", '"', "`", "~"), 0, found.module_span.start
                )
                certainty = Certainty.POSSIBLE if is_bare_word else Certainty.CERTAIN
                yield Reference(
                    found.module_span, self._names.like(self._new_key, path, written), certainty, "in prose"
                )
            elif found.patches and (reason := self._doubt(name)):
                new = self._names.like(self._new_key, path, written)
                yield Reference(found.module_span, None if name in self._move.names else new, Certainty.LIKELY, reason)
        for use in self._members[path]:
            name = _name(source, use.span)
            if use.assigns:
                self._check_assignment(name, path, source, use.span)
            if self._follows(name, patches=use.patches):
                if not use.through:
                    yield Reference(use.span, None, Certainty.LIKELY, "through a name that cannot be changed here")
            elif use.patches and (reason := self._doubt(name)):
                yield Reference(use.span, None, Certainty.LIKELY, reason)
        for name in (each for each in self._code.needs if self._is_read_by_code(each)):
            for span in set(patches_by_other_paths(source, name)) - self.settled[path]:
                yield Reference(span, None, Certainty.LIKELY, f"if this {self._doubt(name)}")
        moved = [name for name in self._move.names if self._follows(name, patches=False)]
        keys = self._old_key, self._new_key
        yield from imports_in_text(self._names, source, path, moved, keys)
        yield from autodoc_entries(self._names, source, path, moved, keys)
        for written in {_name(source, f.module_span) for f in self._dotted[path] if _name(source, f.span) in moved}:
            yield from module_imports_in_text(source, written, self._names.like(self._new_key, path, written))

    @property
    def _sets_modules(self) -> bool:
        """Whether the old module may tell a class where to say that it is from."""
        return "__module__" in self._code.namespace.text

    def _doubt(self, name: str) -> str:
        """For a patch that stays on the old module."""
        old = self._move.shown(self._move.old)
        if name not in self._move.names:
            return f"patches {old}, where the moved code no longer looks" if self._is_read_by_code(name) else ""
        return f"patches it only for the code in {old}" if self._is_looked_up(name) else ""

    def _is_looked_up(self, name: str) -> bool:
        """Whether some code will fetch it from the destination each time that it runs."""
        for path, user in self.users.items():
            uses = (use for use in self._members[path] if not use.patches)
            if any(_name(user.namespace.source, use.span) == name for use in uses):
                return True
            if any(imported.deferred for imported in user.imports_from(self._old_key, [name])):
                return True
        return self._is_read_by_code(name)

    def _check_assignment(self, name: str, path: str, source: Parsed, span: Span) -> None:
        code, namespace = self._code, self._code.namespace
        cause = (
            f"{self._move.label(path, source, span.start)} assigns {name}, so the move would split that shared state"
        )
        if name in self._move.names and self._is_read_in_old(name):
            readers = (namespace.statement_at(read.span) for read in code.reads_elsewhere(name))
            raise self._move.refusal(cause, [each for reader in readers for each in namespace.bound_in(reader)])
        if name not in self._move.names and self._is_read_by_code(name):
            raise self._move.refusal(cause, [name] if name in code.companions() else [])

    def obligations(self) -> Obligations:
        for name in self._helpers:
            if self._is_taken_from(self._old_key, name, set()):
                raise self._move.refusal(f"its statement also imports {name}, which other files take from there")
        kept = {name for name in self._code.needs if self._is_taken_from(self._old_key, name, set())}
        if self._old_key == os.path.dirname(self._move.old) and not self._code.namespace.exports.closed:
            kept.update(name for name in self._code.needs if self._is_the_projects(name))
        return Obligations(set(self._passed_on), kept)

    def is_used_through(self, path: str, name: str) -> bool:
        """Whether others will still use a name as one of this file's, after the move has had the file import it."""
        if path == self._move.old:
            return name in self._passed_on or name in self._patched
        if name not in self._move.names:
            return name in self._patched
        return key_of(path) == os.path.dirname(path) or self._is_taken_from(key_of(path), name, set())

    def _is_the_projects(self, name: str) -> bool:
        return os.path.isabs(self._names.origin(self._old_key, name)[0]) and not name.startswith("_")

    def _is_taken_from(self, key: str, name: str, seen: set[str]) -> bool:
        """Whether another file gets a name from a module, be that through star imports."""
        if (key, name) in self._taken:
            return True
        module = self._names.namespace(key)
        if key in seen or not module or not module.exports.passes_on(name):
            return False
        seen.add(key)
        for path, stars in self._stars.items():
            if any(self._names.key(star.module, path) == key for star in stars):
                namespace = self.users[path].namespace
                if not namespace.bindings(name) and self._wants(namespace, name, seen):
                    return True
        return False

    def _wants(self, namespace: Namespace, name: str, seen: set[str]) -> bool:
        """For a file that has a name from a star import."""
        key = key_of(namespace.path)
        only_imports = all(each.kind in STATEMENTS or is_string_statement(each) for each in namespace.statements)
        is_face = name in self._move.names and (key == os.path.dirname(namespace.path) or only_imports)
        return bool(
            is_face or namespace.reads(name) or namespace.is_listed(name) or self._is_taken_from(key, name, seen)
        )

    def update(self, rewrites: Rewrites, path: str, obligations: Obligations) -> None:
        source, user = rewrites.source(path), self.users[path]
        members = self._members[path]
        if source is not user.namespace.source:
            user = ModuleUser(self._names, Namespace(source, path))
            wanted = (*self._move.names, *self._code.needs)
            members = [use for name in wanted for use in user.members(name) if use.module == self._old_key]
        edits = UserEdits(self._names, user.namespace, self._new_key)
        if key_of(path) != self._new_key:
            moved = [name for name in self._move.names if self._follows(name, patches=False)]
            edits.repoint(user.imports_from(self._old_key, moved))
            self._update_stars(user, edits, [name for name in moved if name not in obligations.passed_on])
        following = (use for use in members if self._follows(_name(source, use.span), patches=use.patches))
        edits.requalify([use for use in following if use.through])
        rewrites.apply(path, edits.edits())

    def _update_stars(self, user: ModuleUser, edits: UserEdits, moved: list[str]) -> None:
        namespace, old = user.namespace, self._code.namespace
        new = self._names.namespace(self._new_key)
        arriving = user.imports_from(self._new_key, ["*"])
        given = [name for name in moved if old.exports.passes_on(name)]
        listed = [name for name in moved if old.is_listed(name) and new and new.exports.closed]
        carried = [name for name in moved if arriving and new and (name in listed or new.exports.passes_on(name))]
        for name in carried:
            self._check_star(namespace, arriving[-1], name)
            is_had = namespace.bindings(name) or self._names.star_giving(namespace, name)
            if key_of(user.path) == os.path.dirname(user.path) and not is_had:
                self.widened.setdefault(user.path, []).append(name)
        for star in user.imports_from(self._old_key, ["*"])[-1:]:
            lost = (name for name in given if name not in carried and self._is_given_by(namespace, star, name))
            if wanted := [name for name in lost if self._wants(namespace, name, set())]:
                used = [name for name in wanted if namespace.reads(name) and not user.path.endswith(".pyi")]
                used += filter(namespace.is_listed, wanted)
                edits.add_beside(star, [name if name in used else f"{name} as {name}" for name in wanted])

    def _is_given_by(self, namespace: Namespace, star: Import, name: str) -> bool:
        return self._names.star_giving(namespace, name) == star and not any(
            (imported := namespace.import_at(span)) and not imported.deferred for span in namespace.bindings(name)
        )

    def _check_star(self, namespace: Namespace, star: Import, name: str) -> None:
        """A star import of the destination will bring the name too."""
        bindings, other = namespace.bindings(name), self._names.star_giving(namespace, name)
        if any(span > star.span for span in bindings) or (other and other.span > star.span):
            return
        is_ours = self._names.origin(key_of(namespace.path), name) == (self._old_key, name)
        if not is_ours and (bindings or namespace.reads(name)):
            where = self._move.label(namespace.path, namespace.source, star.span.start)
            raise self._move.refusal(f"the star import at {where} would bring {name}, and clash with the {name} there")


def _name(source: Parsed, span: Span) -> str:
    return source.text[span.start : span.end]
