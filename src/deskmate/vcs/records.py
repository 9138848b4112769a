"""The `--raw` and `--numstat` output of git's diff commands."""

from collections.abc import Iterator
from dataclasses import dataclass

from deskmate.vcs.names import fields

SUBMODULE = "160000"
RAW = ("--raw", "-z", "--no-abbrev")


@dataclass(slots=True)
class DiffRecord:
    """One changed file, as git reports it."""

    code: str  # A, M, D, R, C, T, or U for a conflict
    old_path: str
    path: str
    old_mode: str
    mode: str
    old_blob: str
    blob: str  # zeros for a file of the working tree
    commit: str = ""  # when git was given a list of them
    counted: bool = False
    lines: tuple[int, int] | None = None  # added and removed; None if git takes it for binary

    @property
    def on_disk(self) -> bool:
        """Whether its new side is a file of the working tree."""
        return self.code != "D" and not self.blob.strip("0")


def parse(output: bytes) -> list[DiffRecord]:
    records: list[DiffRecord] = []
    latest: dict[str, DiffRecord] = {}
    commit, items = "", iter(fields(output))
    for item in items:
        if item.startswith(":"):
            old_mode, mode, old_blob, blob, score = item[1:].split(" ")
            old_path = next(items)
            path = next(items) if score[0] in "RC" else old_path
            latest[path] = DiffRecord(score[0], old_path, path, old_mode, mode, old_blob, blob, commit)
            records.append(latest[path])
        elif "\t" in item:
            _count(item, items, latest)
        else:
            commit = item
    return records


def _count(item: str, items: Iterator[str], records: dict[str, DiffRecord]) -> None:
    added, removed, path = item.split("\t", 2)
    if not path:
        _, path = next(items), next(items)
    records[path].counted = True
    records[path].lines = None if added == "-" else (int(added), int(removed))
