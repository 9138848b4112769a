"""A text with all that the parser says about it."""

import asyncio
import threading
import weakref
from collections import deque
from collections.abc import Iterable, Sequence

from deskmate.syntax.declarations import Declaration
from deskmate.syntax.errors import ParseError, find_errors
from deskmate.syntax.grammars import has_query
from deskmate.syntax.nodes import Node
from deskmate.syntax.parsing import SIZE_LIMIT, TOO_DEEP, TOO_LARGE, Match, SyntaxTree, is_too_deep
from deskmate.syntax.recovery import recovered_declarations
from deskmate.syntax.regions import PROSE, Region, region_at, region_without_grammar
from deskmate.syntax.table import language_for
from deskmate.text.positions import Span

_INLINE_CHARACTERS = 50_000
_FEW = 8
KEPT_CHARACTERS = 400_000  # a tree takes about 30 times the memory of its text


class Parsed:
    """Each answer is worked out when first asked for. Without a grammar there are no nodes, declarations or errors."""

    # Not with `cached_property`: in Python 3.11 it has one lock for all instances, so that a thread at work on a
    # large file would stop the event loop.

    def __init__(self, text: str, language_id: str, *, is_cached: bool = False, parts: Sequence[Span] = ()) -> None:
        """One that `is_cached` may live long among thousands, so it gives up its tree once many others have one.
        Given `parts`, only these lines are parsed."""
        self._parts = parts
        self.text, self.language, self._is_cached = text, language_for(language_id), is_cached
        # The limit that it is past, once parsing has been tried. It then counts as having no grammar.
        self.refusal = ""
        self._tree: SyntaxTree | None = None
        self._released: weakref.ref[SyntaxTree] | None = None  # nodes of two parses would not be equal
        self._declarations: list[Declaration] | None = None
        self._errors: list[ParseError] | None = None

    @property
    def tree(self) -> SyntaxTree | None:
        tree = self._tree
        if not tree:
            tree = self._tree = self._parse()
            if tree and self._is_cached:
                _LATEST_TREES.add(self)
        return tree

    def release_tree(self) -> None:
        if tree := self._tree:
            self._released, self._tree = weakref.ref(tree), None

    @property
    def root(self) -> Node | None:
        return self.tree.root if self.tree else None

    @property
    def declarations(self) -> list[Declaration]:
        """Those at the top, each with its children."""
        if self._declarations is None:
            self._declarations = recovered_declarations(self.tree) if self.tree else []
        return self._declarations

    @declarations.setter
    def declarations(self, stored: list[Declaration]) -> None:
        """From an earlier parse of the same text. Those that were given out already stay."""
        if self._declarations is None:
            self._declarations = stored

    @property
    def has_tree(self) -> bool:
        """Whether it is at hand without parsing."""
        return self._is_prepared(declarations=False)

    @property
    def has_declarations(self) -> bool:
        """Whether they are at hand without parsing."""
        return self._is_prepared(declarations=True)

    @property
    def memory(self) -> int:
        """Roughly the bytes that its tree and its declarations take, as far as it has them."""
        per_character = (30 if self._tree else 0) + (2 if self._declarations else 0)
        return per_character * len(self.text)

    @property
    def errors(self) -> list[ParseError]:
        if self._errors is None:
            self._errors = find_errors(self.tree) if self.tree else []
        return self._errors

    @property
    def package(self) -> tuple[str, ...]:
        """The package that the text says it is in, in a language that has such a clause."""
        if not has_query(self.language.queries, "package") or not (tree := self.tree):
            return ()
        clauses = tree.captures("package").get("package", [])
        return tuple(part.text for clause in clauses[:1] for part in tree.name_parts(clause))

    def node_at(self, where: int | Span) -> Node | None:
        """The smallest node that covers a character or a span."""
        span = Span(where, where + 1) if isinstance(where, int) else where
        return self.tree.node_at(span) if self.tree else None

    def captures(self, query: str, within: Span | None = None) -> dict[str, list[Node]]:
        """What the language's `QUERY.scm` captures, each list in order."""
        return self.tree.captures(query, within) if self.tree else {}

    def matches(self, query: str, within: Span | None = None) -> list[Match]:
        return self.tree.matches(query, within) if self.tree else []

    def region_at(self, offset: int) -> Region:
        if self.tree:
            return region_at(self.tree, offset)
        return region_without_grammar(self.text, self.language.line_comment, offset)

    def prose_at(self, offset: int) -> Span | None:
        """The comment or string that a character is in."""
        region = self.region_at(offset)
        return region.span if region.kind in PROSE else None

    def enclosing(self, offset: int) -> Declaration | None:
        """The innermost declaration around a character."""
        found, candidates = None, self.declarations
        while inner := next((each for each in candidates if each.span.holds(offset)), None):
            found, candidates = inner, inner.children
        return found

    def last_names(self, query: str, capture: str, within: Span | None = None) -> list[Node]:
        """The last identifier of each name that a query captures: `Base` for `shop.Base[int]`."""
        tree = self.tree
        if not tree:
            return []
        return [part for node in tree.captures(query, within).get(capture, ()) for part in tree.name_parts(node)[-1:]]

    def _is_prepared(self, declarations: bool) -> bool:
        return not self.language.grammar or (self._declarations if declarations else self._tree) is not None

    def _prepare(self, declarations: bool, keep_tree: bool) -> None:
        tree = self._tree or self._parse()
        if keep_tree:
            self._tree = tree
        if declarations:
            self._declarations = recovered_declarations(tree) if tree else []

    def _parse(self) -> SyntaxTree | None:
        if not self.language.grammar or self.refusal:
            return None
        if self._released and (tree := self._released()):
            return tree
        if len(self.text) > SIZE_LIMIT:
            self.refusal = TOO_LARGE
        elif is_too_deep(self.text, self.language):
            self.refusal = TOO_DEEP
        return None if self.refusal else SyntaxTree(self.text, self.language, self._parts)


class _LatestTrees:
    """Bounds the trees that a loop over many documents leaves behind. Those that are prepared are still to be used."""

    def __init__(self) -> None:
        self._holders: deque[tuple[weakref.ref[Parsed], int]] = deque()
        self._characters = 0
        self._lock = threading.Lock()

    def add(self, parsed: Parsed) -> None:
        with self._lock:
            self._holders.append((weakref.ref(parsed), len(parsed.text)))
            self._characters += len(parsed.text)
            while self._characters > KEPT_CHARACTERS and len(self._holders) > _FEW:
                reference, length = self._holders.popleft()
                self._characters -= length
                if oldest := reference():
                    oldest.release_tree()


_LATEST_TREES = _LatestTrees()


async def prepare(texts: Iterable[Parsed], *, declarations: bool = False) -> None:
    """Parse ahead, and off the event loop unless there is little to do."""
    pending = [parsed for parsed in texts if not parsed._is_prepared(declarations)]
    keep_trees = not declarations or len(pending) <= _FEW

    def work() -> None:
        for parsed in pending:
            parsed._prepare(declarations, keep_trees)

    if sum(len(parsed.text) for parsed in pending) > _INLINE_CHARACTERS:
        await asyncio.to_thread(work)
    else:
        work()
