"""Asking the user about an edit through the agent's client."""

from typing import Any

import mcp_types as types
from mcp.server.context import ServerRequestContext
from mcp.shared.exceptions import MCPError

from deskmate.base.errors import Refused
from deskmate.review.approval import Elicit
from deskmate.review.proposals import UserVerdict
from deskmate.server.peer import Peer
from deskmate.wire import rpc

_KEY = "review"
_FORM: dict[str, Any] = {
    "type": "object",
    "properties": {"reason": {"type": "string", "title": "A note for the agent (optional)"}},
}


class Elicitation:
    """For one call. After the handshake era a server cannot ask: it returns the question, and is called again."""

    def __init__(self, context: ServerRequestContext[Peer], params: types.CallToolRequestParams) -> None:
        self._context, self._params = context, params
        self.question: types.InputRequiredResult | None = None  # to return in place of the call's result

    @property
    def way(self) -> Elicit | None:
        capabilities = self._context.session.client_capabilities
        offer = capabilities.elicitation if capabilities else None
        if offer is None or (offer.url is not None and offer.form is None):
            return None
        if self._context.protocol_version not in rpc.HANDSHAKES:
            return self._by_retry
        return self._by_request if self._context.session.can_send_request else None

    async def _by_request(self, question: str, name: str) -> UserVerdict:
        try:
            return _verdict(await self._context.session.elicit_form(question, _FORM, self._context.request_id))
        except (MCPError, ValueError) as error:
            raise Refused(f"The client failed to ask the user about this edit ({error}). Nothing was changed") from None

    async def _by_retry(self, question: str, name: str) -> UserVerdict:
        answer = (self._params.input_responses or {}).get(_KEY)
        if isinstance(answer, types.ElicitResult) and self._params.request_state == name:
            return _verdict(answer)
        request = types.ElicitRequest(params=types.ElicitRequestFormParams(message=question, requested_schema=_FORM))
        self.question = types.InputRequiredResult(input_requests={_KEY: request}, request_state=name)
        raise Refused("The user has yet to review this edit")


def _verdict(answer: types.ElicitResult) -> UserVerdict:
    if answer.action == "cancel":
        raise Refused("The user dismissed the question about this edit. Nothing was changed")
    return UserVerdict(answer.action == "accept", str((answer.content or {}).get("reason") or ""))
