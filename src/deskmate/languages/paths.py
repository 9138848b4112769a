"""Paths that are written out in strings, settings, scripts and documents, whatever their language."""

import os
import re
from collections.abc import Iterator

from deskmate.languages.files import joined, relative_path
from deskmate.languages.moves import Certainty, Reference, ReferenceFinder, is_program_text, is_quoted
from deskmate.syntax.parsed import Parsed
from deskmate.text.positions import Span
from deskmate.text.words import occurrences
from deskmate.wire.roots import within

_BEFORE = re.compile(r"[\w./@+-]*\Z")
_AFTER = re.compile(r"[\w./@+-]*")
_OUTGOING = re.compile(r"(?<![\w./}$-])\.\.?/[\w./@+-]*|(?<=\]\()[\w.][\w./@+-]*(?=[)# ])")
_LONGEST = 300


class PathReferences(ReferenceFinder):
    """A path with a folder in it is certain if it leads to what moves. A name alone could be any file's."""

    def words(self) -> set[str]:
        return {os.path.basename(path) for path in (self.move.old, *self.move.companions)}

    def references(self, source: Parsed, path: str) -> Iterator[Reference]:
        text = source.text
        spans = {_path_around(text, span) for name in self.words() for span in occurrences(text, name)}
        if path in self.move.files:
            spans |= {_path_around(text, Span(*found.span())) for found in _OUTGOING.finditer(text)}
        for span in sorted(spans):
            found = self._resolved(source, path, span) or self._resembling(text, path, span)
            if found and found.new != text[span.start : span.end] and not is_program_text(source, span.start):
                yield found

    def _resolved(self, source: Parsed, path: str, span: Span) -> Reference | None:
        """Seen from the file's own folder or from one around it."""
        move, written = self.move, source.text[span.start : span.end]
        folder = os.path.dirname(path)
        is_link = source.text.endswith("](", 0, span.start)
        is_name = "/" not in written.rstrip("/")
        if written.startswith("/") or not written.strip("./"):
            return None
        is_program = source.language.is_code and source.language.family != "shellscript"
        if is_name and is_program and not is_link and not is_quoted(source.text, span):
            return None
        for base in [folder] if is_link or written.startswith("../") else move.before.folders_around(path):
            target = joined(base, written)
            if not self._exists(target):
                continue
            base_after = os.path.dirname(move.path_after(path)) if base == folder else move.path_after(base)
            if joined(base_after, written) == move.path_after(target):
                return Reference(span, written)
            if (
                not within(target, move.old)
                and target not in move.files
                and not written.startswith(".")
                and not is_link
            ):
                return Reference(span, written)  # the file itself moves, and its paths may start from anywhere
            new = relative_path(move.path_after(target), base_after)
            if written.startswith("./") and not new.startswith("../"):
                new = f"./{new}"
            if written.endswith("/"):
                new += "/"
            if is_name and not is_link:
                is_weak = move.is_folder and source.language.is_code
                return Reference(span, new, Certainty.POSSIBLE if is_weak else Certainty.LIKELY, "its name")
            if path in move.files and base == folder and source.language.is_code:
                return Reference(span, new, Certainty.LIKELY, "a path from here, or from the working folder")
            return Reference(span, new)
        return None

    def _exists(self, path: str) -> bool:
        return path in self.move.before.paths or self.move.before.is_folder(path)

    def _resembling(self, text: str, path: str, span: Span) -> Reference | None:
        """A path with an unknown start, as in a URL or after a variable, or one that leaves out the first folders."""
        move, written = self.move, text[span.start : span.end]
        old, new = (relative_path(each, move.before.root) for each in (move.old, move.new))
        at = f"/{written}/".find(f"/{old}/")
        if at >= 0 and (
            "/" in old or not move.is_folder or self._exists(joined(move.old, written[at + len(old) + 1 :]))
        ):
            if not at:
                return Reference(Span(span.start, span.start + len(old)), new) if "/" in old else None
            is_bare_folder = "/" not in old and not written[at + len(old) :].strip("/")
            certainty = Certainty.POSSIBLE if is_bare_folder or written.startswith("//") else Certainty.LIKELY
            return Reference(Span(span.start + at, span.start + at + len(old)), new, certainty, "ends like its path")
        if f"/{old}".endswith(f"/{written}") and ("/" in written or ("." in written and not move.is_folder)):
            start = old.removesuffix(written)
            if "/" in written or len(move.before.named(written)) == 1:
                proposal = new.removeprefix(start) if new.startswith(start) else None
                return Reference(span, proposal, Certainty.POSSIBLE, "the end of its path")
        return None


def _path_around(text: str, span: Span) -> Span:
    before = _BEFORE.search(text, max(0, span.start - _LONGEST), span.start)
    after = _AFTER.match(text, span.end)
    assert before and after
    return Span(before.start(), span.end + len(after[0].rstrip(".")))
