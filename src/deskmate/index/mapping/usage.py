"""How many files use each file and each symbol. It goes by names and paths, so it is an estimate."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from deskmate.index.mapping.summaries import ANYWHERE, BESIDE, FileSummary
from deskmate.index.ranking.terms import module_parts
from deskmate.languages.purposes import Purpose
from deskmate.syntax.table import language_by_name, language_for

_AMBIGUOUS = 3  # a use that fits more files than this counts for none
_MANY = 50


class MappedFile(NamedTuple):
    """Its symbols are in the order of their use."""

    name: str
    summary: FileSummary
    users: float
    symbols: list[str]


class _Declarers:
    """The files that declare each name."""

    def __init__(self, summaries: Mapping[str, FileSummary]) -> None:
        self._summaries = summaries
        self._files: defaultdict[tuple[str, str, str], list[str]] = defaultdict(list)
        self._by_module: defaultdict[tuple[str, str, str], list[str]] = defaultdict(list)
        for name, summary in summaries.items():
            family, parts = _family(name), (summary.package,) if summary.package else module_parts(name)
            for symbol in {_last_name(symbol) for symbol in summary.symbols}:
                self._by_module[family, parts[-1], symbol].append(name)
                # A package may pass on what its modules declare.
                for part in {ANYWHERE, os.path.dirname(name) + "/", *parts}:
                    self._files[family, part, symbol].append(name)

    def meant_by(self, user: str, family: str, use: tuple[str, str]) -> list[str]:
        """The module of that very name if there is one; and of several, the one beside the user, or else the source."""
        beside = os.path.dirname(user) + "/"
        key = family, beside if use[0] == BESIDE else use[0], use[1]
        files = self._by_module.get(key) or self._files.get(key) or []
        if len(files) > 1:
            near = [name for name in files if name.startswith(beside)] if len(files) < _MANY else []
            files = near or [name for name in files[:_MANY] if self._summaries[name].purpose is Purpose.SOURCE]
        return files if len(files) <= _AMBIGUOUS else []


def by_use(summaries: Mapping[str, FileSummary], shown: Iterable[str]) -> list[MappedFile]:
    """The source first, the most used first; then docs, tests and the like."""
    declarers = _Declarers(summaries)
    of_files: defaultdict[str, float] = defaultdict(float)
    of_symbols = Counter[tuple[str, str]]()
    for user, summary in summaries.items():
        family, shares = _family(user), dict[str, float]()
        for use in summary.uses:
            files = declarers.meant_by(user, family, use)
            for name in files:
                shares[name] = max(shares.get(name, 0), 1 / len(files))
                of_symbols[name, use[1]] += name != user
        for name, share in shares.items():
            of_files[name] += share if name != user else 0

    def mapped(name: str) -> MappedFile:
        symbols = sorted(summaries[name].symbols, key=lambda symbol: -of_symbols[name, _last_name(symbol)])
        return MappedFile(name, summaries[name], of_files[name], symbols)

    def order(file: MappedFile) -> tuple[bool, bool, float, int, str]:
        purpose = file.summary.purpose
        return purpose is not Purpose.SOURCE, purpose is not Purpose.PROSE, -file.users, -file.summary.lines, file.name

    return sorted(map(mapped, shown), key=order)


def _family(name: str) -> str:
    return language_for(language_by_name(name)).family


def _last_name(symbol: str) -> str:
    return symbol.rpartition(".")[2]
