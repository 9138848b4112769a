"""The checks, in order. Each runs whatever the earlier ones found."""

import shlex
from collections.abc import Generator, Iterator
from typing import Generic, TypeVar

from deskmate.base.errors import BadInput
from deskmate.bridge.attach import Selector
from deskmate.doctor import clients, languages, programs, settings
from deskmate.doctor.findings import Finding
from deskmate.doctor.server import ServerCheck
from deskmate.setup.files import shown
from deskmate.wire.discovery import root_of

T = TypeVar("T")


class _Kept(Generic[T]):
    """A check that also returns something, which is in `value` once its findings have been read."""

    value: T

    def __init__(self, check: Generator[Finding, None, T]) -> None:
        self._check = check

    def findings(self) -> Iterator[Finding]:
        self.value = yield from self._check


def examine(given_root: str | None) -> Iterator[tuple[str, Iterator[Finding]]]:
    """Each section's name and findings. A check runs as they are read, and they must be read before the next."""
    selector = Selector(given_root)
    flags = f" --root {shlex.quote(given_root)}" if given_root else ""
    try:
        root = next(map(root_of, selector.candidates()), None) or selector.root()
        yield "workspace", iter([Finding("ok", shown(root))])
    except BadInput as error:
        root = None
        yield "workspace", iter([Finding("warn", str(error), "cd PROJECT && deskmate doctor")])

    configured = _Kept(settings.check(root))
    yield "settings", configured.findings()
    with ServerCheck(selector, flags) as server:
        if root:
            yield "server", server.check(can_start=configured.value.sound)
            yield "languages", languages.check(server, flags)
            yield "changes", server.watching()
            yield "trust", languages.trust(root, flags)
    registered = _Kept(clients.agents(configured.value.user, root))
    yield "agents", registered.findings()
    attached = [editor["name"] for editor in server.status["editors"]] if server.status else None
    yield "editors", clients.editors(configured.value.user, attached)
    yield "git", programs.git(root, registered.value)
    yield "sandbox", programs.sandbox(root, configured.value.user, registered.value)
