"""Who wants to hear of what: coc's events, and MCP's own subscriptions in both of its eras."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from mcp.shared.subscriptions import (
    PromptsListChanged,
    ResourcesListChanged,
    ResourceUpdated,
    ServerEvent,
    ToolsListChanged,
)

from deskmate.base.errors import BadInput
from deskmate.base.parts import Parts
from deskmate.compat.coc import topics
from deskmate.settings.access import Client
from deskmate.settings.paths import PathPolicy
from deskmate.settings.source import Config
from deskmate.tools.catalogue import Catalogue
from deskmate.wire import rpc

if TYPE_CHECKING:
    from deskmate.compat.coc.events.feed import Feed

RESOURCE_LIMIT = 1000


@dataclass(eq=False)
class Subscriber:
    """A connection, or one `subscriptions/listen` stream. Neither callback may wait."""

    client: Client
    deliver: Callable[[ServerEvent], None]
    notify: Callable[[rpc.Message], None] = lambda message: None
    tools: list[str] = field(default_factory=list)  # as it last knew them
    events: set[str] = field(default_factory=set)
    resources: dict[str, str] = field(default_factory=dict)  # a URI as the client spelt it, and its topic

    @property
    def topics(self) -> set[str]:
        return {*self.events, *self.resources.values()}


class Subscriptions:
    """The subscribers. It starts the feed when the first one wants something."""

    def __init__(self, parts: Parts, config: Config, catalogue: Catalogue, policy: PathPolicy) -> None:
        self._parts, self._config, self._catalogue, self._policy = parts, config, catalogue, policy
        self._subscribers: dict[object, Subscriber] = {}
        self._feed: Feed | None = None
        config.changed.connect(self._settings_changed)

    @contextmanager
    def joined(self, key: object, subscriber: Subscriber) -> Iterator[None]:
        subscriber.tools = self._tool_names(subscriber)
        self._subscribers[key] = subscriber
        try:
            yield
        finally:
            del self._subscribers[key]
            self._tell_feed()

    def of(self, key: object) -> Subscriber | None:
        return self._subscribers.get(key)

    def may_hear(self, client: Client) -> bool:
        """Events tell of the editor and its unsaved text."""
        return client.may_browse(self._config.current) and client.sees_editor

    def add(self, subscriber: Subscriber, events: Iterable[str] = (), resources: dict[str, str] | None = None) -> None:
        if len(subscriber.resources | (resources or {})) > RESOURCE_LIMIT:
            raise BadInput(f"a client can subscribe to at most {RESOURCE_LIMIT} resources")
        subscriber.events.update(name for name in events if name in topics.EVENTS)
        subscriber.resources |= resources or {}
        if subscriber.topics and not self._feed:
            self._start_feed()
        self._tell_feed()

    async def in_force(self, missed: float = 0) -> None:
        """After this, no change goes untold. `missed` is for how many seconds the subscriber was cut off."""
        if self._feed:
            await self._feed.caught_up(missed)

    def remove(self, subscriber: Subscriber, events: Iterable[str] = (), resource: str = "") -> None:
        subscriber.events.difference_update(events)
        subscriber.resources.pop(resource, None)
        self._tell_feed()

    def _start_feed(self) -> None:
        from deskmate.compat.coc.events.feed import Feed
        from deskmate.compat.coc.events.sink import EventSink

        self._parts.get(EventSink).published.connect(self._publish)
        self._feed = self._parts.get(Feed)

    def _audience(self) -> list[Subscriber]:
        return [s for s in self._subscribers.values() if (s.events or s.resources) and self.may_hear(s.client)]

    def _tell_feed(self) -> None:
        if self._feed:
            self._feed.want({topic for subscriber in self._audience() for topic in subscriber.topics})

    def _publish(self, topic: str, params: rpc.Message) -> None:
        subject = topic if os.path.isabs(topic) else params.get("uri")
        if subject and not self._policy.can_read(subject):
            return
        for subscriber in self._audience():
            if topic in subscriber.events:
                subscriber.notify(rpc.notification(topic, params))
            for uri in (uri for uri, wanted in subscriber.resources.items() if wanted == topic):
                subscriber.deliver(ResourcesListChanged() if topic == topics.LISTING else ResourceUpdated(uri))

    def _tool_names(self, subscriber: Subscriber) -> list[str]:
        return [tool.name for tool in self._catalogue.listed(subscriber.client)]

    def _settings_changed(self) -> None:
        self._tell_feed()
        for subscriber in list(self._subscribers.values()):
            before, subscriber.tools = subscriber.tools, self._tool_names(subscriber)
            if before != subscriber.tools:
                subscriber.deliver(ToolsListChanged())
                subscriber.deliver(PromptsListChanged())  # a prompt is offered only with the tools that it uses
