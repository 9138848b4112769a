"""One file of JSON lines, which every workspace server and gateway worker appends to."""

import contextlib
import logging
import os
from datetime import UTC, datetime
from typing import Literal

import msgspec
from filelock import FileLock, Timeout

from deskmate.settings.model import Audit
from deskmate.wire import home

log = logging.getLogger(__name__)
_VERSION = 1
_NAME = "audit.jsonl"
Outcome = Literal["ok", "error", "refused", "cancelled"]


class AuditRecord(msgspec.Struct, kw_only=True, omit_defaults=True):
    """No field takes a call's arguments, its answer or an error's message: those may hold content or secrets."""

    who: str | None
    via: Literal["gateway", "local"]
    address: str | None = None
    client: str | None = None
    pid: int | None = None
    root: str | None = None
    method: str
    tool: str | None = None
    op: str | None = None
    paths: list[str]
    more_paths: int = 0
    denied: list[str] = []
    outcome: Outcome
    reason: str | None = None
    duration_ms: float


class AuditLog:
    """A line is one write in append mode, so lines never mix. Rotation only renames, so it loses none."""

    def __init__(self) -> None:
        self._path = os.path.join(home.home(), "audit", _NAME)

    def write(self, entry: AuditRecord, limits: Audit) -> None:
        stamp = {"v": _VERSION, "time": datetime.now(UTC).isoformat(timespec="milliseconds")}
        line = msgspec.json.encode(stamp | msgspec.to_builtins(entry)) + b"\n"
        try:
            try:
                size = self._append(line)
            except FileNotFoundError:
                home.private_folder("audit")
                size = self._append(line)
            if size >= limits.max_bytes:
                self._rotate(limits)
        except OSError as error:
            log.error("cannot write the audit log: %s", error)

    def _append(self, line: bytes) -> int:
        descriptor = os.open(self._path, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600)
        try:
            os.write(descriptor, line)
            return os.fstat(descriptor).st_size
        finally:
            os.close(descriptor)

    def _rotate(self, limits: Audit) -> None:
        folder = os.path.dirname(self._path)
        lock = FileLock(os.path.join(folder, "lock"), blocking=False)
        with contextlib.suppress(Timeout, FileNotFoundError), lock:  # either way, another process is ahead of us
            if os.stat(self._path).st_size < limits.max_bytes:
                return
            endings = (name.rpartition(".")[2] for name in os.listdir(folder) if name.startswith(f"{_NAME}."))
            for number in sorted((int(ending) for ending in endings if ending.isdecimal()), reverse=True):
                if number < limits.keep:
                    os.replace(f"{self._path}.{number}", f"{self._path}.{number + 1}")
                else:
                    os.unlink(f"{self._path}.{number}")
            os.replace(self._path, f"{self._path}.1")


def clip(value: object, limit: int = 100) -> str:
    """Something that a client chose, made fit for a line."""
    return str(value)[:limit].encode(errors="replace").decode()
