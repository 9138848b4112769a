"""What a request must pass before a workspace server hears of it: Host, Origin, token, rate and size."""

import time
from dataclasses import dataclass, field

from mcp.server.transport_security import TransportSecurityMiddleware, TransportSecuritySettings
from starlette.requests import Request

from deskmate.base.errors import Denied, SettingsError
from deskmate.gateway.rates import Rates
from deskmate.settings.model import GatewaySettings, Settings
from deskmate.settings.tokens import Token, Tokens
from deskmate.wire import rpc

HOW_TO_MAKE_A_TOKEN = "make one on the server with `deskmate token add NAME --root DIR`"
_LOOPBACK = ("localhost", "127.0.0.1", "[::1]")


class Refusal(Exception):
    """Its text goes to the client and into the audit log, so it quotes nothing from the request."""

    def __init__(self, status: int, reason: str, code: int = rpc.INVALID_REQUEST, **headers: str) -> None:
        super().__init__(reason)
        self.status, self.code = status, code
        self.headers = {name.replace("_", "-"): value for name, value in headers.items()}


@dataclass
class Caller:
    """What is known of a request so far."""

    address: str | None
    arrived: float = field(default_factory=time.monotonic)
    secret: str = field(default="", repr=False)
    token: Token | None = None
    method: str | None = None
    tool: str | None = None
    relayed: bool = False  # from then on, the workspace server writes the audit line
    unlogged: str | None = None  # the reason for a line that the gateway has yet to write


class RequestGuard:
    """Admits a request, or raises `Refusal`."""

    def __init__(self, tokens: Tokens, rates: Rates, bound_to: str | None) -> None:
        self._tokens, self._rates = tokens, rates
        self._own_names = [*_LOOPBACK, *([f"[{bound_to}]" if ":" in bound_to else bound_to] if bound_to else [])]
        self._guard: tuple[GatewaySettings, TransportSecurityMiddleware] | None = None

    async def check_host(self, request: Request, settings: GatewaySettings) -> None:
        if not self._guard or self._guard[0] is not settings:
            self._guard = settings, self._build_guard(settings)
        if response := await self._guard[1].validate_request(request):
            if response.status_code == 421:
                raise Refusal(421, "This Host is not served; the operator can add it to gateway.allowedHosts")
            raise Refusal(403, "This Origin is not allowed; the operator can add it to gateway.allowedOrigins")

    def identify(self, request: Request, caller: Caller) -> Token:
        scheme, _, secret = request.headers.get("authorization", "").partition(" ")
        caller.secret = secret.strip()
        try:
            if scheme.lower() != "bearer" or not caller.secret:
                raise Denied("send the header `Authorization: Bearer TOKEN`")
            caller.token = self._tokens.check(caller.secret)
        except Denied as error:
            reason = f"Unauthorized: {error}. For a token, {HOW_TO_MAKE_A_TOKEN}."
            raise Refusal(401, reason, rpc.UNAUTHORIZED, www_authenticate='Bearer realm="deskmate"') from None
        except SettingsError:
            reason = "The gateway cannot read its tokens; `deskmate token list` on the server says why"
            raise Refusal(503, reason, rpc.UNAVAILABLE) from None
        return caller.token

    async def admit(self, request: Request, caller: Caller, settings: Settings) -> bytes:
        """The body, which is not read until the rest has passed."""
        await self.check_host(request, settings.gateway)
        token, rate = self.identify(request, caller), settings.gateway.requests_per_minute
        if wait := await self._rates.wait_for(token, rate):
            reason = f"Over {rate} requests a minute (gateway.requestsPerMinute); try again in {wait} s"
            raise Refusal(429, reason, rpc.RATE_LIMITED, retry_after=str(wait))
        if request.method != "POST":
            raise Refusal(405, "The gateway keeps no sessions, so it takes only POST", allow="POST")
        limit, body = settings.mcp.frame_max_bytes, bytearray()
        async for chunk in request.stream():
            body += chunk
            if len(body) > limit:
                raise Refusal(413, f"The body is longer than mcp.frameMaxBytes ({limit} bytes). Send less at a time.")
        return bytes(body)

    def _build_guard(self, settings: GatewaySettings) -> TransportSecurityMiddleware:
        hosts = [form for name in (*self._own_names, *settings.allowed_hosts) for form in (name, f"{name}:*")]
        origins = [f"{scheme}://{host}" for scheme in ("http", "https") for host in hosts]
        return TransportSecurityMiddleware(
            TransportSecuritySettings(allowed_hosts=hosts, allowed_origins=[*origins, *settings.allowed_origins])
        )
