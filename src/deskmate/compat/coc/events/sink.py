"""Where the parts of the feed learn what is wanted, and put what they find."""

from deskmate.base.signal import Signal
from deskmate.wire import rpc


class EventSink:
    """Publishes an event if anyone wants its topic."""

    def __init__(self) -> None:
        self.wanted: set[str] = set()
        self.published: Signal[[str, rpc.Message]] = Signal()

    def wants(self, *topics: str) -> bool:
        return not self.wanted.isdisjoint(topics)

    def publish(self, topic: str, params: rpc.Message | None = None) -> None:
        if topic in self.wanted:
            self.published.emit(topic, params or {})
