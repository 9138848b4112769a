"""The edits that keep Python imports working when a module or a package moves.

Language servers do this for a new name within one folder at best. A module is named here by its key: its absolute
path without `.py` or `/__init__.py`.
"""

import os
import re
from collections.abc import Callable, Iterator

from deskmate.analysis.python_bindings import twin_of
from deskmate.base.errors import Refused
from deskmate.documents.document import Document
from deskmate.edits.python_imports import Imported, Statement, statements, without
from deskmate.text.edits import TextEdit
from deskmate.text.positions import Span
from deskmate.text.words import occurrences
from deskmate.wire.roots import within


def key_of(path: str) -> str:
    return re.sub(r"([/\\]__init__)?\.pyi?\Z", "", path)


class PythonMove:
    """Where modules are before and after one move, and what they are called."""

    def __init__(self, root: str, old: str, new: str, find: Callable[[str], Document | None]) -> None:
        self._root, self._old, self._new, self._find = root, old, new, find
        self._folder = os.path.isdir(old)
        self.old_key, self.new_key = (old, new) if self._folder else (key_of(old), key_of(new))
        twin, same_kind = twin_of(old), os.path.splitext(old)[1] == os.path.splitext(new)[1]
        # A source and its stub are one module.
        self.twins = {twin: twin_of(new)} if twin and same_kind and not self._folder and os.path.isfile(twin) else {}

    @property
    def old_name(self) -> str:
        return ".".join(os.path.relpath(self.old_key, self._home(self.old_key, moved=False)).split(os.sep))

    def path_after(self, path: str) -> str:
        return self._new + path[len(self._old) :] if within(path, self._old) else self.twins.get(path, path)

    def key_after(self, key: str) -> str:
        return self.path_after(key) if self._folder else self.new_key if key == self.old_key else key

    def resolve(self, name: str, importer: str) -> tuple[str, str] | None:
        """An absolute import's key, and the folder that it starts from."""
        parts = name.split(".")
        own = self._top(os.path.dirname(importer), moved=False)
        for root in (own, self._root, os.path.join(self._root, "src"), self._home(self.old_key, moved=False)):
            key = os.path.join(root, *parts)
            if os.path.isdir(key) or any(self._find(key + extension) for extension in (".py", ".pyi")):
                return key, root
        return None

    def name_after(self, key: str, importer: str, root: str | None) -> str:
        """The absolute name for a key after the move, from the same root as before if that still works."""
        root = root and self.path_after(root)
        shared = (self._root, os.path.join(self._root, "src"), self._home(key, moved=True))
        own = self._top(os.path.dirname(self.path_after(importer)), moved=True)
        if not root or not within(key, root) or root not in (*shared, own) or within(key, shared[1]):
            root = own if own == os.path.dirname(key) else shared[2]
        return self._dotted(key, root)

    def relative_after(self, key: str, importer: str) -> str | None:
        """None if the two are no longer in one package."""
        folder = os.path.dirname(self.path_after(importer))
        common = os.path.commonpath([folder, key])
        if within(self._home(key, moved=True), common) and not self._is_package(common, moved=True):
            return None
        dots = "." * (1 + folder[len(common) :].count(os.sep))
        return dots + (self._dotted(key, common) if key != common else "")

    def is_shadowed(self, package: str, name: str) -> bool:
        """Whether a package gives the name of its submodule to something else, as with `from .till import till`."""
        document = self._find(os.path.join(package, "__init__.py"))
        if not document:
            return False
        own = (".", os.path.basename(package))
        return bool(
            re.search(rf"^(?:(?:async )?def {name}\b|class {name}\b|{name} *[:=])", document.text, re.MULTILINE)
        ) or any(
            (imported.alias or imported.name) == name and statement.module.rpartition(".")[2] not in (*own, "")
            for statement in statements(document)
            if statement.module
            for imported in statement.names
        )

    def _dotted(self, key: str, root: str) -> str:
        parts = os.path.relpath(key, root).split(os.sep)
        if not all(part.isidentifier() for part in parts):
            raise Refused(f"nothing was changed: other files import this, and Python cannot import {'/'.join(parts)}")
        return ".".join(parts)

    def _is_package(self, folder: str, *, moved: bool) -> bool:
        path = os.path.join(folder, "__init__.py")
        if moved and within(path, self._new):
            return os.path.exists(self._old + path[len(self._new) :])
        return os.path.exists(path) and not (moved and within(path, self._old))

    def _top(self, folder: str, *, moved: bool) -> str:
        """The folder that holds the outermost package around this one."""
        top = folder
        while within(folder, self._root) and folder != os.path.dirname(folder):
            if self._is_package(folder, moved=moved) and (folder != self._root or top == folder):
                top = os.path.dirname(folder)
            folder = os.path.dirname(folder)
        return top

    def _home(self, key: str, *, moved: bool) -> str:
        """The folder from which a module is imported, going by its place alone."""
        top, source = self._top(os.path.dirname(key), moved=moved), os.path.join(self._root, "src")
        if top != os.path.dirname(key) or self._is_package(key, moved=moved):
            return top
        return source if within(key, source) and key != source else self._root


class ImportEditor:
    """The edits to one file."""

    def __init__(self, move: PythonMove, document: Document) -> None:
        self._move, self._document = move, document
        self._statements = list(statements(document))
        self._edits: dict[Span, str] = {}

    def edits(self) -> list[TextEdit]:
        for statement in self._statements:
            if statement.module:
                self._from(statement, statement.module)
            else:
                for imported in statement.names:
                    self._plain(imported)
        return [TextEdit(span, new) for span, new in self._edits.items() if self._document.slice(span) != new]

    def _plain(self, imported: Imported) -> None:
        """`import a.b`, with the uses of `a.b`."""
        move, old = self._move, imported.name
        if not (found := move.resolve(old, self._document.path)):
            return
        key, root = found
        new = move.name_after(move.key_after(key), self._document.path, root)
        if new == old:
            self._follow_member(imported.alias or old, key)
        elif imported.alias:
            self._edits[imported.span] = new
        elif "." not in old:
            self._edits[imported.span] = new + self._rebind(old, new)
        else:
            top = old.partition(".")[0]
            moved = dict.fromkeys(self._uses(old), new)
            if os.path.join(root, top) == move.old_key:
                moved |= {s: new.removesuffix(old[len(top) :]) for s in self._uses(top) if self._is_free(s, moved)}
                if not self._is_only_a_module(top):
                    moved = dict.fromkeys(self._uses(old), new)
            self._edits |= {span: text for span, text in moved.items() if self._is_free(span, self._edits)}
            still_used = any(self._is_free(span, self._edits) for span in self._uses(top))
            others = (i for s in self._statements if not s.module for i in s.names if i != imported and not i.alias)
            keep = still_used and os.path.join(root, top) != move.old_key and not new.startswith(f"{top}.")
            keep = keep and not any(other.name.partition(".")[0] == top for other in others)
            self._edits[imported.span] = f"{top}, {new}" if keep else new

    def _from(self, statement: Statement, module: str) -> None:
        move, path = self._move, self._document.path
        if not (found := self._base(module)):
            return
        base, root = found

        def name_of(key: str) -> str:
            return (root is None and move.relative_after(key, path)) or move.name_after(key, path, root)

        affected = move.key_after(base) != base or move.path_after(path) != path
        if affected and (root or self._base(module, move.path_after(path)) != (move.key_after(base), None)):
            self._edits[statement.module_span] = name_of(move.key_after(base))
        for imported in statement.names:
            key = os.path.join(base, imported.name)
            if key != move.old_key or move.is_shadowed(base, imported.name):
                self._follow_member(imported.alias or imported.name, key)
                continue
            parent, last = os.path.split(move.new_key)
            name = name_of(move.new_key)
            tail = f" as {imported.alias}" if imported.alias else self._rebind(imported.name, last)
            if parent == move.key_after(base):
                self._edits[Span(imported.span.start, imported.end)] = last + tail
                continue
            source = name.removesuffix(last)
            source = source if not source.strip(".") else source[:-1]
            self._split(statement, imported, f"{f'from {source} ' if source else ''}import {last}{tail}")

    def _base(self, module: str, importer: str | None = None) -> tuple[str, str | None] | None:
        """The key that `from module` names, and the folder that it starts from if it is absolute."""
        importer = importer or self._document.path
        name = module.lstrip(".")
        if name == module:
            return self._move.resolve(module, importer)
        return os.path.normpath(os.path.join(importer, *[".."] * (len(module) - len(name)), *name.split("."))), None

    def _split(self, statement: Statement, imported: Imported, new: str) -> None:
        """Give one name a statement of its own."""
        document = self._document
        if len(statement.names) == 1:
            self._edits.pop(statement.module_span, None)
            self._edits[statement.span] = new
            return
        self._edits[without(document, statement, imported)] = ""
        start = statement.span.start
        before = document.text[document.start_of(document.line_of(start)) : start]
        self._edits[Span(start, start)] = f"{new}; " if before.strip() else f"{new}\n{before}"

    def _rebind(self, old: str, new: str) -> str:
        """Give the uses of a module its new name. Where that is not safe, return an alias that keeps the old one."""
        if old == new:
            return ""
        document, move = self._document, self._move
        package = os.path.dirname(document.path)
        exported = "__all__" in document.text and re.search(rf"""['"]{old}['"]""", document.text)
        passed_on = key_of(document.path) == package and package != os.path.dirname(move.new_key)
        top = new.partition(".")[0]
        taken = top != old and any(not document.prose.around(s.start) for s in self._bare(top, imports_too=True))
        if exported or passed_on or taken or not self._is_only_a_module(old):
            return f" as {old}"
        self._edits |= {span: new for span in self._uses(old) if self._is_free(span, self._edits)}
        return ""

    def _follow_member(self, name: str, key: str) -> None:
        """`shop.till.X`, where `shop` is what was imported and `till` is what moves within it."""
        move = self._move
        if move.old_key != key and within(move.old_key, key) and within(move.new_key, key):
            old, new = (".".join([name, *k[len(key) + 1 :].split(os.sep)]) for k in (move.old_key, move.new_key))
            self._edits |= {span: new for span in self._uses(old) if self._is_free(span, self._edits)}

    def _is_only_a_module(self, name: str) -> bool:
        """Whether each use is `name.something`, so that no variable or parameter has the name too."""
        return all(self._document.text.startswith(".", span.end) for span in self._uses(name))

    def _uses(self, name: str) -> list[Span]:
        return [span for span in self._bare(name, imports_too=False) if not self._document.prose.around(span.start)]

    def _bare(self, name: str, *, imports_too: bool) -> Iterator[Span]:
        """Where a name stands, other than as a member of something."""
        text = self._document.text
        for span in occurrences(text, name):
            inside = next((s for s in self._statements if s.span.holds(span.start)), None)
            binds = inside and imports_too and not inside.module_span.holds(span.start)
            if text[span.start - 1 : span.start] != "." and (not inside or binds):
                yield span

    def _is_free(self, span: Span, taken: dict[Span, str]) -> bool:
        return not any(other.start < span.end and span.start < other.end for other in taken)
