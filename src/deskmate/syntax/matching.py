"""Finding a pattern in a syntax tree."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from deskmate.base.errors import TooLarge
from deskmate.syntax.nodes import Node
from deskmate.syntax.parsed import Parsed
from deskmate.syntax.patterns import PatternNode, habits_of, is_token, parts_of
from deskmate.text.positions import Span

STEP_LIMIT = 200_000


class Capture(NamedTuple):
    """What a metavariable stands for."""

    span: Span
    nodes: tuple[Node, ...]
    is_run: bool


@dataclass
class StructureMatch:
    """`leaves` has the span in the source of each token and metavariable, by its offset in the pattern."""

    node: Node
    pattern: PatternNode
    span: Span
    captures: dict[str, Capture] = field(default_factory=dict)
    leaves: dict[int, Span] = field(default_factory=dict)
    is_partial: bool = False  # the node has more than the pattern says, such as `async` or an `else`


def tokens_of(pattern: PatternNode) -> list[str]:
    """The text that each match has, the longest first."""
    texts = {leaf.text.strip("'\"") for leaf in pattern.leaves() if "\n" not in leaf.text}
    return sorted(filter(str.strip, texts), key=lambda text: (-len(text), text))


def find_matches(source: Parsed, readings: Sequence[PatternNode], hidden: Sequence[Span] = ()) -> list[StructureMatch]:
    """In order, an outer one first. Text in `hidden` is equal to nothing."""
    found: dict[Span, StructureMatch] = {}
    for pattern in readings:
        for node in _candidates(source, pattern):
            if match := _Matcher(source, hidden).match(pattern, node):
                found.setdefault(match.span, match)
    return [found[span] for span in sorted(found, key=lambda span: (span.start, -span.end))]


def _candidates(source: Parsed, pattern: PatternNode) -> Iterator[Node]:
    """The nodes of the pattern's kind around its rarest token."""
    text, tokens = source.text, tokens_of(pattern)
    if not all(token in text for token in tokens) or not (tree := source.tree):
        return
    if not tokens:
        yield from tree.root.descendants(pattern.kind)
        return
    rarest, seen, at = min(tokens, key=text.count), set[Node](), -1
    while (at := text.find(rarest, at + 1)) >= 0:
        for node in tree.path_to(Span(at, at + len(rarest))):
            if node.kind == pattern.kind and node not in seen:
                seen.add(node)
                yield node


class _Matcher:
    """For one node. What a failed attempt wrote into `leaves` is overwritten by the one that succeeds."""

    def __init__(self, source: Parsed, hidden: Sequence[Span]) -> None:
        self._hidden, self._habits = hidden, habits_of(source.language)
        self._leaves: dict[int, Span] = {}
        self._steps, self._has_more = 0, False

    def match(self, pattern: PatternNode, node: Node) -> StructureMatch | None:
        if not pattern.children:
            is_same = next(self._node(pattern, node, {}), None) is not None
            return StructureMatch(node, pattern, node.span, {}, self._leaves) if is_same else None
        parts = self._compared(pattern, parts_of(node))
        for first, last in self._extents(pattern, parts):
            for captures in self._sequence(pattern.children, parts[first:last], node.start, {}):
                span = Span(parts[first].start, parts[last - 1].code_end)
                is_partial = last - first < len(parts) or self._has_more
                return StructureMatch(node, pattern, span, captures, self._leaves, is_partial)
        return None

    def _extents(self, pattern: PatternNode, parts: list[Node]) -> Iterator[tuple[int, int]]:
        """All of the node, and then all but its opening keywords and its last clauses."""
        if parts:
            yield 0, len(parts)
        size = len(pattern.children)
        if size > 1 and len(parts) > size:
            first = 0
            while first < len(parts) - size and not parts[first].is_named and parts[first].text.isalpha():
                if parts[first].text == pattern.children[0].text:
                    break
                first += 1
            yield first, first + size

    def _node(self, pattern: PatternNode, node: Node, captures: dict[str, Capture]) -> Iterator[dict[str, Capture]]:
        if pattern.variable is not None:
            if node.is_named:
                yield from self._capture(pattern, Capture(Span(node.start, node.code_end), (node,), False), captures)
        elif not pattern.children:
            if self._is_same_token(pattern, node) and not self._is_hidden(node.span):
                self._leaves[pattern.span.start] = node.span
                yield captures
        elif pattern.kind != node.kind:
            if self._habits.bare_arguments.get(pattern.kind) == node.kind and len(pattern.children) == 3:
                yield from self._lone_item(pattern, node, captures)
        elif node.kind == "modifiers" and all(each.text for each in pattern.children):
            wanted, parts = {each.text for each in pattern.children}, parts_of(node)
            self._has_more |= len(parts) > len(wanted)
            yield from self._sequence(pattern.children, [p for p in parts if p.text in wanted], node.start, captures)
        elif not is_token(node, parts := parts_of(node)) or any(leaf.variable for leaf in pattern.children):
            yield from self._sequence(pattern.children, self._compared(pattern, parts), node.start, captures)

    def _is_same_token(self, pattern: PatternNode, node: Node) -> bool:
        if pattern.kind in self._habits.quotes and node.kind in self._habits.quotes:
            string = node.parent.text if node.parent and node.text != pattern.text else ""
            self._has_more |= pattern.text[-1] in string  # the pattern's quotes could not hold it
            return node.text.replace("'", '"') == pattern.text.replace("'", '"')
        if pattern.text in self._habits.wider_tokens and node.text == self._habits.wider_tokens[pattern.text]:
            self._has_more = True
            return True
        return pattern.kind == node.kind and node.text == pattern.text

    def _compared(self, pattern: PatternNode, parts: list[Node]) -> list[Node]:
        """Without the optional parts that the pattern leaves out, such as a statement's `;`."""
        if parts and parts[-1].kind == ";" and pattern.children[-1].kind != ";":
            parts = parts[:-1]
        if len(parts) <= len(pattern.children):
            return parts
        unsaid = set(self._habits.optional_parts).difference(each.kind for each in pattern.children)
        return [part for part in parts if part.kind not in unsaid]

    def _lone_item(
        self, pattern: PatternNode, node: Node, captures: dict[str, Capture]
    ) -> Iterator[dict[str, Capture]]:
        """`f($A)` in `f(x for x in y)`."""
        opening, item, closing = pattern.children
        if item.variable is not None:
            self._leaves[opening.span.start] = Span(node.start, node.start + 1)
            self._leaves[closing.span.start] = Span(node.end - 1, node.end)
            yield from self._capture(item, Capture(Span(node.start + 1, node.end - 1), (node,), False), captures)

    def _sequence(
        self, patterns: Sequence[PatternNode], nodes: Sequence[Node], offset: int, captures: dict[str, Capture]
    ) -> Iterator[dict[str, Capture]]:
        """Each way to match. `offset` is where the last thing that matched ends."""
        self._steps += 1
        if self._steps > STEP_LIMIT:
            raise TooLarge("the pattern can match in too many ways; use fewer `$$$` in one list")
        if not patterns:
            if not nodes:
                yield captures
            return
        first, rest = patterns[0], patterns[1:]
        fixed = sum(not each.is_run for each in rest)
        if not first.is_run:
            if len(nodes) > fixed and (fixed < len(rest) or len(nodes) == fixed + 1):
                for more in self._node(first, nodes[0], captures):
                    yield from self._sequence(rest, nodes[1:], nodes[0].end, more)
            return
        most = len(nodes) - fixed
        for size in range(max(0, most) if fixed == len(rest) else 0, most + 1):
            span = Span(nodes[0].start, nodes[size - 1].code_end) if size else Span(offset, offset)
            for more in self._capture(first, Capture(span, tuple(nodes[:size]), True), captures):
                yield from self._sequence(rest, nodes[size:], span.end, more)

    def _capture(
        self, pattern: PatternNode, new: Capture, captures: dict[str, Capture]
    ) -> Iterator[dict[str, Capture]]:
        self._leaves[pattern.span.start] = new.span
        if not pattern.variable:
            yield captures
        elif not (known := captures.get(pattern.variable)):
            yield {**captures, pattern.variable: new}
        elif not self._is_hidden(known.span) and not self._is_hidden(new.span) and _texts(known) == _texts(new):
            yield captures

    def _is_hidden(self, span: Span) -> bool:
        return any(start < span.end and span.start < end for start, end in self._hidden)


def _texts(capture: Capture) -> list[str]:
    texts, pending = [], list(capture.nodes)
    while pending:
        node = pending.pop()
        if is_token(node, parts := parts_of(node)):
            texts.append(node.text)
        else:
            pending += parts
    return texts
