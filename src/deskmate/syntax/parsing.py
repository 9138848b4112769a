"""Running the parser and its queries."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import tree_sitter

from deskmate.syntax.grammars import load_grammar, load_query
from deskmate.syntax.nodes import Node
from deskmate.syntax.source import EncodedText
from deskmate.syntax.table import LanguageEntry, language_for
from deskmate.text.positions import Span

NESTING_LIMIT = 100
NODE_DEPTH_LIMIT = 250  # for queries of a whole file, whose time grows with the square of the depth
SIZE_LIMIT = 1_200_000  # characters. A tree and its declarations take up to 140 bytes for each.
TOO_LARGE = "it is too large: the limit for parsing is 1.2 million characters"
TOO_DEEP = f"it nests over {NESTING_LIMIT} levels deep, the limit for parsing"
_MARGIN = re.compile(r"^(?:[ \t\f>]|[-?:*+][ \t]|\d{1,9}[.)][ \t])*+", re.MULTILINE)
_LONG_MARGIN = re.compile(r"\n[ \t\f>?:*+\d.)-]{50}")


class Match(NamedTuple):
    """One match of a query's pattern: the first node of each capture, and what the pattern sets with `#set!`."""

    nodes: dict[str, Node]
    settings: dict[str, str | None]
    pattern: int  # its place in the query


class SyntaxTree(EncodedText):
    """The syntax tree of a text whose language has a grammar. It lives as long as any of its nodes."""

    def __init__(self, text: str, language: LanguageEntry, parts: Sequence[Span] = ()) -> None:
        """Given `parts`, which are whole lines, it has no nodes for the rest."""
        super().__init__(text)
        self.language = language
        ranges = list(self._ranges(parts))
        root = None if language.misparses_silently else _parse(self.data, language, ranges)
        if not root or root.has_error:
            dialects = (name for name, pattern in language.dialects.items() if re.search(pattern, text))
            self.language = language_for(next(dialects, language.id))
            data = _rewritten(self.data, self.language)
            if not root or self.language is not language or data != self.data:
                root = _parse(data, self.language, ranges)
        self._root = root

    @property
    def root(self) -> Node:
        return Node(self._root, self)

    def node_at(self, span: Span) -> Node:
        """The smallest node that covers a span, be that a keyword or a sign."""
        raw = self._root.descendant_for_byte_range(self.byte(span.start), self.byte(span.end))
        return Node(raw or self._root, self)

    def path_to(self, span: Span) -> list[Node]:
        """The nodes that cover a span, from the root down."""
        last = self._root.descendant_for_byte_range(self.byte(span.start), self.byte(span.end))
        path = [self._root]
        while last and path[-1] != last and (child := path[-1].child_with_descendant(last)):
            path.append(child)
        return [Node(raw, self) for raw in path]

    def comment_at(self, offset: int) -> Span | None:
        """The whole comment that a character is in."""
        start, end = self.byte(offset), self.byte(offset + 1)
        raw: tree_sitter.Node | None = self._root
        last = self._root.descendant_for_byte_range(start, end)
        while raw and last and not raw.type.endswith("comment"):
            raw = raw.child_with_descendant(last) if raw != last else None
        return self.span(*raw.byte_range) if raw and last else None

    def captures(self, name: str, within: Span | None = None) -> dict[str, list[Node]]:
        """What the query `NAME.scm` captures, each list in order. `within` keeps the matches that touch a span."""
        query = load_query(self.language.grammar, self.language.queries, name)
        if not query:
            return {}
        return {
            capture: [Node(raw, self) for raw in sorted(nodes, key=lambda raw: raw.start_byte)]
            for capture, nodes in self._cursor(query, within).captures(self._root).items()
        }

    def matches(self, name: str, within: Span | None = None, depth: int | None = None) -> list[Match]:
        """As `captures`, but match by match. `depth` leaves out the nodes that are nested deeper."""
        query = load_query(self.language.grammar, self.language.queries, name)
        if not query:
            return []
        found, cursor = [], self._cursor(query, within)
        if depth is not None:
            cursor.set_max_start_depth(depth)
        for pattern, captures in cursor.matches(self._root):
            nodes = {capture: Node(raws[0], self) for capture, raws in captures.items()}
            found.append(Match(nodes, query.pattern_settings(pattern), pattern))
        return found

    def name_parts(self, node: Node) -> list[Node]:
        """The identifiers that make up a name, without what is around them, such as type arguments or a `*`."""
        parts, pending = [], [node]
        while pending:
            node = pending.pop()
            fields = self.language.compound_names.get(node.kind)
            if node.kind in self.language.not_names:
                continue
            if fields is None:
                parts.append(node)
            else:
                pending += reversed(
                    [part for name in fields for part in node.fields(name)] if fields else node.children
                )
        return parts

    def _ranges(self, parts: Sequence[Span]) -> Iterator[tree_sitter.Range]:
        row = end = 0
        for part in parts:
            start = self.byte(part.start)
            first_row, end = row + self.data.count(b"\n", end, start), self.byte(part.end)
            row = first_row + self.data.count(b"\n", start, end)
            yield tree_sitter.Range((first_row, 0), (row, 0), start, end)

    def _cursor(self, query: tree_sitter.Query, within: Span | None) -> tree_sitter.QueryCursor:
        cursor = tree_sitter.QueryCursor(query)
        if within:
            cursor.set_byte_range(self.byte(within.start), self.byte(within.end))
        return cursor


def is_too_deep(text: str, language: LanguageEntry) -> bool:
    """Whether a text may nest so deeply that the grammar's scanner would overrun its memory."""
    if not language.nests_by_indent or not _LONG_MARGIN.search("\n" + text.replace("\r", "\n")):
        return False
    margins = set(_MARGIN.findall(text.replace("\r", "\n")))
    markers = max(len(margin.replace(">", " > ").split()) for margin in margins)
    return len({len(margin.expandtabs()) for margin in margins}) + markers > NESTING_LIMIT


def _parse(data: bytes, language: LanguageEntry, ranges: list[tree_sitter.Range]) -> tree_sitter.Node:
    return tree_sitter.Parser(load_grammar(language.grammar), included_ranges=ranges).parse(data).root_node


def _rewritten(data: bytes, language: LanguageEntry) -> bytes:
    for pattern, replacement in language.rewrites:
        data = _substitute(data, pattern.encode(), replacement.encode())
    return data


def _substitute(data: bytes, pattern: bytes, replacement: bytes) -> bytes:
    return re.sub(pattern, lambda found: found.expand(replacement).ljust(len(found[0])), data)
