"""The file that holds one edit in the journal.

In format 2 it is a run of MessagePack values, each after its length in four bytes: a heading, the steps, and the
changes to buffers. So a heading can be read alone, and no copy of a large edit is made in memory. Format 1 was a
single value with no author or time, and is migrated as it is read.
"""

import os
import time
from collections.abc import Callable
from typing import Any, BinaryIO, TypeVar
from urllib.parse import quote, unquote

import msgspec
from msgspec.structs import replace

from deskmate.base.author import NOBODY, Author
from deskmate.documents.plan import MoveEntry, Plan, Put, Retype, Step
from deskmate.documents.spool import Spool

FORMAT = 2
_PATHS_SHOWN = 3
_FORMAT_1_START = b"\x83"  # a map of three entries. No length starts so.
_Change = TypeVar("_Change", bound=Step | Retype)


class Damaged(Exception):
    """A record is cut short, or in a format that this version does not know."""


class RecordHeading(msgspec.Struct, frozen=True):
    """Who made an edit, when, and to what."""

    version: int
    author: Author
    time: float
    paths: list[str]  # the first few
    path_count: int
    step_count: int
    buffer_count: int


class _Format1(msgspec.Struct):
    version: int
    steps: list[Step]
    buffers: list[Retype]


UNREADABLE = RecordHeading(FORMAT, NOBODY, 0, [], 0, 0, 0)
_HEADING = msgspec.msgpack.Decoder(RecordHeading)
_STEP: "msgspec.msgpack.Decoder[Step]" = msgspec.msgpack.Decoder(Step)
_RETYPE = msgspec.msgpack.Decoder(Retype)


def write_record(file: BinaryIO, plan: Plan, author: Author) -> None:
    heading = _heading_of(plan, author, time.time())
    _write(file, replace(heading, paths=list(map(_quoted, heading.paths))))
    for step in plan.steps:
        _write(file, _with_paths(step, _quoted))
    for change in plan.buffers:
        _write(file, _with_paths(change, _quoted))


def read_heading(file: BinaryIO) -> RecordHeading:
    """Raises `Damaged`."""
    if _is_format_1(file):
        return _heading_of(_read_format_1(file), NOBODY, os.fstat(file.fileno()).st_mtime)
    heading: RecordHeading = _read(file, _HEADING)
    if heading.version != FORMAT:
        raise Damaged
    return replace(heading, paths=list(map(_unquoted, heading.paths)))


def read_plan(file: BinaryIO, spool: Spool) -> Plan:
    """Raises `Damaged`."""
    if _is_format_1(file):
        return _read_format_1(file)
    heading = read_heading(file)
    steps = [_with_paths(_kept_in(spool, _read(file, _STEP)), _unquoted) for _ in range(heading.step_count)]
    return Plan(steps, [_with_paths(_read(file, _RETYPE), _unquoted) for _ in range(heading.buffer_count)])


def _kept_in(spool: Spool, step: Step) -> Step:
    if isinstance(step, MoveEntry):
        return step
    return Put(step.path, step.before and step.before.kept_in(spool), step.after and step.after.kept_in(spool))


def _heading_of(plan: Plan, author: Author, moment: float) -> RecordHeading:
    named = (step.path for step in plan.steps if isinstance(step, MoveEntry) or not step.is_folder)
    paths = list(dict.fromkeys([*named, *(change.path for change in plan.buffers)]))
    return RecordHeading(FORMAT, author, moment, paths[:_PATHS_SHOWN], len(paths), len(plan.steps), len(plan.buffers))


def _write(file: BinaryIO, value: object) -> None:
    data = msgspec.msgpack.encode(value, enc_hook=bytes)
    file.write(len(data).to_bytes(4))
    file.write(data)


def _read(file: BinaryIO, decoder: "msgspec.msgpack.Decoder[Any]") -> Any:
    size = int.from_bytes(file.read(4))
    if size > os.fstat(file.fileno()).st_size:
        raise Damaged
    try:
        return decoder.decode(file.read(size))
    except msgspec.DecodeError:
        raise Damaged from None


def _is_format_1(file: BinaryIO) -> bool:
    start = file.read(1)
    file.seek(0)
    return start == _FORMAT_1_START


def _read_format_1(file: BinaryIO) -> Plan:
    try:
        record = msgspec.msgpack.decode(file.read(), type=_Format1)
    except msgspec.DecodeError:
        raise Damaged from None
    if record.version != 1:
        raise Damaged
    steps = [_with_paths(step, _unquoted) for step in record.steps]
    return Plan(steps, [_with_paths(change, _unquoted) for change in record.buffers])


def _with_paths(change: _Change, convert: Callable[[str], str]) -> _Change:
    if isinstance(change, MoveEntry):
        return replace(change, source=convert(change.source), path=convert(change.path))
    return replace(change, path=convert(change.path))


def _quoted(path: str) -> str:
    """A file's name need not be Unicode."""
    return quote(path, errors="surrogateescape")


def _unquoted(path: str) -> str:
    return unquote(path, errors="surrogateescape")
