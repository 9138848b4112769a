"""A part of a PDF, a Word document, a presentation or an image, as `read` and `fetch` show it. Runs in a worker."""

import re
import sys
from collections.abc import Sequence
from typing import BinaryIO, NamedTuple

from deskmate.base.errors import Ambiguous, BadInput, NotFound, NotText
from deskmate.masking import mask
from deskmate.masking.private_keys import mentions_key
from deskmate.sources.formats.kinds import FileKind, kind_of
from deskmate.sources.formats.parts import DocumentHeading, DocumentPage, Paged, Picture, Prose
from deskmate.sources.formats.workbook import sheet_lines
from deskmate.text.budget import Budget
from deskmate.text.positions import check_lines
from deskmate.text.wording import clip, count, size, some

_UNITS = {FileKind.PDF: "page", FileKind.SLIDES: "slide"}
_NOTE_MARK = re.compile(r"\[(?:\^(?:end)?|comment )\d+\]")
_HEADING_WIDTH = 120


class WantedPart(NamedTuple):
    """What to show of a document, and the room for it."""

    numbers: range | None  # 0-based: pages, slides or lines
    heading: str
    outline: bool
    room: int


class ShownPart(NamedTuple):
    """What is shown."""

    text: str
    picture: Picture | None = None
    note: str = ""  # what kind of document it is, and how long
    cut: str = ""


def read_part(name: str, wanted: WantedPart) -> ShownPart:
    """Of the file on stdin. Each header is a target."""
    file = sys.stdin.buffer
    kind = kind_of(file, name)
    if kind == FileKind.WORKBOOK:
        raise NotText(f"{name} is a workbook, despite its name; copy it to a name that ends in .xlsx, .xls or .ods")
    if kind == FileKind.IMAGE:
        if wanted.heading:
            raise BadInput(f"an image has no headings; {name}:2 is its second frame or piece")
        picture = picture_of(file, name, wanted.numbers.start if wanted.numbers else None, has_targets=True)
        return ShownPart(f"{name} ({picture.media_type}, {size(len(picture.data))}, {picture.note})", picture)
    if kind == FileKind.WORD:
        return ShownPart(_prose_text(name, prose_of(file, name), wanted))
    return _pages(name, paged_of(file, name, kind), _UNITS[kind], wanted)


def read_whole(name: str, room: int) -> ShownPart:
    """Of the file on stdin, for a reader that cannot ask for parts."""
    file, budget = sys.stdin.buffer, Budget(room)
    try:
        kind = kind_of(file, name)
    except NotText as error:
        return ShownPart("", None, f"binary data, not shown: {error}")
    if kind == FileKind.IMAGE:
        picture = picture_of(file, name)
        return ShownPart("", picture, f"{size(len(picture.data))}, {picture.note}")
    if kind in _UNITS:
        document, unit = paged_of(file, name, kind), _UNITS[kind]
        pieces = (f"[{unit} {at + 1}]\n{document.page(at).shown}\n" for at in range(document.total))
        note = "; ".join([count(document.total, unit), *document.notes()])
    elif kind == FileKind.WORD:
        pieces, unit, note = (line for line in prose_of(file, name).lines), "line", "a Word document"
    else:
        pieces = (f"{sheet}:{row}\t{text}" for sheet, row, text in sheet_lines(file, name))
        unit, note = "row", "a workbook; each row starts with its sheet and number"
    shown: list[str] = []
    for piece in pieces:
        if not budget.admits(len(piece) + 1):
            break
        shown.append(piece)
    cut = f"only the first {count(len(shown), unit)} fit" if budget.is_full else ""
    return ShownPart("\n".join(shown).rstrip(), None, note, cut)


def picture_of(file: BinaryIO, name: str, part: int | None = None, *, has_targets: bool = False) -> Picture:
    from deskmate.sources.formats.pictures import fitted

    return fitted(file, name, part, has_targets=has_targets)


def paged_of(file: BinaryIO, name: str, kind: FileKind) -> Paged:
    if kind == FileKind.PDF:
        from deskmate.sources.formats.pdf.pages import Pdf

        return Pdf(file, name)
    from deskmate.sources.formats.office.slides import Slides

    return Slides(file, name)


def prose_of(file: BinaryIO, name: str) -> Prose:
    """A private key is masked here, since only its first and last lines show the others to be one."""
    from deskmate.sources.formats.office.word import read_word

    prose = read_word(file, name)
    text = "\n".join(prose.lines)
    return prose._replace(lines=mask(text).split("\n")) if mentions_key(text) else prose


def _pages(name: str, document: Paged, unit: str, wanted: WantedPart) -> ShownPart:
    total, numbers = document.total, wanted.numbers or range(document.total)
    if wanted.heading:
        section = _section(name, list(document.headings()), wanted.heading, total, unit)
        is_shared = unit == "page"  # the next section may begin in the middle of this one's last page
        numbers = range(section.start, max(section.stop + is_shared, section.start + 1))
    if not total:
        return ShownPart(f"{name} has no {unit}s")
    if numbers.start >= total:
        raise BadInput(f"{name} has {count(total, unit)}, so there is no {unit} {numbers.start + 1}")
    numbers = range(numbers.start, min(numbers.stop, total))
    notes = [f"({note})" for note in document.notes()] if not numbers.start else []
    if wanted.outline and (headings := [heading for heading in document.headings() if heading.place in numbers]):
        rows = [f"{'  ' * (level - 1)}{place + 1} {clip(text, _HEADING_WIDTH)}" for place, level, text in headings]
        return ShownPart("\n".join([f"{name} outline ({count(total, unit)})", *notes, *rows]))
    pages: list[DocumentPage] = []
    budget = Budget(0 if wanted.outline else wanted.room)
    while len(pages) < len(numbers):
        page = document.page(numbers[len(pages)])
        if not budget.admits(len(page.shown) + len(name) + 30):
            break
        pages.append(page)
    texts = [f"{name}:{at} ({unit} {at} of {total})\n{page.shown}" for at, page in enumerate(pages, numbers.start + 1)]
    picture = None
    if unseen := [at for at, page in enumerate(pages, numbers.start) if page.is_picture]:
        if len(numbers) == 1 and not wanted.outline:
            picture = document.picture(unseen[0])
        else:
            notes.append(f"(read such a {unit} by itself to see it as an image: {name}:{unseen[0] + 1})")
    if len(pages) < len(numbers):
        notes.append(f"(cut short; go on with {name}:{numbers.start + len(pages) + 1}-{numbers.stop})")
    return ShownPart("\n\n".join([*texts, *notes]), picture)


def _prose_text(name: str, prose: Prose, wanted: WantedPart) -> str:
    total = len(prose.lines)
    if not total:
        return f"{name} has no text"
    numbers = check_lines(wanted.numbers or range(total), name, total)
    if wanted.heading:
        numbers = _section(name, prose.headings, wanted.heading, prose.body_lines, "line")
    if wanted.outline:
        rows = [
            f"{'  ' * (heading.level - 1)}{heading.place + 1}-{_end(prose.headings, at, prose.body_lines)} "
            + clip(heading.text, _HEADING_WIDTH)
            for at, heading in enumerate(prose.headings)
            if heading.place in numbers
        ]
        rest = [f"{prose.body_lines + 1}-{total} (notes, comments, page headers)"] if prose.body_lines < total else []
        return "\n".join([f"{name} outline ({count(total, 'line')})", *(rows or ["no headings"]), *rest])
    shown: list[int] = []
    notes: dict[int, None] = {}  # the lines of those that the shown ones refer to
    budget = Budget(wanted.room)
    for at in numbers:
        own = [prose.notes[mark] for mark in _NOTE_MARK.findall(prose.lines[at]) if mark in prose.notes]
        if not budget.admits(sum(len(prose.lines[line]) + 8 for line in {at, *own})):
            break
        shown.append(at)
        notes |= dict.fromkeys(own)
    lines = [f"{name}:{shown[0] + 1}-{shown[-1] + 1} (of {count(total, 'line')})"]
    lines += (f"{at + 1}\t{prose.lines[at]}" for at in sorted({*shown, *notes}))
    if len(shown) < len(numbers):
        lines.append(f"(cut short; go on with {name}:{shown[-1] + 2}-{numbers.stop})")
    return "\n".join(lines)


def _end(headings: Sequence[DocumentHeading], index: int, total: int) -> int:
    later = (headings[at] for at in range(index + 1, len(headings)))
    return next((heading.place for heading in later if heading.level <= headings[index].level), total)


def _section(name: str, headings: Sequence[DocumentHeading], wanted: str, total: int, unit: str) -> range:
    """By `Heading` or `Outer/Inner`, in any letter case, with or without a heading's number."""
    found, parents, key = [], list[DocumentHeading](), " ".join(wanted.casefold().split())
    for index, heading in enumerate(headings):
        parents = [*(parent for parent in parents if parent.level < heading.level), heading]
        titles = [parent.text.casefold() for parent in parents]
        forms = (titles, [re.sub(r"^\d[\d.]* ", "", title) for title in titles])
        if any("/".join(form[start:]) == key for form in forms for start in range(len(form))):
            found.append(range(heading.place, _end(headings, index, total)))
    if len(found) > 1:
        options = some([f"{name}:{place.start + 1}-{max(place.stop, place.start + 1)}" for place in found], 12)
        raise Ambiguous(f"{name} has {len(found)} headings {clip(wanted, 100)}; choose from {options}")
    if not found:
        known = some([clip(heading.text, 60) for heading in headings], 20) or "none"
        raise NotFound(f"{name} has no heading {clip(wanted, 100)}; it has: {known}. {name}:3-5 gives {unit}s 3 to 5")
    return found[0]
