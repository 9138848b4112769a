"""Changes as text for an agent or a terminal. Secrets are masked."""

from collections.abc import Iterator, Sequence

from deskmate.documents.plan import FileChange
from deskmate.settings.source import Root
from deskmate.text.positions import Text
from deskmate.text.wording import clip, count

_WIDTH = 200


def diff_lines(files: Sequence[FileChange], root: Root, limit: int) -> list[str]:
    """Each file's name and its changed lines, up to about `limit` lines."""
    lines: list[str] = []
    for index, file in enumerate(files):
        if len(lines) >= limit:
            return [*lines, f"(and {count(len(files) - index, 'more file')})"]
        own, room = list(_file_lines(file, root)), max(limit - len(lines), 3)
        lines += own if len(own) <= room else [*own[:room], f"({count(len(own) - room, 'more line')})"]
    return lines


def _file_lines(file: FileChange, root: Root) -> Iterator[str]:
    name = root.relative(file.path)
    if not file.new_path:
        yield f"{name} deleted"
        return
    if file.old_path != file.new_path:
        yield f"{name} moved from {root.relative(file.old_path)}" if file.old_path else f"{name} created"
    elif not file.hunks:
        yield f"{name} changed"
    old, new = Text(file.before or "").masked, Text(file.after or "").masked
    for hunk in file.hunks:
        if file.old_path:
            yield f"{name}:{hunk.new.start + 1}"
        yield from ("-" + clip(old.line(line), _WIDTH) for line in hunk.old)
        yield from ("+" + clip(new.line(line), _WIDTH) for line in hunk.new)
