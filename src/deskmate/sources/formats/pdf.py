"""The text of a PDF, by page."""

import re
import sys
from typing import NamedTuple

from deskmate.base.errors import BadInput, Denied, NotText
from deskmate.text.budget import Budget
from deskmate.text.positions import with_line_ends
from deskmate.text.wording import count

_NO_TEXT = "(no text on this page; it may be blank, or a scanned image)"
_PAGE_LIMIT = 1_000_000


class Pages(NamedTuple):
    """The text of some pages, and how many there are in all."""

    texts: list[str]
    total: int


def is_pdf(head: bytes) -> bool:
    """A script that serves one often prints a blank line or a byte order mark first."""
    return bool(re.match(rb"[\s\xef\xbb\xbf]*%PDF-", head))


def read_pages(name: str, wanted: range | None, room: int) -> Pages:
    """Of the PDF on stdin, as many whole pages as fit in `room` characters, and at least one."""
    import pypdfium2

    try:
        pdf = pypdfium2.PdfDocument(sys.stdin.buffer)
    except pypdfium2.PdfiumError as error:
        if "password" in str(error).lower():
            raise Denied(f"{name} is protected by a password") from None
        raise NotText(f"{name} is not a PDF, or is damaged") from None
    total = len(pdf)
    wanted = wanted or range(total)
    if wanted.start >= total:
        raise BadInput(f"{name} has {count(total, 'page')}, so there is no page {wanted.start + 1}")
    texts: list[str] = []
    budget = Budget(room)
    for number in range(wanted.start, min(wanted.stop, total)):
        page = pdf[number]
        text = page.get_textpage().get_text_bounded()
        page.close()
        # PDFium puts a mark where a word was hyphenated at the end of a line.
        text = with_line_ends(text, "\n").replace("\x02", "-\n").replace("\ufffe", "-\n").strip() or _NO_TEXT
        if len(text) > _PAGE_LIMIT:
            text = f"{text[:_PAGE_LIMIT]}\n(cut short: the page has {len(text)} characters)"
        if not budget.admits(len(text) + len(name) + 20):
            break
        texts.append(text)
    return Pages(texts, total)
