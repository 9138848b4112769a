"""The events that tell of a state: the active file, the workspace's folders, and the language servers."""

from typing import Any

from deskmate.compat.coc import topics
from deskmate.compat.coc.events.sink import EventSink
from deskmate.compat.coc.overview import Overview, service_of
from deskmate.documents.overlays import Overlays
from deskmate.editor_link.roster import Editors
from deskmate.lsp.pool import Pool
from deskmate.lsp.server import LanguageServer
from deskmate.text.uris import uri_of


class StateEvents:
    """Compares each state with the last that subscribers heard."""

    def __init__(self, sink: EventSink, overview: Overview, editors: Editors, overlays: Overlays, pool: Pool) -> None:
        self._sink, self._overview, self._editors = sink, overview, editors
        self._overlays, self._pool = overlays, pool
        self._last: dict[str, Any] = {}  # by topic
        self._states = {server.spec.id: server.state for server in pool.servers}
        editors.moved.connect(self._look_at_editors)  # a state that lasts for less than a round counts too
        editors.folders_changed.connect(self._look_at_editors)
        pool.state_changed.connect(self._look_at_server)

    def look(self) -> None:
        self._last.setdefault(topics.LISTING, self._overlays.open_paths())
        self._look_at_editors()
        for server in self._pool.servers:
            self._look_at_server(server)

    def forget(self) -> None:
        self._last.clear()

    def _look_at_editors(self) -> None:
        if not self._last:  # nobody is subscribed
            return
        if self._replace(topics.LISTING, self._overlays.open_paths()) is not None:
            self._sink.publish(topics.LISTING)

        active = {}
        if focus := self._editors.focus():
            path = focus.buffer.path
            active = {"uri": uri_of(path), "bufnr": self._overview.bufnr(path), "languageId": focus.buffer.language}
        if self._replace(topics.EDITOR_CHANGED, active) is not None and active:
            self._sink.publish(topics.EDITOR_CHANGED, active)

        folders = self._overview.folders()
        if (before := self._replace(topics.FOLDERS_CHANGED, folders)) is not None:
            added, removed = [f for f in folders if f not in before], [f for f in before if f not in folders]
            self._sink.publish(topics.FOLDERS_CHANGED, {"added": added, "removed": removed})
            self._sink.publish(topics.WORKSPACE)

    def _look_at_server(self, server: LanguageServer) -> None:
        if self._states.get(server.spec.id, "stopped") != server.state:
            self._states[server.spec.id] = server.state
            self._sink.publish(topics.SERVICE_CHANGED, dict(service_of(server)))
            self._sink.publish(topics.SERVICES)

    def _replace(self, topic: str, now: object) -> Any:
        """The state before, if there was one and it differs."""
        before, self._last[topic] = self._last.get(topic, now), now
        return None if before == now else before
