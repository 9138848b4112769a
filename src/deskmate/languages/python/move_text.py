"""A Python module's name in strings, settings and documents."""

import builtins
import os
import re
from collections.abc import Iterator

from deskmate.languages.files import relative_path
from deskmate.languages.moves import Certainty, Reference, is_program, is_program_text, is_quoted, run_start
from deskmate.languages.purposes import Purpose, purpose_of
from deskmate.languages.python.calls import callee_name, keyword_value
from deskmate.languages.python.imports import read_exports, read_imports
from deskmate.languages.python.modules import dotted_name, key_of
from deskmate.languages.python.move_imports import ImportRewriter, NamesInFile
from deskmate.languages.python.moved_modules import MovedModules
from deskmate.languages.python.strings import content_of
from deskmate.syntax.parsed import Parsed
from deskmate.text.edits import apply_edits
from deskmate.text.positions import Span
from deskmate.text.words import occurrences

_DOTTED = re.compile(r"[\w.]*")
_NEXT = re.compile(r"[.:](\w+)")
_NEXT_IS_A_CLASS = re.compile(r"\.[A-Z]")
_AS_MODULE = re.compile(
    r"""(?:(?:\A|[\n>"'`;]|\\n)\s*import\ |\s-m\ |module::\ |:mod:`~?|:::\ |["']-m["'],\s*["']
    |(?:import_module|__import__|importorskip|find_spec|run_module)\(\s*["']|sys\.modules\[["'])\Z""",
    re.VERBOSE,
)
_FROM = re.compile(r"""from[ \t]+([\w.]+)[ \t]+import[ \t]+(?:[\w \t,]*|\([\w\s,\\"]*)\Z""")
_REST_OF_STATEMENT = re.compile(r"[\w \t,]*\)?")
_COMPUTED = re.compile(r"""\.(?:\{|%s|["']\s*\+)""")
_ESCAPED = re.compile(r"(?:\w+(\\+\.))+\Z")
_STRING_BEFORE, _STRING_AFTER = re.compile(r"""(\w+)['"],\s*['"]\Z"""), re.compile(r"""['"],\s*['"](\w+)['"]""")
_LOADERS = ("import_module", "__import__", "__getattr__", "lazy", "sys.modules")
_ANCHORED = ("import_module", "find_spec", "resolve_name")
_REACH = 400


class TextReferences:
    """A full name that leads to the module is certain. A single word is so only where a module's name belongs."""

    def __init__(self, moved: MovedModules, source: Parsed, path: str) -> None:
        self._moved, self._source, self._path, self._text = moved, source, path, source.text

    def of_name(self) -> Iterator[Reference]:
        text, stem = self._text, self._moved.stem
        for span in occurrences(text, stem):
            if text.startswith(("-", "/"), span.end) or is_program_text(self._source, span.start):
                continue
            if text.endswith("\\.", 0, span.start):
                yield from self._in_pattern(span)
                continue
            start = run_start(text, span.start, _DOTTED)
            follows_escape = start and text.startswith(("\\n", "\\t"), start - 1)
            whole = Span(start + 1 if follows_escape else start, span.end)
            if not text.endswith(("/", "-", "@"), 0, whole.start):
                reference = (
                    self._in_import(span) or self._anchored(whole) or self._dotted(whole) or self._as_member(whole)
                )
                reference = reference or self._in_bytes(whole) or self._with_member(whole) or self._by_last_name(whole)
                if reference:
                    yield reference

    def computed(self) -> Iterator[Reference]:
        """Names that are put together at run time, and could be the module's."""
        moved, text = self._moved, self._text
        package = dotted_name(moved.parent, moved.before.home(moved.old_key))
        spans = [span for span in occurrences(text, package) if _COMPUTED.match(text, span.end)]
        spans = [span for span in spans if text.endswith(("'", '"'), 0, span.start)]
        if os.path.dirname(self._path) == moved.parent and not moved.keeps_parent:
            spans += (span for word in ("iter_modules", "walk_packages") for span in occurrences(text, word))
        for span in spans:
            yield Reference(span, None, Certainty.POSSIBLE, "a computed module name")

    def _by_last_name(self, span: Span) -> Reference | None:
        """As in `{% load shop_tags %}`, `celery -A worker` and `ForeignKey("shop.Order")`."""
        moved, text, language = self._moved, self._text, self._source.language
        new = os.path.basename(moved.new_key)
        if text[span.start : span.end] != moved.stem or new == moved.stem or text.startswith(".py", span.end):
            return None
        if is_program(language):
            is_a_label = text.endswith(("'", '"'), 0, span.start) and _NEXT_IS_A_CLASS.match(text, span.end)
            is_named = moved.is_telling and (is_quoted(text, span) or is_a_label)
        else:
            is_at_the_top = moved.parent == moved.move.before.root and not text.startswith(".", span.end)
            is_read = purpose_of(relative_path(self._path, moved.move.before.root), language) is not Purpose.PROSE
            is_named = is_read and (moved.is_telling or is_at_the_top)
        return Reference(span, new, Certainty.POSSIBLE, "may name it by its last name") if is_named else None

    def _with_member(self, span: Span) -> Reference | None:
        """`"excel.Parser"` in the package's own table of plugins."""
        moved, text, member = self._moved, self._text, _NEXT.match(self._text, span.end)
        if not member or key_of(self._path) != moved.parent or text[span.start : span.end] != moved.stem:
            return None
        if not is_quoted(text, Span(span.start, member.end())) or not moved.before.has(moved.old_key, member[1]):
            return None
        new = os.path.basename(moved.new_key) if moved.keeps_parent else None
        return Reference(span, new, Certainty.LIKELY, "may name it as a member of its package")

    def _in_bytes(self, span: Span) -> Reference | None:
        """As in a pickle, where a tag or a length runs into the name."""
        moved = self._moved
        if not self._text.endswith(dotted_name(moved.old_key, moved.before.home(moved.old_key)), 0, span.end):
            return None
        node = self._source.node_at(span) if self._source.language.family == "python" else None
        string = node.closest("string") if node else None
        is_bytes = string and "b" in string.all_children[0].text.lower()
        return Reference(span, None, Certainty.LIKELY, "its name in bytes, as a pickle has it") if is_bytes else None

    def _in_pattern(self, span: Span) -> Iterator[Reference]:
        """In a regular expression, whose dots are escaped."""
        moved = self._moved
        if found := _ESCAPED.search(self._text, max(0, span.start - _REACH), span.start):
            located = moved.before.locate(found[0].replace(found[1], ".") + moved.stem, self._path)
            if located and located.key == moved.old_key:
                new = moved.find_name(moved.new_key, self._path, located.root).replace(".", found[1])
                yield Reference(Span(found.start(), span.end), new or None)

    def _anchored(self, span: Span) -> Reference | None:
        """`import_module(".till", "shop")`, whose dots start from the package that it is given."""
        moved, written = self._moved, self._text[span.start : span.end]
        is_relative = written.startswith(".") and self._source.language.family == "python"
        package = moved.before.locate(name, self._path) if is_relative and (name := self._anchor_of(span)) else None
        importer = os.path.join(package.key, "__init__.py") if package else ""
        located = moved.before.locate(written, importer) if package else None
        if not located or located.key != moved.old_key:
            return None
        new = moved.find_name(moved.new_key, importer, "") or None
        return Reference(span, new, Certainty.CERTAIN if new else Certainty.LIKELY, "may be its module name")

    def _anchor_of(self, span: Span) -> str:
        node = self._source.node_at(span)
        call = node.closest("call") if node else None
        if not call or callee_name(call) not in _ANCHORED:
            return ""
        given = call.children[-1].children
        anchor = keyword_value(call, "package") or (given[1] if len(given) > 1 else None)
        is_literal = anchor and anchor.kind == "string" and given[0].span.holds(span.start)
        return self._text[slice(*content_of(anchor))] if anchor and is_literal else ""

    def _dotted(self, span: Span) -> Reference | None:
        moved, text = self._moved, self._text
        written = text[span.start : span.end]
        located = moved.before.locate(written, self._path)
        if not located or located.key != moved.old_key:
            return None
        after = _NEXT.match(text, span.end)
        member = after[1] if after else ""
        if member in ("py", "pyi"):
            return None
        new = moved.find_name(moved.new_key, self._path, located.root) or None
        certainty = self._certainty(span, member, is_relative=not located.root)
        if certainty is None:
            return None
        return Reference(span, new, certainty if new else min(certainty, Certainty.LIKELY), "may be its module name")

    def _certainty(self, span: Span, member: str, *, is_relative: bool) -> Certainty | None:
        moved, text = self._moved, self._text
        is_imported = text.startswith(" import ", span.end) and text.endswith("from ", 0, span.start)
        if is_imported or _AS_MODULE.search(text[max(0, span.start - 40) : span.start]):
            return Certainty.CERTAIN
        if is_relative:
            is_ours = self._source.language.family == "python" and text.endswith(("'", '"'), 0, span.start)
            return Certainty.LIKELY if is_ours else None
        if "." in text[span.start : span.end]:
            if member:
                return Certainty.CERTAIN if self._may_have(member) else Certainty.POSSIBLE
            return Certainty.POSSIBLE if moved.is_shadowed else Certainty.CERTAIN
        if member:
            return Certainty.CERTAIN if moved.before.has(moved.old_key, member) else None
        if is_quoted(text, span) or self._source.language.family in ("toml", "ini", "cfg", "yaml"):
            return Certainty.LIKELY
        return Certainty.POSSIBLE if text.startswith("`", span.end) else None

    def _may_have(self, member: str) -> bool:
        """A test can patch a built-in name in any module."""
        modules, key = self._moved.before, self._moved.old_key
        stars = (imported.name == "*" for path in modules.files_of(key) for imported in modules.imports_of(path))
        return modules.has(key, member) or member.startswith("__") or hasattr(builtins, member) or any(stars)

    def _as_member(self, span: Span) -> Reference | None:
        """The last name alone, in the package's own table of modules, or as in `getattr(shop, "till")`."""
        moved, text = self._moved, self._text
        if text[span.start : span.end] != moved.stem or not is_quoted(text, span):
            return None
        follows_package = text[max(0, span.start - _REACH) : span.start - 1].rstrip()
        new = os.path.basename(moved.new_key) if moved.keeps_parent else None
        is_table = key_of(self._path) == moved.parent and any(word in text for word in _LOADERS)
        if not is_table and not follows_package.endswith(f"{os.path.basename(moved.parent)},"):
            is_listed = moved.before.is_package(moved.parent) and self._is_among_siblings(span)
            return Reference(span, new, Certainty.POSSIBLE, "in a list of its package's modules") if is_listed else None
        if moved.is_shadowed or any(export.span == span for export in read_exports(self._source).listed):
            return None
        return Reference(span, new, Certainty.LIKELY, "may name it as a member of its package")

    def _is_among_siblings(self, span: Span) -> bool:
        """Whether the strings next to this one name other modules of the package."""
        moved, text = self._moved, self._text
        beside = (
            _STRING_BEFORE.search(text, max(0, span.start - _REACH), span.start),
            _STRING_AFTER.match(text, span.end),
        )
        names = [found[1] for found in beside if found]
        return bool(names) and all(moved.before.exists(os.path.join(moved.parent, name)) for name in names)

    def _in_import(self, span: Span) -> Reference | None:
        """`from shop import till` in an example, a notebook or a Cython file. The code after it keeps its name."""
        moved, text = self._moved, self._text
        found = _FROM.search(text, max(0, span.start - _REACH), span.start)
        located = moved.before.locate(found[1], self._path) if found else None
        if not found or not located or located.key != moved.parent or text.endswith(" as ", 0, span.start):
            return None
        if moved.is_shadowed:
            return None
        rest = _REST_OF_STATEMENT.match(text, span.end)
        statement = text[found.start() : rest.end() if rest else span.end].rstrip()
        snippet = Parsed(statement, "python")
        if snippet.errors or "\n" in statement:
            is_aliased = text.startswith(" as ", span.end)
            new = os.path.basename(moved.new_key) + ("" if is_aliased else f" as {moved.stem}")
            is_list = "(" in found[0] and moved.keeps_parent
            return Reference(span, new) if is_list else Reference(span, None, Certainty.LIKELY, "an import in text")
        names = NamesInFile(moved, snippet, self._path, read_imports(snippet))
        edits = ImportRewriter(moved, snippet, self._path, names, keeps_names=True).edits(imports_only=True)
        new = apply_edits(statement, edits).replace("\n", "; ")
        return Reference(Span(found.start(), found.start() + len(statement)), new)
