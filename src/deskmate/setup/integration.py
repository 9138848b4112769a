"""What every set-up offers."""

import os
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from deskmate.base.errors import NotFound
from deskmate.base.processes import shipped_program
from deskmate.setup.plan import SetupPlan


class ExistingSetup(NamedTuple):
    """A set-up that is in place."""

    where: str
    groups: Sequence[str] = ()
    fault: str = ""  # what running it again would mend
    remedy: str = ""  # if running it again would not


class Limit(NamedTuple):
    """Something that keeps a set-up from doing all that it could."""

    level: Literal["note", "warn", "fail"]
    text: str
    remedy: str = ""  # if running it again would not help


class Integration(ABC):
    """Sets one client or editor up, and takes that back."""

    title: str
    programs: tuple[str, ...]  # one of these on PATH means that the user has it
    is_agent = False

    @abstractmethod
    def install(self, plan: SetupPlan, groups: list[str]) -> None: ...

    @abstractmethod
    def remove(self, plan: SetupPlan) -> None: ...

    @abstractmethod
    def by_hand(self, groups: list[str]) -> tuple[str, str]:
        """Where the lines go, and the lines."""

    @abstractmethod
    def found(self) -> ExistingSetup | None: ...

    def limits(self, root: str | None) -> Iterator[Limit]:
        """For a set-up that is in place, as it applies in this workspace."""
        return iter(())


def program() -> str:
    """This installation's `deskmate`, whole, since a program started from the desktop has another PATH."""
    path = shipped_program("deskmate")
    if not os.path.isabs(path):
        raise NotFound("this Python has no `deskmate` program; install the package with pip, pipx or uv")
    return path
