"""Searching text that ripgrep cannot take from the disk. It is piped to ripgrep, so that one dialect applies."""

import asyncio
from bisect import bisect_right
from collections import Counter
from collections.abc import AsyncIterator, Collection, Iterable, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

from deskmate.documents.disk import size_of
from deskmate.documents.document import Document
from deskmate.documents.loader import Loader
from deskmate.documents.store import SIZE_LIMIT
from deskmate.index.matches import LineMatch, MatchReader
from deskmate.index.ripgrep import Ripgrep, counts_in
from deskmate.masking.scanner import SCANNER

_BATCH = 1 << 18  # bytes; a larger file is piped by itself
_LINE_NUMBERS = ("--line-number", "--max-columns=1")


class _Piece(NamedTuple):
    path: str
    mark: str
    first_line: int
    data: bytes


class TextSearch:
    """One query over documents, of which only a batch is in memory at a time."""

    def __init__(self, rg: Ripgrep, loader: Loader, options: Sequence[str], at_hand: Mapping[str, Document]) -> None:
        self._rg, self._loader, self._options, self._at_hand = rg, loader, options, at_hand

    async def counts(self, paths: Collection[str]) -> Counter[str]:
        counts: Counter[str] = Counter()
        large = set(filter(self._is_large, paths))
        for path in large:
            async with self._loader.masked_copy(path, await self._rg.secret_offsets(path)) as copy:
                counts[path] = counts_in(await self._rg.over_files([*self._options, "--count"], [copy])).get(copy, 0)
        async for batch in self._batches(path for path in paths if path not in large):
            if len(batch) == 1:
                counts[batch[0].path] = int(await self._rg.over_text([*self._options, "--count"], batch[0].data) or 0)
            else:
                output = await self._rg.over_text([*self._options, *_LINE_NUMBERS], _joined(batch))
                counts += await asyncio.to_thread(_tally, batch, output)
        return counts

    async def read(self, paths: Iterable[str], reader: MatchReader) -> None:
        """Their matching lines, in order, until the reader is full."""
        for is_large, group in groupby(paths, self._is_large):
            if not reader.full:
                await (self._read_large if is_large else self._read_loaded)(group, reader)

    def _is_large(self, path: str) -> bool:
        return path not in self._at_hand and size_of(path) > SIZE_LIMIT

    async def _read_large(self, paths: Iterable[str], reader: MatchReader) -> None:
        for path in paths:
            done = len(reader.matches)
            async with self._loader.masked_copy(path, await self._rg.secret_offsets(path)) as copy:
                await self._rg.read_files(self._options, [copy], reader)
            reader.matches[done:] = [match._replace(path=path) for match in reader.matches[done:]]
            if reader.full:
                return

    async def _read_loaded(self, paths: Iterable[str], reader: MatchReader) -> None:
        async for batch in self._batches(paths):
            done = len(reader.matches)
            await self._rg.read_text(self._options, _joined(batch), reader)
            reader.matches[done:] = [_placed(batch, match) for match in reader.matches[done:]]
            if reader.full:
                return

    async def _batches(self, paths: Iterable[str]) -> AsyncIterator[list[_Piece]]:
        batch, size, lines = list[_Piece](), 0, 0
        for path in paths:
            document = self._at_hand.get(path) or await self._loader.load(path)
            if not document or not document.text:
                continue
            is_quick = len(document.text) <= _BATCH and SCANNER.is_loaded  # on a thread, masking waits for its rules
            data = _piped(document) if is_quick else await asyncio.to_thread(_piped, document)
            if batch and size + len(data) > _BATCH:
                yield batch
                batch, size, lines = [], 0, 0
            batch.append(_Piece(path, document.mark, lines, data))
            size, lines = size + len(data), lines + data.count(b"\n")
        if batch:
            yield batch


def _piped(document: Document) -> bytes:
    data = document.masked.text.encode(errors="replace").replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    return data if data.endswith(b"\n") else data + b"\n"


def _joined(batch: list[_Piece]) -> bytes:
    return b"".join(piece.data for piece in batch)


def _piece_at(batch: list[_Piece], line: int) -> _Piece:
    return batch[bisect_right(batch, line, key=lambda piece: piece.first_line) - 1]


def _tally(batch: list[_Piece], output: bytes) -> Counter[str]:
    return Counter(_piece_at(batch, int(row.partition(b":")[0]) - 1).path for row in output.split(b"\n")[:-1])


def _placed(batch: list[_Piece], match: LineMatch) -> LineMatch:
    piece = _piece_at(batch, match.line)
    return match._replace(path=piece.path, line=match.line - piece.first_line, mark=piece.mark)
