"""Files that a program writes, so that a refactor's change to them does not last."""

import re
from collections.abc import Iterable

from deskmate.documents.plan import FileChange
from deskmate.edits.choices import NOTHING_LEFT
from deskmate.settings.source import Root
from deskmate.text.wording import some

_HEAD = 600  # characters
_NOTICE = re.compile(
    r"@generated\b|generated\b.*\bdo not (?:edit|modify)\b|\bdo not (?:edit|modify)\b.*generated", re.IGNORECASE
)


def with_generated_files(left: list[str], files: Iterable[FileChange], root: Root) -> list[str]:
    """The end of an answer, with the changed files that say that they are generated. It blocks."""
    paths = [f"{root.relative(file.path)}:1" for file in files if _NOTICE.search((file.after or "")[:_HEAD])]
    if not paths:
        return left
    line = f"left: {some(paths, 5)} (generated, so whatever writes it has to change too)"
    return [*(each for each in left if each != NOTHING_LEFT), line]
