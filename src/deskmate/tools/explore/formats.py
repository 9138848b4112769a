"""`read` of what is not plain text: the choice of a reader, by a target's name or else by the file's content."""

import os
import re
from functools import partial

from deskmate.analysis.targets import Targets
from deskmate.base.activity import waiting
from deskmate.base.errors import BadInput, NotFound
from deskmate.base.worker import Workers
from deskmate.documents.store import Store
from deskmate.settings.source import Root
from deskmate.sources.formats.kinds import KINDS, FileKind
from deskmate.sources.formats.reading import WantedPart, read_part
from deskmate.tools.budget import TEXT_BUDGET
from deskmate.tools.explore.notebooks import NotebookReader
from deskmate.tools.explore.sheets import SheetReader
from deskmate.tools.tool import Answer, Image

_EXTENSIONS = "|".join(extension for extension, kind in KINDS.items() if kind != FileKind.WORKBOOK)
_TARGET = re.compile(rf"(?P<path>.+?\.(?:{_EXTENSIONS}))(?P<part>[#:].+)?", re.IGNORECASE)
_NUMBERS = re.compile(r"(?::|#(?:page=|slide=)?)(?P<first>\d{1,9})(?:-(?P<last>\d{1,9}))?(?: \(.*\))?")
_SECONDS = 60
_ROOM = TEXT_BUDGET - 3000


class FormatReader:
    """Reads documents, workbooks, notebooks and images. Their parsers run in a worker process."""

    def __init__(
        self,
        root: Root,
        store: Store,
        targets: Targets,
        workers: Workers,
        sheets: SheetReader,
        notebooks: NotebookReader,
    ) -> None:
        self._root, self._store, self._targets, self._workers = root, store, targets, workers
        self._sheets, self._notebooks = sheets, notebooks

    async def by_name(self, text: str, outline: bool) -> Answer | None:
        """None if the target names no such file."""
        if sheets := await self._sheets.read(text, outline):
            return Answer(sheets)
        if cells := await self._notebooks.read(text, outline):
            return cells
        found = _TARGET.fullmatch(text.strip()) if len(text) < 5000 else None
        try:
            if not found or os.path.isdir(path := self._targets.file(found["path"])):
                return None
        except NotFound:  # it may be a symbol, such as Report.pdf
            return None
        part = found["part"] or ""
        if given := _NUMBERS.fullmatch(part):
            numbers = range(int(given["first"]) - 1, int(given["last"] or given["first"]))
            if not numbers or numbers.start < 0:
                raise BadInput("pages, slides and lines count from 1, and a range runs from its first to its last")
            return await self.by_content(path, numbers, outline)
        if part.startswith(":"):
            name = self._root.relative(path)
            raise BadInput(f"{part[:50]} names no part of {name}; write {name}:3-5 or {name}#Heading")
        return await self.by_content(path, None, outline, part[1:])

    async def by_content(self, path: str, numbers: range | None, outline: bool, heading: str = "") -> Answer:
        """A format that is not read is refused with its name."""
        name = self._root.relative(path)
        work = partial(read_part, name, WantedPart(numbers, heading, outline, _ROOM))
        with self._store.open(path) as file, waiting(f"{name} to be read"):
            reading = await self._workers.run(work, what=f"reading {name}", seconds=_SECONDS, stdin=file)
        picture = reading.picture
        return Answer(reading.text, [Image(picture.data, picture.media_type)] if picture else [])
