"""Files that are edited in several passes, each of which reads what the one before has left."""

from collections.abc import Iterable

from deskmate.languages.files import FileSet
from deskmate.languages.paragraphs import gap_after, gap_before, removal
from deskmate.syntax.parsed import Parsed
from deskmate.syntax.table import language_by_name
from deskmate.text.edits import TextEdit, apply_edits
from deskmate.text.positions import LINE_END, Span


class Rewrites:
    """The project as a refactor has it so far. Nothing is written."""

    def __init__(self, before: FileSet) -> None:
        self.before = before
        self.created: dict[str, str] = {}  # each with its line end
        self.passes: dict[str, list[list[TextEdit]]] = {}
        self._sources: dict[str, Parsed] = {}

    def read(self, path: str) -> Parsed | None:
        return self._sources.get(path) or self.before.read(path)

    def source(self, path: str) -> Parsed:
        source = self.read(path)
        assert source, path
        return source

    def files(self) -> FileSet:
        """It reads later passes too, but what is worked out from it may be cached."""
        return FileSet(self.before.root, {*self.before.paths, *self.created}, self.read)

    def create(self, path: str, like: str) -> None:
        """An empty file, which will have the line ends of another."""
        self.created[path] = self._line_end(like)
        self._sources[path] = Parsed("", language_by_name(path))

    def apply(self, path: str, edits: Iterable[TextEdit]) -> None:
        """New text gets the file's line ends."""
        source, line_end = self.source(path), self._line_end(path)
        if fitted := [TextEdit(span, LINE_END.sub(line_end, new)) for span, new in edits]:
            self.passes[path] = [*self.passes.get(path, ()), fitted]
            self._sources[path] = Parsed(apply_edits(source.text, fitted), source.language.id)

    def remove(self, path: str, edits: Iterable[TextEdit]) -> None:
        """As `apply`. Where a paragraph goes, only the wider of the gaps around it stays."""
        text, joined = self.source(path).text, list[TextEdit]()
        for span, new in sorted(edits):
            if joined and not new and not joined[-1].new and _are_lines_in_a_row(text, joined[-1].span, span):
                span = Span(joined.pop().span.start, span.end)
            joined.append(TextEdit(span, new))
        widened: list[TextEdit] = []
        for edit in (edit if edit.new else _with_gap(text, edit.span) for edit in joined):
            start = max(edit.span.start, widened[-1].span.end) if widened else edit.span.start  # two may share a gap
            widened.append(TextEdit(Span(start, edit.span.end), edit.new))
        self.apply(path, widened)

    def copy(self) -> "Rewrites":
        """To try something out on."""
        other = Rewrites(self.before)
        other.created, other.passes, other._sources = dict(self.created), dict(self.passes), dict(self._sources)
        return other

    def shifted(self, path: str, span: Span) -> Span | None:
        """Where some of the first text is now. None if it has been replaced."""
        for edits in self.passes.get(path, ()):
            if any(other.start < span.end and span.start < other.end for other, _ in edits):
                return None
            shift = sum(len(new) - (other.end - other.start) for other, new in edits if other.end <= span.start)
            span = Span(span.start + shift, span.end + shift)
        return span

    def _line_end(self, path: str) -> str:
        found = LINE_END.search(self.source(path).text)
        return found[0] if found else self.created.get(path, "\n")


def _are_lines_in_a_row(text: str, first: Span, second: Span) -> bool:
    between = text[first.end : second.start]
    return not between or (between.isspace() and text.endswith("\n", 0, first.end) and _is_paragraph_start(text, first))


def _is_paragraph_start(text: str, span: Span) -> bool:
    above = gap_before(text, span.start)
    return not above.start or text.count("\n", *above) > 1


def _with_gap(text: str, span: Span) -> TextEdit:
    if not text.endswith("\n", 0, span.end) or not _is_paragraph_start(text, span):
        return TextEdit(span, "")
    below = gap_after(text, span.end)
    if below.start == below.end < len(text):
        return TextEdit(span, "")
    return removal(text, Span(span.start, gap_before(text, span.end).start))
