"""The state of one question to the tracer. A value may be made from itself, so it is asked until nothing is added."""

from collections.abc import Awaitable, Callable, Hashable, Iterable
from typing import NamedTuple

from deskmate.analysis.ledger.values import UNKNOWN, UNTOLD, Values

_ROUNDS, _STEPS, _DEPTH = 5, 2000, 90


class Findings:
    """What the traces of one ledger have settled, and how many more declarations they may work out."""

    def __init__(self, budget: int) -> None:
        self.known: dict[Hashable, Values] = {}
        self.budget = budget


class ValueTrace:
    """It adds to the findings."""

    def __init__(self, findings: Findings) -> None:
        self._findings, self._known = findings, findings.known
        self._found: dict[Hashable, Values] = {}
        self._begun: set[Hashable] = set()  # in this round
        self._open: set[Hashable] = set()
        self._read_early: set[Hashable] = set()  # while they were open
        self._has_grown = False
        self.steps = 0

    @property
    def is_spent(self) -> bool:
        return self._findings.budget <= 0 or self.steps >= _STEPS

    async def settle(self, work_out: Callable[[], Awaitable[Values]]) -> Values:
        for _ in range(_ROUNDS):
            self._begun, self._read_early, self._has_grown, self.steps = set(), set(), False, 0
            values = await work_out()
            if not self._has_grown:
                self._known.update({key: self._found[key] for key in self._begun})
                return values
        return values | UNTOLD

    async def once(self, key: Hashable, work_out: Callable[[], Awaitable[Values]]) -> Values:
        if key in self._known:
            return self._known[key]
        before = self._found.setdefault(key, frozenset())
        if key in self._open:
            self._read_early.add(key)
        elif key not in self._begun:
            if self._findings.budget <= 0:
                return before | UNTOLD
            self._findings.budget -= 1
            self._begun.add(key)
            self._open.add(key)
            self._found[key] = before | await work_out()
            self._open.remove(key)
            self._has_grown |= key in self._read_early and self._found[key] != before
        return self._found[key]


class Way(NamedTuple):
    """A point in a trace. Until it `asks`, the language server is left alone. Unless it `is_thorough`, it gives up at
    the first value that it cannot tell."""

    trace: ValueTrace
    asks: bool
    is_thorough: bool
    depth: int = 0

    def asking(self) -> "Way":
        return self._replace(asks=True)

    def thorough(self) -> "Way":
        return self._replace(asks=True, is_thorough=True)

    async def once(self, key: Hashable, work_out: Callable[[], Awaitable[Values]]) -> Values:
        return await self.trace.once((key, self.asks, self.is_thorough), work_out)

    def onward(self) -> "Way | None":
        """None if the trace has gone far enough."""
        self.trace.steps += 1
        return self._replace(depth=self.depth + 1) if self.depth < _DEPTH and self.trace.steps < _STEPS else None

    def ends_with(self, values: Values) -> bool:
        return UNKNOWN in values and (not self.is_thorough or self.trace.is_spent)

    async def union(self, parts: Iterable[Awaitable[Values]]) -> Values:
        """Give a generator, since the rest may not be needed."""
        values = Values()
        for part in parts:
            values |= await part
            if self.ends_with(values):
                break
        return values
