"""`read` of a notebook, by cell."""

import os
from functools import partial

from deskmate.analysis.targets import Targets
from deskmate.base.activity import remark
from deskmate.base.errors import BadInput, NotFound, TooLarge
from deskmate.base.tasks import computed
from deskmate.base.worker import Workers
from deskmate.documents.cells import CellTarget, cell_document
from deskmate.documents.document import Document
from deskmate.documents.store import Store
from deskmate.masking import mask
from deskmate.settings.source import Root
from deskmate.sources.formats.notebook import CellView, cell_views, pictures_of, stdin_cell_views, without_embedded_data
from deskmate.text.encoding import Decoded
from deskmate.text.positions import check_lines, split_lines
from deskmate.text.wording import clip, count
from deskmate.tools.source import numbered, source
from deskmate.tools.tool import Answer, Image

_SECONDS = 60
_MOST_IMAGES = 4


class NotebookReader:
    """Gives a notebook's cells with their outputs in brief, or one cell with all of its own."""

    def __init__(self, root: Root, store: Store, targets: Targets, workers: Workers) -> None:
        self._root, self._store, self._targets, self._workers = root, store, targets, workers

    async def read(self, text: str, outline: bool) -> Answer | None:
        """None if the target is no notebook, or lines of one's JSON."""
        try:
            if not (target := CellTarget.parse(text)) or os.path.isdir(path := self._targets.file(target.path)):
                return None
        except NotFound:
            return None
        notebook, views, revision = await self._load(path, target)
        if views is None:
            problem = f"{notebook.name} is not valid JSON with a list of cells, as notebooks since format 4 are"
            if target.cells or not revision:
                raise BadInput(f"{problem}; {notebook.name}:1-200 gives its lines")
            remark(f"{problem}, so it is shown as text")
            return None
        chosen = target.chosen(notebook.name, len(views))
        if outline:
            head = f"{notebook.name}{notebook.mark} outline ({count(len(views), 'cell')})"
            return Answer("\n".join([head, *(_outline_row(at, views[at]) for at in chosen)]))
        notes = [f"({notebook.note})"] if notebook.note else []
        if target.cells and len(target.cells) == 1:
            return await self._one(notebook, chosen.start, views[chosen.start], target.lines, notes)
        head = f"{notebook.name}{revision}{notebook.mark} ({count(len(views), 'cell')}"
        head += f"; {notebook.name}#N gives one with its whole output and images)" if views else ")"
        length = sum(len(views[at].source) + len(views[at].output) for at in chosen)
        cells = await computed(length, lambda: [_in_brief(notebook, at, views[at]) for at in chosen])
        return Answer("\n".join([head, *notes, *cells]))

    async def _load(self, path: str, target: CellTarget) -> tuple[Document, list[CellView] | None, str]:
        """One that is too large for the store has a stand-in with its name, and no revision."""
        try:
            notebook = await self._store.load(path)
        except TooLarge:
            name, work = self._root.relative(path), partial(stdin_cell_views, (target.cells or range(0))[:1])
            with self._store.open(path) as file:
                views = await self._workers.run(work, what=f"reading {name}", seconds=_SECONDS, stdin=file)
            return Document(path, name, Decoded("", "utf-8", b"")), views, ""
        views = await computed(len(notebook.text), partial(cell_views, notebook.text))
        return notebook, views, f" rev={notebook.whole_revision}"

    async def _one(
        self, notebook: Document, index: int, view: CellView, lines: range | None, notes: list[str]
    ) -> Answer:
        cell = cell_document(notebook, index, view.source)
        if lines and lines.start >= cell.line_count and view.output:  # its lines are numbered on from the source's
            output = split_lines(mask(view.output))
            lines = check_lines(lines, f"{cell.name} with its output", cell.line_count + len(output))
            shown = numbered(output[lines.start - cell.line_count : lines.stop - cell.line_count], lines.start)
            return Answer("\n".join([f"{cell.name}:{lines.start + 1}-{lines.stop}{cell.mark} (output)", *shown]))
        if lines:
            return Answer("\n".join([source(cell, check_lines(lines, cell.name, cell.line_count)), *notes]))
        text = "\n".join([_with_output(source(cell, range(cell.line_count)), view, view.full_output), *notes])
        if not view.images:
            return Answer(text)
        work = partial(pictures_of, view.images[:_MOST_IMAGES])
        pictures = await self._workers.run(work, what=f"reading the images of {cell.name}", seconds=_SECONDS)
        share = f"{len(pictures)} of {count(len(view.images), 'image')} shown"
        text += f"\n({'; '.join([share, *(picture.note for picture in pictures)])})"
        return Answer(text, [Image(picture.data, picture.media_type) for picture in pictures])


def _in_brief(notebook: Document, index: int, view: CellView) -> str:
    """A source that is not shown whole gets no revision, so that no edit can put the shortened one in its place."""
    cell, shortened = cell_document(notebook, index, view.source), without_embedded_data(view.source)
    is_whole = shortened == view.source
    text = source(cell, range(cell.line_count)) if is_whole else f"{cell.name} (without its base64)\n{shortened}"
    return _with_output(text, view, view.brief_output)


def _with_output(text: str, view: CellView, output: str) -> str:
    head, line_end, lines = text.partition("\n")
    return f"{head}\n({view.about}){line_end}{lines}" + (f"\noutput:\n{output}" if output else "")


def _outline_row(index: int, view: CellView) -> str:
    lines = view.source.strip().splitlines()
    about = f"{view.about}, {count(len(lines), 'line')}" + (", output" if view.output else "")
    return f"#{index + 1} ({about}) {clip(lines[0], 100) if lines else ''}".rstrip()
