"""The request in progress, as the policy and the audit log know it: what it may see, and what it has touched."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import Context, ContextVar, copy_context
from dataclasses import dataclass, field

from deskmate.base.author import NOBODY, Author


@dataclass
class RequestContext:
    """The rights of one request, and the paths that it has touched."""

    sees_editor: bool = True
    author: Author = NOBODY
    caller_root: str | None = None  # if it was handed on by the server of a root around ours
    prefix: str = ""  # then the path from that root to ours, with a separator at its end
    # Absolute paths, as ordered sets.
    read: dict[str, None] = field(default_factory=dict)
    written: dict[str, None] = field(default_factory=dict)
    denied: dict[str, None] = field(default_factory=dict)
    failure: Exception | None = None


_current: ContextVar[RequestContext | None] = ContextVar("request", default=None)


@contextmanager
def in_request(request: RequestContext) -> Iterator[None]:
    token = _current.set(request)
    try:
        yield
    finally:
        _current.reset(token)


def current_request() -> RequestContext | None:
    return _current.get()


def sees_editor() -> bool:
    """False during the request of a team token that was made without `--editor`."""
    request = _current.get()
    return request is None or request.sees_editor


def current_author() -> Author:
    """Who made the request in progress."""
    request = _current.get()
    return request.author if request else NOBODY


def caller_root() -> str | None:
    """The folder that the caller's relative paths start at, if that is not our root."""
    request = _current.get()
    return request.caller_root if request else None


def edit_id(number: int) -> str:
    """How an answer names an edit. Each root counts for itself, so a caller from outside is also told which it is."""
    request = _current.get()
    return f"{request.prefix if request else ''}e{number}"


def shared_context() -> Context:
    """For a task that works for every client, and so must not take on the limits of the one that caused it."""
    context = copy_context()
    context.run(_current.set, None)
    return context
