"""Searching text that ripgrep cannot take from the disk. It is piped to ripgrep, so that one dialect applies."""

import asyncio
from bisect import bisect_right
from collections import Counter
from collections.abc import AsyncIterator, Iterable, Mapping, Sequence
from typing import NamedTuple

from deskmate.documents.document import Document
from deskmate.documents.loader import Loader
from deskmate.index.matches import LineMatch, MatchReader
from deskmate.index.ripgrep import Ripgrep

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

    async def counts(self, paths: Iterable[str]) -> Counter[str]:
        counts: Counter[str] = Counter()
        async for batch in self._batches(paths):
            if len(batch) == 1:
                counts[batch[0].path] = int(await self._rg.over_text([*self._options, "--count"], batch[0].data) or 0)
            else:
                output = await self._rg.over_text([*self._options, *_LINE_NUMBERS], _joined(batch))
                counts += await asyncio.to_thread(_tally, batch, output)
        return counts

    async def read(self, paths: Iterable[str], reader: MatchReader) -> None:
        """Their matching lines, in order, until the reader is full."""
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
            data = await asyncio.to_thread(_piped, document) if len(document.text) > _BATCH else _piped(document)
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
