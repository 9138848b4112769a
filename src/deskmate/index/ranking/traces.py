"""The files that a text names: in stack traces of any language, in links, or in passing."""

import re
from typing import NamedTuple

FRAME = re.compile(
    r'\s*(?:File "|at \S|from \S+:\d|#\d+ |\S+\.\w+:\d+(?: \+0x|: ?in )'
    r"|File \S+:\d|\S+\.py in (?:\w+\(|<))"  # IPython's
)
_MOST = 60
_PATH = re.compile(r"(?<![\w.@-])[\w.@-]++(?:[/\\]++[\w.@-]++)*+")
_EXTENSION = re.compile(r".\.[a-zA-Z]\w{0,9}\Z")
# After the path come the line, which an older IPython leaves out, and the function.
_AFTER = re.compile(
    r"""(?:(?:", line |:line |:|\(|#L| on line )(\d{1,7})\b|(?<=\.py)(?= in (?:\w+\(|<)))"""
    r"(?:(?:[,:] in |(?<=\.py) in |:in [`'])(?:\w+[#.:]+)*(\w+))?"
)
# `at f (a.js:1)`, `at A.f(A.java:1)`, `at A.f() in a.cs`, and Go's and Rust's function on the line above.
_FUNCTION_BEFORE = re.compile(r"\b(\w++)(?: ?\(|\([^()]*+\)(?: in |\s*\n\s+)|\r?\n\s+at )(?:\w+:)?[/\\]*\Z")
_LOOK_BACK = 160


class CitedFile(NamedTuple):
    """Its path may be another machine's, and its line another version's."""

    parts: tuple[str, ...]
    line: int  # 1-based, or 0
    function: str
    is_frame: bool


def cited_files(text: str) -> list[CitedFile]:
    """The innermost frame of a trace comes first."""
    found = []
    for path in _PATH.finditer(text):
        parts = tuple(re.split(r"[/\\]+", path[0].rstrip(".")))
        if not _EXTENSION.search(parts[-1]):
            continue
        if not (after := _AFTER.match(text, path.end())):
            found.append(CitedFile(parts, 0, "", is_frame=False))
            continue
        before = _FUNCTION_BEFORE.search(text, max(0, path.start() - _LOOK_BACK), path.start())
        function = after[2] or (before[1] if before else "")
        is_frame = bool(function or FRAME.match(text, text.rfind("\n", 0, path.start()) + 1))
        found.append(CitedFile(parts, int(after[1] or 0), function, is_frame))
    if any(file.is_frame and file.parts[-1].endswith(".py") for file in found):  # Python has the innermost last
        found.reverse()
    return sorted(dict.fromkeys(found), key=lambda file: (not file.is_frame, len(file.parts) == 1))[:_MOST]
