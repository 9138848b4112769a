"""`fetch`."""

from typing import Annotated

from msgspec import Meta

from deskmate.base.errors import BadInput
from deskmate.base.parts import Parts
from deskmate.sources.web.messages import LISTENING_SECONDS, Page, Request
from deskmate.text.wording import clip
from deskmate.tools.budget import TEXT_BUDGET, paged
from deskmate.tools.tool import Answer, Arguments, CallKind, Image, Offset, tool

_USEFUL_HEADERS = ("link", "retry-after", "www-authenticate", "location", "sec-websocket-protocol")


class FetchArguments(Arguments, frozen=True):
    """The arguments of `fetch`."""

    url: Annotated[str, Meta(max_length=16_000)]
    method: str = "GET"
    headers: dict[str, str] | None = None
    body: str = ""
    raw: Annotated[bool, Meta(description="HTML unconverted")] = False
    seconds: Annotated[float, Meta(ge=0.1, description="To listen to ws:// or an event stream. Default 5")] = (
        LISTENING_SECONDS
    )
    offset: Offset = 0


@tool("fetch", kind=CallKind.OUTSIDE, read_only=False, destructive=True, open_world=True)
async def fetch(arguments: FetchArguments, parts: Parts) -> Answer:
    """Fetch a URL: HTML as Markdown, JSON and text unchanged, PDF as text, images. Adds the credentials that the
    user set for a host (Jira, Confluence, APIs)."""
    from deskmate.sources.web.fetcher import Fetcher  # so that it costs nothing while it is off

    fetcher = parts.get(Fetcher)
    method, headers = arguments.method.upper(), arguments.headers or {}
    request = Request(arguments.url, method, headers, arguments.body, arguments.raw, arguments.seconds)
    page = fetcher.kept(request) if arguments.offset else await fetcher.fetch(request)
    if page is None:
        raise BadInput("no earlier reply to this request is kept; ask with the same arguments and no offset")
    head = _head(page, everything=request.method == "HEAD")
    budget = TEXT_BUDGET - len(head) - 2
    if len(page.text) > budget and not arguments.offset:
        fetcher.keep(request, page)
    return Answer(
        "\n\n".join(filter(None, (head, paged(page.text, arguments.offset, budget=budget)))),
        [Image(page.image, page.content_type)] if page.image else [],
        failed=page.status >= 400,
    )


def _head(page: Page, *, everything: bool) -> str:
    about = "; ".join(filter(None, (page.content_type, page.note)))
    lines = [f"{page.status} {clip(page.reason, 60)} {clip(page.url, 2000)}"]
    if about:
        lines[0] += f" ({clip(about, 300)})"
    lines += [f"cut short: {page.cut}"] if page.cut else []
    lines += (f"{name}: {value}" for name, value in page.headers.items() if everything or name in _USEFUL_HEADERS)
    return clip("\n".join(lines), 8000)
