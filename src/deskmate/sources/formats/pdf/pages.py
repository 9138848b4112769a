"""A PDF, by page. Imported only by the process that parses."""

from collections.abc import Iterator
from typing import Any, BinaryIO

import pypdfium2
import pypdfium2.raw as pdfium

from deskmate.base.errors import Denied, NotText
from deskmate.sources.formats.parts import DocumentHeading, DocumentPage, Picture
from deskmate.sources.formats.pdf.annotations import FormField, annotations
from deskmate.sources.formats.pdf.layout import Word, laid_out
from deskmate.sources.formats.pdf.words import PageWords, across, turned
from deskmate.text.wording import count, some

_CHARACTER_LIMIT = 300_000  # on a page; a poster in small print has a tenth
_PICTURE_SIDE = 1568
_LITTLE_TEXT = 200  # such as a stamp or a page number on a scan
_GARBLED = 0.3  # the share of unmapped characters from which a page is better looked at


class Pdf:
    """An open PDF."""

    def __init__(self, file: BinaryIO, name: str) -> None:
        try:
            self._pdf = pypdfium2.PdfDocument(file)
        except pypdfium2.PdfiumError as error:
            if error.err_code in (pdfium.FPDF_ERR_PASSWORD, pdfium.FPDF_ERR_SECURITY):
                advice = "ask for a copy without one (`qpdf --decrypt` makes it)"
                raise Denied(f"{name} is protected by a password or a certificate; {advice}") from None
            raise NotText(f"{name} is a damaged or incomplete PDF, or has no pages") from None
        self._pdf.init_forms()
        self.total = len(self._pdf)

    def notes(self) -> list[str]:
        """What the file holds beside its pages."""
        notes = []
        if self._pdf.get_formtype() == pdfium.FORMTYPE_XFA_FULL:
            notes.append("this is an XFA form, whose fields and values are not read; have it printed to a PDF")
        if names := [self._pdf.get_attachment(at).get_name() for at in range(self._pdf.count_attachments())]:
            notes.append(f"attached and not read: {some(names, 5)}; `pdfdetach -saveall` takes them out")
        return notes

    def headings(self) -> Iterator[DocumentHeading]:
        for bookmark in self._pdf.get_toc():
            place = bookmark.get_dest()
            if place and (index := place.get_index()) is not None:
                yield DocumentHeading(index, bookmark.level + 1, " ".join(bookmark.get_title().split()))

    def page(self, index: int) -> DocumentPage:
        try:
            page = self._pdf[index]
            text_page = page.get_textpage()
        except pypdfium2.PdfiumError:
            return DocumentPage("", "this page is damaged", is_unread=True)
        try:
            if (length := text_page.count_chars()) > _CHARACTER_LIMIT:
                doubt = f"this page has {length} characters, over the limit of {_CHARACTER_LIMIT}; try `pdftotext`"
                return DocumentPage("", doubt, is_unread=True)
            words = PageWords(text_page, page.get_bbox())
            fields, comments = annotations(self._pdf, page, text_page)
            lines = _lines(words.by_angle, fields, page.get_rotation())
            text = "\n".join([*lines, *[""][: bool(lines and comments)], *comments])
            return _with_doubts(text, words, page)
        finally:
            page.close()

    def picture(self, index: int) -> Picture:
        from deskmate.sources.formats.pictures import encoded

        page = self._pdf[index]
        return encoded(page.render(scale=_PICTURE_SIDE / max(page.get_size())).to_pil())


def _lines(by_angle: dict[int, list[Word]], fields: list[FormField], rotation: int) -> list[str]:
    """Most of a page's text runs one way. What runs another, such as a note in the margin, follows it."""
    angles = sorted(by_angle, key=lambda angle: -len(by_angle[angle])) or [rotation]
    main = by_angle.get(angles[0], [])
    groups = [main + [_placed(field, main, angles[0]) for field in fields], *(by_angle[angle] for angle in angles[1:])]
    return [line for words in groups for line in ("", *laid_out(words))][1:]


def _placed(field: FormField, words: list[Word], angle: int) -> Word:
    """On the line of the nearest text beside it, which is most likely its label."""
    left, right = across(field.box, angle)
    top, bottom = sorted((turned(*field.box[:2], angle)[1], turned(*field.box[2:], angle)[1]))
    beside = (word for word in words if top < word.baseline < bottom + 0.3 * word.size)
    label = min(beside, key=lambda word: max(left - word.right, word.left - right), default=None)
    return Word(field.text, left, right, label.baseline if label else bottom, label.size if label else 10, True)


def _with_doubts(text: str, words: PageWords, page: Any) -> DocumentPage:
    if words.unmapped:
        doubt = f"{words.unmapped} of {count(words.characters, 'character')} here may be wrong"
        is_garbled = words.unmapped > _GARBLED * words.characters
        return DocumentPage(text, f"{doubt}: their font has no mapping to Unicode", is_picture=is_garbled)
    if words.characters >= _LITTLE_TEXT:
        return DocumentPage(text)
    width, height = page.get_size()
    bounds = [image.get_bounds() for image in page.get_objects([pdfium.FPDF_PAGEOBJ_IMAGE], max_depth=1)]
    is_scan = sum((right - left) * (top - bottom) for left, bottom, right, top in bounds) > width * height / 2
    if words.characters:
        return DocumentPage(text, "most of this page is an image, whose text is not read" if is_scan else "", is_scan)
    if any(page.get_objects([pdfium.FPDF_PAGEOBJ_IMAGE])):
        return DocumentPage(text, "no text on this page: a scanned or other image; there is no OCR", is_picture=True)
    if pdfium.FPDFPage_CountObjects(page) and any(page.get_objects([pdfium.FPDF_PAGEOBJ_PATH])):
        return DocumentPage(text, "no text on this page, only drawings, perhaps of letters", is_picture=True)
    return DocumentPage(text, "" if text else "no text on this page: it is blank")
