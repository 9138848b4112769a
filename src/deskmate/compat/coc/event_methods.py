"""`coc/subscribe` and `coc/unsubscribe`."""

from collections.abc import Callable
from typing import Annotated, Any

import msgspec

from deskmate.base.tasks import Background
from deskmate.compat.coc.subscriptions import Subscriber, Subscriptions
from deskmate.wire import rpc


class _Events(msgspec.Struct, rename="camel"):
    """The params of `coc/subscribe`. `missed_ms` is deskmate's own: a bridge sends it when it has reconnected."""

    events: Annotated[list[Any], msgspec.Meta(max_length=1000)] = []
    missed_ms: Annotated[int, msgspec.Meta(ge=0, le=1 << 53)] = 0


class EventMethods:
    """Answers them for one connection. They take effect in the order in which they came."""

    def __init__(
        self,
        subscriptions: Subscriptions,
        subscriber: Subscriber,
        send: Callable[[rpc.Message], None],
        tasks: Background,
    ) -> None:
        self._subscriptions, self._subscriber, self._send, self._tasks = subscriptions, subscriber, send, tasks

    def answer(self, ident: rpc.Id | None, method: str, params: Any) -> None:
        try:
            asked = msgspec.convert(params or {}, _Events)
        except msgspec.ValidationError as error:
            self._send(rpc.error(ident, rpc.INVALID_PARAMS, f"Invalid params: {error}"))
            return
        names = list(dict.fromkeys(name for name in asked.events if isinstance(name, str) and name.startswith("coc/")))
        if method == "coc/unsubscribe":
            self._subscriptions.remove(self._subscriber, names)
            self._send(rpc.result(ident, {"unsubscribed": names}))
            return
        self._subscriptions.add(self._subscriber, names)

        async def confirm() -> None:
            await self._subscriptions.in_force(asked.missed_ms / 1000)
            self._send(rpc.result(ident, {"subscribed": names}))

        self._tasks.spawn(confirm())
