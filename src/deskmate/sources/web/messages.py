"""A request, and its reply at each stage."""

from collections.abc import Mapping
from dataclasses import dataclass, field

LISTENING_SECONDS = 5.0


@dataclass(frozen=True)
class Request:
    """What the caller asked for."""

    url: str
    method: str = "GET"
    headers: Mapping[str, str] = field(default_factory=dict)
    body: str = ""
    raw: bool = False  # HTML as it is
    seconds: float = LISTENING_SECONDS  # how long to listen to a stream

    @property
    def is_websocket(self) -> bool:
        return self.url.strip().lower().startswith(("ws:", "wss:"))


@dataclass(frozen=True)
class Recording:
    """What a stream sent while we listened."""

    text: str
    summary: str  # how much, and how it ended
    cut: str


@dataclass(frozen=True)
class Download:
    """A reply, before its body is converted."""

    url: str  # after redirects
    status: int
    reason: str
    headers: dict[str, str]
    cut: str = ""  # why the body is not whole
    recording: Recording | None = None  # in place of a body


@dataclass(frozen=True)
class Page:
    """A reply as an agent may see it, with credentials redacted."""

    url: str
    status: int
    reason: str
    content_type: str  # without parameters
    headers: dict[str, str]
    text: str  # JSON and plain text are unchanged
    image: bytes = b""
    cut: str = ""
    note: str = ""  # what was done to make the text
