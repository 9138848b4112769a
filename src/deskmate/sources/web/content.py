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
from deskmate.sources.formats.kinds import is_image, may_be_document
from deskmate.sources.formats.notebook import cell_views, notebook_text
from deskmate.sources.formats.reading import read_whole
from deskmate.sources.web.html import to_markdown
from deskmate.sources.web.messages import Download, Page
from deskmate.text.encoding import decode
from deskmate.text.wording import size

_SECONDS = 20
_DOCUMENT_CHARACTERS = 2_000_000
_LOOKS_LIKE_HTML = re.compile(rb"(?:\xef\xbb\xbf)?\s*<(?:!doctype html|html)", re.IGNORECASE)


async def page_of(reply: Download, body: BinaryIO, workers: Workers, redact: Redactor, *, raw: bool) -> Page:
    declared = reply.headers.get("content-type", "")
    kind = declared.partition(";")[0].strip().lower()
    headers = {redact(name): redact(value) for name, value in reply.headers.items() if name != "set-cookie"}
    page = Page(redact(reply.url), reply.status, redact(reply.reason), redact(kind), headers, "", cut=reply.cut)
    length = body.tell()
    body.seek(0)
    head = body.read(1024)
    body.seek(0)
    if may_be_document(head) or is_image(head):
        if reply.cut:
            raise TooLarge(f"{page.url} cannot be shown in part, and {reply.cut}")
        return await _document(page, body, workers, redact)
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
    if _is_notebook(text) and not raw and (cells := await asyncio.to_thread(cell_views, text)):
        shown = await asyncio.to_thread(lambda: redact(notebook_text(cells)))
        return replace(page, text=shown, note="a notebook, with its outputs in brief; raw=true gives its JSON")
    return replace(page, text=text)


async def _document(page: Page, body: BinaryIO, workers: Workers, redact: Redactor) -> Page:
    body.flush()  # the worker shares the file's position, which a buffered seek does not move
    work = partial(read_whole, "the reply", _DOCUMENT_CHARACTERS)
    text, picture, note, cut = await workers.run(work, what="reading the reply", seconds=_SECONDS, stdin=body)
    if picture:
        return replace(page, content_type=picture.media_type, image=picture.data, note=note)
    return replace(page, text=await asyncio.to_thread(redact, text), note=redact(note), cut=cut)


def _is_notebook(text: str) -> bool:
    return text.startswith("{") and '"nbformat"' in text and '"cells"' in text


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
