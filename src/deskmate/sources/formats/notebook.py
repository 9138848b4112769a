"""What a notebook's cells hold, as text: their outputs without markup, colours or encoded data."""

import base64
import html
import io
import re
import sys
from collections.abc import Iterator
from typing import Any, NamedTuple

from deskmate.base.errors import NotText
from deskmate.masking import mask, masked_slice
from deskmate.sources.formats.parts import Picture
from deskmate.sources.formats.reading import picture_of
from deskmate.text.encoding import decode
from deskmate.text.notebook import Cell, joined_text, notebook_of
from deskmate.text.wording import clip, count, size

_COLOUR = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
_UNSEEN = re.compile(r"<(script|style)\b.*?(?:</\1>|\Z)", re.DOTALL | re.IGNORECASE)
_PLACEHOLDER = re.compile(r"<[^<>\n]*>\s*")  # such as <IPython.core.display.HTML object>
_EMBEDDED = re.compile(r"(?<=;base64,)[A-Za-z0-9+/=]{200,}")
_IMAGES = ("image/png", "image/jpeg", "image/gif", "image/webp")
_HEAD_LINES, _TAIL_LINES, _WIDTH = 12, 6, 200
_FULL_OUTPUT = 200_000


class CellView(NamedTuple):
    """A cell, as it is shown."""

    kind: str
    source: str
    output: str
    about: str  # its kind, when it was run, and its tags
    images: list[str]  # in base64

    @property
    def brief_output(self) -> str:
        """Both ends, since a result or an error comes last."""
        lines = mask(self.output).split("\n")
        if (skipped := len(lines) - _HEAD_LINES - _TAIL_LINES) > 1:
            lines[_HEAD_LINES:-_TAIL_LINES] = [f"({count(skipped, 'more line')})"]
        return "\n".join(clip(line, _WIDTH) for line in lines)

    @property
    def full_output(self) -> str:
        if len(self.output) <= _FULL_OUTPUT:
            return self.output
        return f"{masked_slice(self.output, 0, _FULL_OUTPUT)}\n(cut short: it has {len(self.output)} characters)"


def cell_views(text: str) -> list[CellView] | None:
    """None if the text is no notebook."""
    notebook = notebook_of(text)
    return notebook and list(map(_view, notebook.cells))


def stdin_cell_views(images_of: range) -> list[CellView] | None:
    """For a worker, of a notebook that is too large for the server."""
    views = cell_views(decode(sys.stdin.buffer.read()).text)
    return views and [view if at in images_of else view._replace(images=[]) for at, view in enumerate(views)]


def pictures_of(images: list[str]) -> list[Picture]:
    """For a worker. One that is damaged is left out."""
    pictures = []
    for image in images:
        try:
            pictures.append(picture_of(io.BytesIO(base64.b64decode(image)), "the image"))
        except (NotText, ValueError):
            continue
    return pictures


def without_embedded_data(source: str) -> str:
    return _EMBEDDED.sub(lambda found: f"({len(found[0])} characters)", source)


def notebook_text(views: list[CellView]) -> str:
    """For a reader that cannot ask for cells."""
    cells = []
    for number, view in enumerate(views, 1):
        output = f"\noutput:\n{view.brief_output}" if view.output else ""
        cells.append(f"[cell {number}: {view.about}]\n{without_embedded_data(view.source)}{output}")
    return "\n\n".join(cells)


def _view(cell: Cell) -> CellView:
    about = [cell.kind]
    if isinstance(run := cell.fields.get("execution_count"), int):
        about.append(f"run {run}")
    match cell.fields.get("metadata"):
        case {"tags": [*tags]} if tags:
            about.append(f"tags: {' '.join(map(str, tags))}")
    outputs = cell.fields.get("outputs")
    outputs = outputs if isinstance(outputs, list) else []
    text = _COLOUR.sub("", "".join(map(_output_text, outputs))).replace("\r\n", "\n")
    lines = (line.rstrip("\r").rpartition("\r")[2] for line in text.rstrip().split("\n"))  # as a progress bar ends
    return CellView(cell.kind, cell.source, "\n".join(lines), ", ".join(about), list(_images(outputs)))


def _images(outputs: list[Any]) -> Iterator[str]:
    for output in outputs:
        match output:
            case {"data": dict(data)}:
                yield from [joined_text(data[kind]) for kind in _IMAGES if kind in data][:1]


def _output_text(output: object) -> str:
    match output:
        case {"text": text}:
            return joined_text(text)
        case {"ename": name, "evalue": message, "traceback": [*lines]}:
            trace, last = _COLOUR.sub("", "\n".join(map(str, lines))), f"{name}: {message}"
            return f"{trace}\n" if last in trace else f"{trace}\n{last}\n".lstrip()
        case {"data": dict(data)}:
            return _data_text(data).rstrip() + "\n"
    return ""


def _data_text(data: dict[str, Any]) -> str:
    """The same value comes in several forms."""
    plain = joined_text(data.get("text/plain", ""))
    if kind := next((kind for kind in data if kind.startswith("image/")), None):
        length = len(joined_text(data[kind]))
        return f"[{kind}, {size(length * 3 // 4 if kind in _IMAGES else length)}] {plain}"
    if plain and not _PLACEHOLDER.fullmatch(plain):
        return plain
    if rich := data.get("text/markdown") or data.get("text/latex"):
        return without_embedded_data(joined_text(rich))
    if page := _without_tags(joined_text(data.get("text/html", ""))):
        return page
    if "application/json" in data:
        return str(data["application/json"])
    return " ".join([*(f"[{kind}]" for kind in data if kind != "text/plain"), plain])


def _without_tags(markup: str) -> str:
    text = " ".join(_UNSEEN.sub("", markup).split())
    text = re.sub(r"</(?:tr|p|div|li|h\d)>|<br\b[^<>]*>", "\n", re.sub(r"</t[dh]>", " | ", text))
    lines = (" ".join(line.split()) for line in html.unescape(re.sub(r"<[^<>]*>", "", text)).split("\n"))
    return "\n".join(filter(None, lines))
