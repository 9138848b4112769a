"""The words of a PDF's page, each with its place. Imported only by the process that parses."""

import ctypes
import math
import re
import sys
import unicodedata
from array import array
from collections.abc import Iterator
from itertools import pairwise
from typing import Any, NamedTuple

import pypdfium2.raw as pdfium

from deskmate.sources.formats.pdf.layout import Word

_WORD = re.compile(r"[^\s\x02\ufffe]+[\x02\ufffe]?")  # PDFium's marks for a hyphen at the end of a line
_NOT_A_LETTER = re.compile("[\0\x01\x03-\x1f\x7f-\x9f\ud800-\udfff\ufffd\uffff]")
_PRIVATE_USE = re.compile("[\ue000-\uf8ff]")
_ACCENTS = dict(
    zip("´`ˆ˜¨ˇ˘˚¯˙˝¸", "\u0301\u0300\u0302\u0303\u0308\u030c\u0306\u030a\u0304\u0307\u030b\u0327", strict=True)
)
_SPELT_OUT = str.maketrans(
    {"\x02": "-", "\ufffe": "-", "ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl", "\uf0b7": "•", "\uf0a7": "•"}
)
_USUAL_WIDTH = 0.45  # of a character, in ems; a word that is no wider hides no gap
_CUT = 0.6  # ems; letters that are spaced for emphasis are closer
_OVERPRINT = 0.1  # ems; under half the width of an l

Box = tuple[float, float, float, float]  # left, bottom, right, top


class _Setting(NamedTuple):
    """What the characters of one text object share."""

    angle: int  # in degrees
    size: float
    baseline: float


def across(box: Box, angle: int) -> tuple[float, float]:
    """Where a box starts and ends, along text that runs at this angle."""
    if not angle:
        return box[0], box[2]
    ends = [turned(x, y, angle)[0] for x in (box[0], box[2]) for y in (box[1], box[3])]
    return min(ends), max(ends)


def turned(x: float, y: float, angle: int) -> tuple[float, float]:
    """A point of the page, as along and down text that runs at this angle."""
    cosine, sine = math.cos(math.radians(angle)), math.sin(math.radians(angle))
    return x * cosine + y * sine, x * sine - y * cosine


class PageWords:
    """Asks PDFium about the ends of most words only, since a call for each character takes ten times as long."""

    def __init__(self, text_page: Any, bounds: Box) -> None:
        self._page, self._bounds = text_page.raw, bounds
        self._rect = pdfium.FS_RECTF()
        self._settings: dict[bytes, _Setting] = {}
        self._drawn: dict[tuple[str, int], list[tuple[float, float]]] = {}  # by text and whole point along the line
        self.by_angle: dict[int, list[Word]] = {}
        self.characters = 0
        self.unmapped = 0  # characters whose font does not say which they are
        text, done = self._text(text_page), 0
        for found in _WORD.finditer(text):
            after_space = found.start() > done and self._is_typed(found.start() - 1, text)
            for start, end, owner in self._pieces(*found.span()):
                self._add(text[start:end], start, owner, after_space)
                after_space = False
            done = found.end()

    def _text(self, text_page: Any) -> str:
        """One character for each of PDFium's indexes."""
        total = text_page.count_chars()
        units = array("H", bytes(2 * total + 2))
        pointer = ctypes.cast(units.buffer_info()[0], ctypes.POINTER(ctypes.c_ushort))
        if total and pdfium.FPDFText_GetText(self._page, 0, total, pointer) == total + 1:
            return "".join(map(chr, units[:total]))
        return "".join(chr(min(pdfium.FPDFText_GetUnicode(self._page, at), sys.maxunicode)) for at in range(total))

    def _is_typed(self, index: int, text: str) -> bool:
        """PDFium also makes up line ends, even before a raised or lowered character."""
        return text[index] not in "\r\n"

    def _owner(self, index: int) -> bytes:
        return bytes(pdfium.FPDFText_GetTextObject(self._page, index))

    def _pieces(self, start: int, end: int) -> Iterator[tuple[int, int, bytes]]:
        owner = self._owner(start)
        if end - start > 1 and self._owner(end - 1) != owner:
            for index in range(start + 1, end):
                if (other := self._owner(index)) != owner:
                    yield start, index, owner
                    start, owner = index, other
        yield start, end, owner

    def _box(self, index: int) -> Box:
        rect = self._rect
        pdfium.FPDFText_GetLooseCharBox(self._page, index, rect)
        return rect.left, rect.bottom, rect.right, rect.top

    def _setting(self, index: int) -> _Setting:
        matrix, x, y = pdfium.FS_MATRIX(), ctypes.c_double(), ctypes.c_double()
        pdfium.FPDFText_GetMatrix(self._page, index, matrix)
        pdfium.FPDFText_GetCharOrigin(self._page, index, x, y)
        size = pdfium.FPDFText_GetFontSize(self._page, index)
        angle = round(math.degrees(math.atan2(size * matrix.b, size * matrix.a)) / 5) * 5 % 360
        size = abs(size) * math.hypot(matrix.c, matrix.d)
        left, bottom, right, top = self._box(index)
        height = right - left if angle % 180 == 90 else top - bottom
        if not height / 4 < size < height * 4:  # a Type 3 font has a scale of its own
            size = max(size, height) if size < 2 else size
        return _Setting(angle, max(size, 0.1), turned(x.value, y.value, angle)[1])

    def _cuts(self, text: str, start: int, width: float, setting: _Setting) -> list[int]:
        """Some writers set neighbouring cells as one string with wide character spacing, where PDFium sees no gap."""
        if len(text) < 2 or width < (_USUAL_WIDTH * len(text) + _CUT) * setting.size:
            return []
        spans = [across(self._box(start + at), setting.angle) for at in range(len(text))]
        gaps = (max(other[0] - one[1], one[0] - other[1]) for one, other in pairwise(spans))
        return [at for at, gap in enumerate(gaps, 1) if gap > _CUT * setting.size]

    def _is_overprint(self, text: str, left: float, setting: _Setting) -> bool:
        """Bold type and outlines are often made by drawing a word again, all but in the same place."""
        reach, point = _OVERPRINT * setting.size, round(left)
        near = (place for step in (-1, 0, 1) for place in self._drawn.get((text, point + step), ()))
        if any(abs(x - left) < reach and abs(y - setting.baseline) < reach for x, y in near):
            return True
        self._drawn.setdefault((text, point), []).append((left, setting.baseline))
        return False

    def _with_accents(self, text: str, start: int, angle: int) -> str:
        """TeX draws an accent as a character of its own, before or after the letter that it stands over."""
        signs = list(text)
        for at in (at for at, sign in enumerate(text) if sign in _ACCENTS):
            middle = sum(across(self._box(start + at), angle)) / 2
            for other in (other for other in (at + 1, at - 1) if 0 <= other < len(text)):
                left, right = across(self._box(start + other), angle)
                if left < middle < right and signs[other].isalpha() and text[other] not in _ACCENTS:
                    letter = signs[other].replace("ı", "i") + _ACCENTS[text[at]]
                    signs[at], signs[other] = "", unicodedata.normalize("NFC", letter)
                    break
        return "".join(signs)

    def _add(self, text: str, start: int, owner: bytes, after_space: bool) -> None:
        first = self._box(start)
        last = self._box(start + len(text) - 1) if len(text) > 1 else first
        box = min(first[0], last[0]), min(first[1], last[1]), max(first[2], last[2]), max(first[3], last[3])
        if not (setting := self._settings.get(owner)):
            setting = self._settings[owner] = self._setting(start)
        left, right = across(box, setting.angle)
        if cuts := self._cuts(text, start, right - left, setting):
            for begin, end in pairwise([0, *cuts, len(text)]):
                self._add(text[begin:end], start + begin, owner, after_space and not begin)
            return
        page = self._bounds
        if box[2] < page[0] or box[0] > page[2] or box[3] < page[1] or box[1] > page[3]:
            return
        if self._is_overprint(text, left, setting):
            return
        self.characters += len(text)
        is_unmapped = pdfium.FPDFText_HasUnicodeMapError(self._page, start) == 1
        if not (text.isascii() and text.isprintable()) or "`" in text:
            text = self._with_accents(text, start, setting.angle)
            text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace").translate(_SPELT_OUT)
            text = _NOT_A_LETTER.sub("\ufffd", text)
            self.unmapped += 0 if is_unmapped else text.count("\ufffd") + len(_PRIVATE_USE.findall(text))
        self.unmapped += len(text) if is_unmapped else 0
        word = Word(text, left, right, setting.baseline, setting.size, after_space)
        self.by_angle.setdefault(setting.angle, []).append(word)
