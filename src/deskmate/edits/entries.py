"""One entry of an `edit` call, and the changes that it makes to some lines of a text."""

from collections.abc import Sequence
from itertools import islice
from typing import Annotated, Literal

from msgspec import Meta, Struct

from deskmate.base.errors import BadInput, Refused
from deskmate.documents.document import Document
from deskmate.masking import mask
from deskmate.text.edits import TextEdit
from deskmate.text.matching import lookalike_note, matches, nearest_lines
from deskmate.text.positions import Span
from deskmate.text.wording import clip, count

_SHOWN = 12
_MATCH_LIMIT = 20_000


class EditEntry(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """One entry of `edits`."""

    target: Annotated[str, Meta(description="path, path#Symbol, Class.method or path:10-40")]
    old: str | None = None
    new: str | None = None
    all: bool = False
    rev: str | None = None
    insert: Literal["before", "after"] | None = None
    delete: bool = False


def header_of(document: Document, lines: range) -> str:
    return f"{document.name}:{lines.start + 1}-{lines.stop} rev={document.revision(document.span_of(lines))}"


def with_revision(document: Document, parts: list[range], rev: str) -> list[range]:
    """The revision of the whole file vouches for every part of it."""
    rev = rev.strip().removeprefix("rev=")
    if found := [lines for lines in parts if document.revision(document.span_of(lines)) == rev]:
        return found
    if document.revision(Span(0, len(document.text))) == rev:
        return parts
    now = [
        f"{header_of(document, lines)}{document.mark}\n{_numbered(document, lines[:200])}"
        + (f"\n(and {count(len(lines) - 200, 'more line')})" if len(lines) > 200 else "")
        for lines in parts[:3]
    ]
    raise Refused(f"the text is not what `read` showed with rev={rev[:20]}. It is now:\n" + "\n".join(now))


def _numbered(document: Document, lines: Sequence[int]) -> str:
    return "\n".join(f"{line + 1}\t{clip(document.masked.line(line), 300)}" for line in lines)


def replacements(document: Document, parts: list[range], entry: EditEntry) -> list[TextEdit]:
    if not entry.old:
        raise BadInput("`old` is empty; to add text use `insert`, and to create a file give `new` alone")
    found = (
        span
        for lines in parts
        for span in matches(document.masked, mask(entry.old or ""), lines, overlapping=not entry.all)
    )
    spans = list(islice(found, _MATCH_LIMIT + 1))
    if len(spans) > _MATCH_LIMIT:
        raise Refused(f"`old` matches over {_MATCH_LIMIT} times, the limit for one edit; narrow the target")
    where = entry.target if entry.target.strip() != document.path else document.name
    if not spans:
        searched = range(parts[0].start, parts[-1].stop)
        near = nearest_lines(document.masked, entry.old, searched)
        hint = f" The nearest lines are:\n{_numbered(document, near)}" if near else " No line there is like it."
        note = lookalike_note(document.masked, entry.old, searched)
        raise Refused(f"`old` is not in {where}{document.mark}.{note}{hint}")
    if len(spans) > 1 and not entry.all:
        lines = list(dict.fromkeys(document.line_of(span.start) for span in spans))
        more = f"\n(and {count(len(lines) - _SHOWN, 'more line')})" if len(lines) > _SHOWN else ""
        raise Refused(
            f"`old` matches {len(spans)} times in {where}. Give more of the text, narrow the target (such as "
            f"{document.name}:{lines[0] + 1}), or set all=true:\n{_numbered(document, lines[:_SHOWN])}{more}"
        )
    return [TextEdit(span, entry.new or "") for span in spans]


def ended(new: str, old: str) -> str:
    """Whole lines stay whole lines."""
    return new + "\n" if new and old.endswith(("\n", "\r")) and not new.endswith(("\n", "\r")) else new


def insertion(document: Document, line: int, new: str) -> TextEdit:
    at = document.start_of(line)
    if at == len(document.text) and document.text and not document.text.endswith(("\n", "\r")):
        return TextEdit(Span(at, at), "\n" + new)
    return TextEdit(Span(at, at), ended(new, "\n") or "\n")
