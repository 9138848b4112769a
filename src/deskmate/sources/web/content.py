"""From a downloaded body to what an agent can read. Imported on first use."""

import asyncio
import re
from dataclasses import replace
from functools import partial
from typing import BinaryIO

import msgspec
from w3lib.encoding import html_to_unicode

from deskmate.base.errors import TooLarge
from deskmate.base.worker import Workers
from deskmate.settings.redaction import Redactor
from deskmate.sources.formats.images import image_type
from deskmate.sources.formats.pdf import is_pdf, read_pages
from deskmate.sources.web.html import to_markdown
from deskmate.sources.web.messages import Download, Page
from deskmate.text.encoding import decode
from deskmate.text.wording import count, size

_SECONDS = 20
_PDF_CHARACTERS = 2_000_000
_LOOKS_LIKE_HTML = re.compile(rb"(?:\xef\xbb\xbf)?\s*<(?:!doctype html|html)", re.IGNORECASE)


async def page_of(reply: Download, body: BinaryIO, workers: Workers, redact: Redactor, *, raw: bool) -> Page:
    declared = reply.headers.get("content-type", "")
    kind = declared.partition(";")[0].strip().lower()
    headers = {redact(name): redact(value) for name, value in reply.headers.items() if name != "set-cookie"}
    page = Page(redact(reply.url), reply.status, redact(reply.reason), redact(kind), headers, "", cut=reply.cut)
    length = body.tell()
    body.seek(0)
    head = body.read(1024)
    if reply.cut and (is_pdf(head) or image_type(head)):
        raise TooLarge(f"{page.url} cannot be shown in part, and {reply.cut}")
    body.seek(0)
    if is_pdf(head):
        work = partial(read_pages, page.url, None, _PDF_CHARACTERS)
        texts, total = await workers.run(work, what="reading the PDF", seconds=_SECONDS, stdin=body)
        text = "\n\n".join(f"[page {number}]\n{text}" for number, text in enumerate(texts, 1))
        cut = f"only the first {count(len(texts), 'page')} fit" if len(texts) < total else ""
        return replace(page, text=await asyncio.to_thread(redact, text), note=count(total, "page"), cut=cut)
    if image := image_type(head):
        return replace(page, content_type=image, image=body.read(), note=size(length))
    html = kind in ("text/html", "application/xhtml+xml") or (not kind and bool(_LOOKS_LIKE_HTML.match(head)))
    text = await asyncio.to_thread(_text, body.read(), declared, redact, html=html or kind.endswith("xml"))
    if "\0" in text[:8192]:
        return replace(page, note=f"binary data, {size(length)}, not shown")
    if reply.cut and redact.longest:  # the cut may have fallen inside a credential
        text = text[: -3 * redact.longest]
    if html and not raw and text.strip() and not _is_json(text):
        text, note = await workers.run(
            partial(to_markdown, text, page.url), what="converting the page (raw=true skips that)", seconds=_SECONDS
        )
        return replace(page, text=await asyncio.to_thread(redact, text), note=note)
    return replace(page, text=text)


def _text(data: bytes, declared: str, redact: Redactor, *, html: bool) -> str:
    """Only markup names its own charset. In JSON or plain text, a `<meta>` is just text."""
    if html or "charset" in declared.lower():
        return redact(html_to_unicode(declared, data, auto_detect_fun=lambda data: decode(data).encoding)[1])
    return redact(decode(data).text)


def _is_json(text: str) -> bool:
    """Many small servers call everything `text/html`."""
    try:
        msgspec.json.decode(text, type=msgspec.Raw)
    except (msgspec.DecodeError, RecursionError):
        return False
    return True
