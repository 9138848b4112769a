"""Patterns in ast-grep's notation: code in which `$A` stands for one node and `$$$A` for any number."""

import re
import textwrap
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import combinations, islice, product
from pathlib import Path

from msgspec import Struct, convert

from deskmate.base.errors import TooLarge
from deskmate.syntax.nodes import Node
from deskmate.syntax.parsed import Parsed
from deskmate.syntax.table import LanguageEntry, language_for
from deskmate.text.positions import Span

METAVARIABLE = re.compile(r"\$\$\$([A-Z_][A-Z0-9_]*)?|\$([A-Z_][A-Z0-9_]*)(?![a-z])")
DEPTH_LIMIT = 60
_SPELLING_LIMIT = 32
_SEQUENCES = ("statement_list", "statements", "block", "body_statement")
_TERMINATORS = (";", "\n")


class PatternHabits(Struct, frozen=True, forbid_unknown_fields=True):
    """A language's entry in `patterns.toml`."""

    # The code to put a pattern in, at `@`, so that it parses. It has each reading of the first group that gives any.
    contexts: tuple[tuple[str, ...], ...] = (("@",),)
    spellings: tuple[str, ...] = ("@",)  # what to write for a metavariable, around a plain name
    not_meant: tuple[str, ...] = ()  # kinds of node that are passed over for a later context's
    is_loose: bool = False  # much that was meant for another language parses in this one
    groups: bool = True  # parentheses around an expression keep its meaning
    # Where the grammar lets a kind of node go without the parentheses that the language wants: the kinds of its
    # parent, or of the sign after it.
    parenthesized_in: dict[str, tuple[str, ...]] = {}
    not_first: tuple[str, ...] = ()  # kinds of expression that need them at the start of a statement or a body
    unmixed: tuple[tuple[str, str], ...] = ()  # pairs of operators that need them wherever they meet
    continuing: tuple[str, ...] = ()  # a line that starts so goes on with the statement before, unless `;` ends that
    empty_body: str = ""  # takes the place of a deleted statement that was a body without braces
    ends_at_line_break: bool = False  # an expression does, outside brackets, though the grammar reads on
    nests_quotes: bool = True  # code inside a string may use that string's quotes
    chain_links: tuple[str, ...] = ()  # kinds of node that a `?.` before them skips, unless parentheses end its chain
    bare_arguments: dict[str, str] = {}  # a kind of list, and the kind of lone item that takes its brackets
    optional_parts: tuple[str, ...] = ("type_arguments", "type_parameters")  # kinds that a pattern may leave out
    quotes: tuple[str, ...] = ()  # kinds of token that open or close a string, and mean the same with `'` and `"`
    wider_tokens: dict[str, str] = {}  # a token, and another that does the same and more


@dataclass(frozen=True, slots=True)
class PatternNode:
    """A metavariable, a token, or a node with children."""

    kind: str
    span: Span  # in the pattern
    text: str = ""  # of a token
    children: tuple["PatternNode", ...] = ()
    variable: str | None = None  # empty for one that captures nothing
    is_run: bool = False

    def leaves(self) -> Iterator["PatternNode"]:
        if not self.children:
            yield self
        for child in self.children:
            yield from child.leaves()


@cache
def _all_habits() -> dict[str, PatternHabits]:
    entries = tomllib.loads(Path(__file__).with_name("patterns.toml").read_text("utf-8"))
    return convert(entries, dict[str, PatternHabits])


def habits_of(language: LanguageEntry) -> PatternHabits:
    habits = _all_habits()
    return habits.get(language.id) or habits.get(language.family) or PatternHabits()


def tidied(code: str) -> str:
    """A pattern or a template, as it may have been pasted."""
    return textwrap.dedent(code.replace("\r\n", "\n")).strip()


def variable_of(found: re.Match[str]) -> str:
    """The name in a match of `METAVARIABLE`. Empty for `$$$`, and for a name that starts with `_`."""
    name = found[1] or found[2] or ""
    return "" if name.startswith("_") else name


def read_pattern(text: str, language_id: str) -> list[PatternNode]:
    """Its readings, each as one node. None if it does not parse so."""
    habits, variables = habits_of(language_for(language_id)), list(METAVARIABLE.finditer(text))
    spellings = list(islice(_spellings(habits.spellings, len(variables)), _SPELLING_LIMIT))
    for is_exact, group in product((True, False), habits.contexts):
        codes = (_Reading(text, variables, spelt, context) for context in group for spelt in spellings)
        readings = (code.parse(language_id, is_exact=is_exact) for code in codes)
        if found := [each for each in readings if each and each.kind not in habits.not_meant]:
            return list(dict.fromkeys(found))
    return []


def _spellings(choices: tuple[str, ...], number: int) -> Iterator[list[str]]:
    """One for each metavariable, with as few unusual ones as can be."""
    yield [choices[0] for _ in range(number)]
    for size, other in product(dict.fromkeys([1, number, *range(2, number)]), choices[1:]):
        for chosen in combinations(range(number), size) if size else ():
            yield [other if at in chosen else choices[0] for at in range(number)]


def parts_of(node: Node) -> list[Node]:
    """The children that a match compares. Commas, comments and line ends are layout."""
    return [
        child
        for child in node.all_children
        if (kind := child.kind) not in (",", "\n", "line_continuation") and not kind.endswith("comment")
        if child.start < child.end
    ]


def is_token(node: Node, parts: list[Node]) -> bool:
    """Whether it is compared as text, as a string's content is, of which only the escapes may have nodes."""
    return not parts or any(part.kind == "escape_sequence" for part in parts)


class _Reading:
    """The pattern in one context, with a name in the place of each metavariable."""

    def __init__(self, text: str, variables: list[re.Match[str]], spellings: list[str], context: str) -> None:
        self._text, self._variables = text, variables
        self._code, _, suffix = context.partition("@")
        self._origins = [0 for _ in self._code]  # for each character of the code, its offset in the pattern
        self._start, done = len(self._code), 0
        self._holes: dict[Span, re.Match[str]] = {}
        for number, found in enumerate(variables):
            self._copy(done, found.start())
            name = spellings[number].replace("@", f"zq{number}qz")
            self._holes[Span(len(self._code), len(self._code) + len(name))] = found
            self._code += name
            self._origins += [found.start() for _ in name]
            done = found.end()
        self._copy(done, len(text))
        self._end = len(self._code)
        self._code += suffix
        self._origins += [len(text) for _ in range(len(suffix) + 1)]

    def _copy(self, start: int, end: int) -> None:
        self._code += self._text[start:end]
        self._origins += range(start, end)

    def parse(self, language_id: str, *, is_exact: bool) -> PatternNode | None:
        source = Parsed(self._code, language_id)
        if not source.tree or any(is_exact or not self._is_harmless(source, error.span) for error in source.errors):
            return None
        node = source.tree.node_at(Span(self._start, self._end))
        ends_here = self._code[self._end : node.code_end].strip() in ("", ";")
        if node.start != self._start or not ends_here or node.is_error or node.is_comment:
            return None
        while len(parts := parts_of(node)) == 1 and parts[0].is_named and parts[0].start == node.start:
            node = parts[0]
        if len(parts) > 1 and (not node.parent or (node.kind in _SEQUENCES and parts[0].is_named)):
            return None
        return self._convert(node, 0)

    def _is_harmless(self, source: Parsed, error: Span) -> bool:
        """A metavariable may stand where no name can, and a statement needs no end."""
        if error.start < error.end:
            return error in self._holes
        holder = source.node_at(Span(max(0, error.start - 1), error.start))
        around = (holder, *holder.ancestors()) if holder else ()
        missing = [part.kind for node in around for part in node.all_children if part.is_missing]
        is_after_hole = any(hole.end == error.start for hole in self._holes)
        return (is_after_hole or error.start >= self._end) and set(missing) <= {*_TERMINATORS}

    def _convert(self, node: Node, depth: int) -> PatternNode:
        if depth > DEPTH_LIMIT:
            raise TooLarge(f"a pattern or a template nests at most {DEPTH_LIMIT} levels deep")
        end = min(node.code_end, self._end)
        span = Span(self._origins[node.start], self._origins[end])
        if found := self._holes.get(Span(node.start, end)):
            return PatternNode("", span, variable=variable_of(found), is_run=found[2] is None)
        parts = [part for part in parts_of(node) if part.start < self._end]
        if is_token(node, parts):
            span = Span(span.start, self._origins[min(node.end, self._end)])
            return PatternNode(node.kind, span, self._text[span.start : span.end])
        return PatternNode(node.kind, span, children=tuple(self._convert(part, depth + 1) for part in parts))
