"""Running the parser and its queries."""

import re
from typing import NamedTuple

import tree_sitter

from deskmate.syntax.grammars import load_grammar, load_query
from deskmate.syntax.nodes import Node
from deskmate.syntax.source import EncodedText
from deskmate.syntax.table import Language
from deskmate.text.positions import Span


class Match(NamedTuple):
    """One match of a query's pattern: the first node of each capture, and what the pattern sets with `#set!`."""

    nodes: dict[str, Node]
    settings: dict[str, str | None]


class Tree:
    """The syntax tree of a text whose language has a grammar."""

    def __init__(self, text: str, language: Language) -> None:
        self.text, self.language = text, language
        self._source = EncodedText(text)
        parser = tree_sitter.Parser(load_grammar(language.grammar))
        self._root = parser.parse(self._source.data).root_node
        if self._root.has_error and (data := _rewritten(self._source.data, language)) != self._source.data:
            self._root = parser.parse(data).root_node
        self.root = Node(self._root, self._source)

    def node_at(self, span: Span) -> Node:
        """The smallest node that covers a span, be that a keyword or a sign."""
        raw = self._root.descendant_for_byte_range(self._source.byte(span.start), self._source.byte(span.end))
        return Node(raw or self._root, self._source)

    def path_to(self, span: Span) -> list[Node]:
        """The nodes that cover a span, from the root down."""
        last = self._root.descendant_for_byte_range(self._source.byte(span.start), self._source.byte(span.end))
        path = [self._root]
        while last and path[-1] != last and (child := path[-1].child_with_descendant(last)):
            path.append(child)
        return [Node(raw, self._source) for raw in path]

    def captures(self, name: str, within: Span | None = None) -> dict[str, list[Node]]:
        """What the query `NAME.scm` captures, each list in order. `within` keeps the matches that touch a span."""
        query = load_query(self.language.grammar, self.language.queries, name)
        if not query:
            return {}
        return {
            capture: [Node(raw, self._source) for raw in sorted(nodes, key=lambda raw: raw.start_byte)]
            for capture, nodes in self._cursor(query, within).captures(self._root).items()
        }

    def matches(self, name: str, within: Span | None = None) -> list[Match]:
        """As `captures`, but match by match."""
        query = load_query(self.language.grammar, self.language.queries, name)
        if not query:
            return []
        source = self._source
        return [
            Match({capture: Node(raws[0], source) for capture, raws in nodes.items()}, query.pattern_settings(pattern))
            for pattern, nodes in self._cursor(query, within).matches(self._root)
        ]

    def _cursor(self, query: tree_sitter.Query, within: Span | None) -> tree_sitter.QueryCursor:
        cursor = tree_sitter.QueryCursor(query)
        if within:
            cursor.set_byte_range(self._source.byte(within.start), self._source.byte(within.end))
        return cursor


def _rewritten(data: bytes, language: Language) -> bytes:
    for pattern, replacement in language.rewrites:
        data = _substitute(data, pattern.encode(), replacement.encode())
    return data


def _substitute(data: bytes, pattern: bytes, replacement: bytes) -> bytes:
    return re.sub(pattern, lambda found: found.expand(replacement).ljust(len(found[0])), data)
