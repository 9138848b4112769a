"""The declarations in a file."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any

from deskmate.analysis.mentions import in_import, is_required
from deskmate.analysis.places import Place
from deskmate.analysis.preambles import code_start
from deskmate.documents.document import Document
from deskmate.text.positions import Range, Span, Units
from deskmate.text.wording import clip
from deskmate.text.words import occurrences

KINDS = (
    *("Symbol", "File", "Module", "Namespace", "Package", "Class", "Method", "Property", "Field", "Constructor"),
    *("Enum", "Interface", "Function", "Variable", "Constant", "String", "Number", "Boolean", "Array", "Object"),
    *("Key", "Null", "EnumMember", "Struct", "Event", "Operator", "TypeParameter"),
)
CALLABLES = ("Method", "Function", "Constructor")
TYPES = ("Class", "Interface", "Struct", "Enum")
_VALUES = ("Variable", "Constant")
DATA = (*_VALUES, "Field", "Property")
_SIGNATURE_LINES = 30
_UNNAMED = "(anonymous namespace)"


def kind_name(number: int) -> str:
    return KINDS[number if 0 < number < len(KINDS) else 0]


def _split_name(name: str, language: str) -> tuple[tuple[str, ...], str]:
    """The scopes that a server has written into a name, and the name itself."""
    if language == "go" and (method := re.fullmatch(r"\(\*?(\w+).*\)\.(\w+)", name)):
        return (method[1],), method[2]
    if language == "rust" and (block := re.match(r"impl (?:.* for )?(?:&|mut |dyn |'\w+ |\w+::)*(\w+)", name)):
        return (), block[1]
    if language in ("c", "cpp") and "::" in name:
        *scopes, last = name.split("::")
        return tuple(scope.partition("<")[0] for scope in scopes), last
    return (), name


class Symbol:
    """Its positions are worked out when asked for, since a question is usually about one symbol in hundreds."""

    def __init__(self, document: Document, item: dict[str, Any], units: Units, parent: "Symbol | None") -> None:
        self.document, self._item, self._units = document, item, units
        self._scopes, self.name = _split_name(item["name"], document.language)
        self.kind = kind_name(item["kind"])
        self.parent = parent
        self.children: list[Symbol] = []

    @property
    def _range(self) -> Range:
        where: Range = self._item.get("range") or self._item["location"]["range"]
        return where

    @property
    def order(self) -> tuple[int, ...]:
        """As in the file, and an outer symbol before one inside it."""
        start, end = self._range["start"], self._range["end"]
        return start["line"], start["character"], -end["line"], -end["character"]

    @cached_property
    def span(self) -> Span:
        return self.document.span(self._range, self._units)

    @cached_property
    def place(self) -> Place:
        """Its name."""
        selection = self.document.span(self._item.get("selectionRange") or self._range, self._units)
        within = self.span if selection.start == selection.end else selection
        found = occurrences(self.document.text, self.name, within, self.document.word)
        return Place(self.document, next(found, selection))

    @property
    def extends(self) -> bool:
        """Whether it only adds members to a type that is declared elsewhere, as Rust's `impl` does."""
        return self.kind == "Object" and self.document.language == "rust"

    @property
    def is_secondary(self) -> bool:
        """Whether it stands for something that is defined elsewhere, as a prototype or an import does."""
        if self.kind in DATA and self.parent and self.document.language != "python":
            text = self.document.slice(self.span)
            embedded = self.document.language == "go" and re.fullmatch(r"\*?[\w.]+(?:\[.*\])?(?:\s+`.*`)?", text)
            if embedded or (text == self.name and self.parent.kind in DATA):  # or shorthand, as in `{ name }`
                return True
        if self.document.language not in ("c", "cpp"):
            start = self.place.span.start
            return is_required(self.document, start) or in_import(self.document, start)
        text = self.document.slice(self.span)
        if self.kind in CALLABLES:
            return "{" not in text and not re.search(r"=\s*(?:0|default|delete)\Z", text)
        return bool(re.match(r"extern\b|(?:struct|class|union)\s+\w+\Z", text))

    def touches(self, line: int) -> bool:
        return self._range["start"]["line"] <= line <= self._range["end"]["line"]

    @property
    def path(self) -> tuple[str, ...]:
        above = self.parent.path if self.parent else ()
        return (*(above[:-1] if above[-1:] == (_UNNAMED,) else above), *self._scopes, self.name)

    @property
    def qualified(self) -> str:
        return ".".join(self.path)

    @property
    def label(self) -> str:
        """As a target."""
        return f"{self.document.name}#{self.qualified}"

    @property
    def local(self) -> bool:
        if not self.parent:
            return False
        in_function_value = self.parent.kind in _VALUES and self.kind in _VALUES  # const f = () => { const x }
        return self.parent.kind in CALLABLES or in_function_value or self.parent.local

    @property
    def lines(self) -> range:
        """The whole declaration, with any decorators or template parameters that the server left out."""
        lines = self.document.lines_of(self.span)
        return range(code_start(self.document, lines.start), lines.stop)

    @property
    def signature(self) -> str:
        """The declaration up to its body, on one line."""
        first, text = self.place.line, ""
        for line in range(first, min(self.lines.stop, first + _SIGNATURE_LINES)):
            text += " " + self.document.line(line).strip()[:1000]
            if text.count("(") <= text.count(")") or self.kind not in CALLABLES + TYPES:
                break
        return clip(re.sub(r"(?<=\() |,? (?=\))", "", text).strip().rstrip(":{ "), 200)


class Outline:
    def __init__(self, document: Document, answer: list[dict[str, Any]], units: Units) -> None:
        """From either form of answer to `documentSymbol`, nested or flat."""
        self._document, self._units = document, units
        nested = all("location" not in item for item in answer)
        self.top = self._nested(answer, None) if nested else self._flat(answer)

    def __iter__(self) -> Iterator[Symbol]:
        """In the order of the file."""
        pending = self.top[::-1]
        while pending:
            symbol = pending.pop()
            yield symbol
            pending += reversed(symbol.children)

    @property
    def fits(self) -> bool:
        """Whether the names are where the server says, as they may not be if it had another text."""
        return all(symbol.place.text == symbol.name for symbol in self if symbol.name.isidentifier())

    def named(self, path: tuple[str, ...]) -> list[Symbol]:
        """The symbols whose qualified name ends like this. `Till` is the class, and `Till.Till` its constructor."""
        found = [s for s in self if s.name == path[-1] and s.path[-len(path) :] == path and not s.extends]
        return [s for s in found if len(path) > 1 or s.kind != "Constructor" or s.path[-2:] != path * 2]

    def declared_at(self, offset: int) -> Symbol | None:
        line = self._document.line_of(offset)
        return next((s for s in self if s.touches(line) and not s.extends and s.place.span.holds(offset)), None)

    def enclosing(self, offset: int, kinds: Iterable[str] = KINDS) -> Symbol | None:
        """The innermost."""
        line = self._document.line_of(offset)
        around = [s for s in self if s.touches(line) and s.span.holds(offset) and s.kind in kinds]
        return around[-1] if around else None

    def _nested(self, items: list[dict[str, Any]], parent: Symbol | None) -> list[Symbol]:
        symbols = []
        for item in items:
            symbol = Symbol(self._document, item, self._units, parent)
            symbol.children = self._nested(item.get("children") or [], symbol)
            symbols.append(symbol)
        return sorted(symbols, key=lambda symbol: symbol.order)

    def _flat(self, items: list[dict[str, Any]]) -> list[Symbol]:
        top: list[Symbol] = []
        parent = None
        symbols = (Symbol(self._document, item, self._units, None) for item in items)
        for symbol in sorted(symbols, key=lambda symbol: symbol.order):
            while parent and not parent.span.holds(symbol.span.start):
                parent = parent.parent
            (parent.children if parent else top).append(symbol)
            symbol.parent, parent = parent, symbol
        return top
