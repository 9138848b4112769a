"""The catch-up that the call in progress rests on."""

from contextvars import ContextVar
from dataclasses import dataclass, field


@dataclass(eq=False)
class Crossing:
    """One catch-up, kept for as long as a call rests on it."""

    silent: list[str]  # the editors that did not answer it
    overtaken: set[str] = field(default_factory=set)  # the paths that later ones found changed


own_crossing: ContextVar[Crossing | None] = ContextVar("crossing", default=None)


def is_overtaken(path: str) -> bool:
    """Whether another call has caught up with a change to a file since this one crossed the barrier."""
    crossing = own_crossing.get()
    return bool(crossing and path in crossing.overtaken)
