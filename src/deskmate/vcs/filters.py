"""Which files git stores through a filter, and so in another form than the disk has."""

from collections.abc import Sequence

from deskmate.vcs.names import fields, null_separated
from deskmate.vcs.repository import Repository

LFS = "lfs"


async def filters_of(repository: Repository, paths: Sequence[str]) -> dict[str, str]:
    """The driver of each path that has one which some config defines."""
    drivers = repository.layout.drivers
    if not drivers or not paths:
        return {}
    records = fields(await repository.read("check-attr", "-z", "--stdin", "filter", stdin=null_separated(paths)))
    return {path: driver for path, driver in zip(records[::3], records[2::3], strict=True) if driver in drivers}


async def skipped_filters(repository: Repository, paths: Sequence[str]) -> dict[str, str]:
    """Those that reading does not run, since the repository's own config names their program."""
    skipped = repository.layout.filters
    found = await filters_of(repository, paths) if skipped else {}
    return {path: driver for path, driver in found.items() if driver in skipped}


def not_run(driver: str) -> str:
    return f"not shown: its filter {driver} was not run"
