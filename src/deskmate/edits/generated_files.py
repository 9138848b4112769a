"""Files that a program writes, so that a refactor's change to them does not last."""

import re
from collections.abc import Iterable

from deskmate.documents.plan import FileChange
from deskmate.settings.source import Root
from deskmate.text.wording import some

_HEAD = 600  # characters
_MADE, _HANDS_OFF = r"(?:generated|automatically created)\b", r"\b(?:do not|don't) (?:edit|modify|change)\b"
_NOTICE = re.compile(rf"@generated\b|{_MADE}.*{_HANDS_OFF}|{_HANDS_OFF}.*{_MADE}", re.IGNORECASE | re.DOTALL)


def generated_files(files: Iterable[FileChange], root: Root) -> list[str]:
    """A `left:` line for the changed files that say that they are generated. It blocks."""
    paths = [f"{root.relative(file.path)}:1" for file in files if _NOTICE.search((file.after or "")[:_HEAD])]
    return [f"left: {some(paths, 5)} (generated, so whatever writes it has to change too)"] if paths else []
