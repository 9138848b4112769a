"""Discovery files: how a front end finds the running servers."""

import contextlib
import json
import os
from typing import NotRequired, TypedDict, cast

from deskmate.system.files import patiently
from deskmate.system.paths import resolved
from deskmate.system.processes import is_alive
from deskmate.wire.home import run_folder
from deskmate.wire.roots import repository_of, within


class ServerInfo(TypedDict):
    """A server's name and version."""

    name: str
    version: str


class Record(TypedDict):
    """The contents of a discovery file."""

    version: int
    pid: int
    transport: str
    socketPath: NotRequired[str]
    host: NotRequired[str]
    port: NotRequired[int]
    token: str
    protocolVersion: str
    serverInfo: ServerInfo
    cwd: str
    workspaceRoot: str
    startedAt: int


def record_path(pid: int) -> str:
    return os.path.join(run_folder(), f"coc-{pid}.json")


def socket_path(pid: int) -> str:
    return os.path.join(run_folder(), f"coc-{pid}.sock")


def publish(record: Record) -> None:
    path = record_path(record["pid"])
    with open(os.open(path + ".new", os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "w") as file:
        json.dump(record, file)
    patiently(os.replace, path + ".new", path)


def withdraw(pid: int) -> None:
    for path in (record_path(pid), socket_path(pid)):
        with contextlib.suppress(OSError):
            os.unlink(path)


def running() -> list[Record]:
    """The live servers, oldest first. The files of dead ones are removed on the way."""
    try:
        names = os.listdir(run_folder())
    except OSError:
        return []
    records = []
    for name in names:
        number = name.removeprefix("coc-").removesuffix(".json")
        if not number.isdecimal() or name != f"coc-{number}.json":
            continue
        if not is_alive(int(number)):
            withdraw(int(number))
        elif record := _read(int(number)):
            records.append(record)
    return sorted(records, key=lambda record: record.get("startedAt", 0))


def root_of(record: Record) -> str:
    return resolved(record.get("workspaceRoot") or record.get("cwd", ""))


def covering(folder: str) -> list[Record]:
    """The servers whose workspace holds `folder`, closest first, never across a `.git` boundary."""
    folder = resolved(folder)
    repository = repository_of(folder)
    found = [r for r in running() if within(folder, root_of(r)) and (not repository or within(root_of(r), repository))]
    return sorted(found, key=lambda record: -len(root_of(record)))


def _read(pid: int) -> Record | None:
    try:
        with open(record_path(pid), "rb") as file:
            record = json.load(file)
    except (OSError, ValueError):
        return None
    return cast(Record, record) if isinstance(record, dict) and record.get("pid") == pid else None
