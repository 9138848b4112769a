"""Stack traces of Python, Node, Go and Rust, and which file of the workspace each frame means."""

import re
from collections.abc import Iterable
from typing import NamedTuple
from urllib.parse import unquote

from deskmate.text.positions import split_lines

_LINE_LIMIT = 1000
_IN_JSON = re.compile(r'\\n(?: {2,20}(?:File \\"|at )|\\t)')
_FRAME_START = re.compile(r'(?=File ")|(?<!panicked)(?=\sat )|(?=\s\S+\.(?:go|py):\d)')
_COLOUR = re.compile(r"\x1b\[[0-9;]*m")
_PYTHON = re.compile(r'File "(?P<path>[^"]+)", line (?P<line>\d{1,9})(?:, in (?P<function>\S+))?')
_PLACE = r"\.[A-Za-z]{1,6})(?:\?[^:\s]{0,64})?:(?P<line>\d{1,9})"
_OTHERS = tuple(
    re.compile(pattern)
    for pattern in (
        rf"\bat (?:async |new )?(?P<function>[^\s(]+)(?: \[as \w+\])? \((?P<path>.+?{_PLACE}(?::\d+)?\)",  # Node
        rf"^\s*at (?:async )?(?P<path>.+?{_PLACE}(?::\d+)?(?: \{{)?\s*$",  # Node, and Rust's backtrace
        rf"\bpanicked at (?:'.*', )?(?P<path>.+?{_PLACE}:\d+",  # Rust
        rf"^\s+(?P<path>(?:[A-Za-z]:)?/.+?{_PLACE}(?: \+0x[0-9a-f]+.*)?\s*$",  # Go
        rf"(?:^|(?<=[\s(@]))(?P<path>[^\s(@]+{_PLACE}(?:: in (?P<function>\w+))?",  # pytest, go test, compilers
    )
)
_CALLER = re.compile(r"\s*(?:\d+: +(?:0x[0-9a-f]+ - )?([\w:<> {}]+?)(?:::h[0-9a-f]{16})?|(\S+)\(.*\))\s*")  # Rust, Go
_INSTALLED = re.compile(
    r".*/(?:site-packages|dist-packages|node_modules|pkg/mod|\.cargo/registry|rustc|rustlib)/"
    r"|.*/(?:lib/python[\d.]+|Python\d+/Lib|(?:local|lib|opt)/go[\d.-]*/src|libexec/src)/|node:"
    r"|(?:.*/src/)?(?=(?:runtime|testing|reflect|sync|net/http)/.*\.go$)"  # Go's own, wherever it is installed
)


class Frame(NamedTuple):
    """One frame, as the trace gives it."""

    path: str  # with forward slashes
    line: int  # 1-based
    function: str = ""
    code: str = ""  # the source line, where the trace quotes it


def frames_in(trace: str) -> list[Frame]:
    """The innermost first, and each place once."""
    lines = [_COLOUR.sub("", line)[:_LINE_LIMIT] for line in _lines(trace)]
    outermost_first, innermost_first = list[Frame](), list[Frame]()
    for above, line, below in zip(["", *lines], lines, [*lines[1:], ""], strict=False):
        if found := _PYTHON.search(line):
            quoted = below[found.start() :].startswith("  ") and not _PYTHON.search(below)
            outermost_first.append(_frame(found, code=below[found.start() :].strip() if quoted else ""))
        elif re.search(r":\d", line) and (found := next(filter(None, (p.search(line) for p in _OTHERS)), None)):
            caller = _CALLER.fullmatch(above) if found["path"].endswith((".go", ".rs")) else None
            frame = _frame(found, (caller[1] or caller[2]) if caller else "")
            (outermost_first if frame.path.endswith(".py") else innermost_first).append(frame)
    places: dict[tuple[str, int], Frame] = {}
    for frame in innermost_first + outermost_first[::-1]:
        if not (known := places.get((frame.path, frame.line))) or not known.function:
            places[frame.path, frame.line] = frame
    return list(places.values())


def _lines(trace: str) -> list[str]:
    """A log or a tracker may hold the trace in a JSON string, and a client's input box may have joined its lines."""
    lines = split_lines(trace.strip())
    if len(lines) == 1 and not _IN_JSON.search(trace):
        return _FRAME_START.split(trace)
    return [part for line in lines for part in (split_lines(_unescaped(line)) if _IN_JSON.search(line) else [line])]


def _unescaped(line: str) -> str:
    return re.sub(r'\\([nrt"\\/])', lambda found: {"n": "\n", "r": "", "t": "\t"}.get(found[1], found[1]), line)


def _frame(found: re.Match[str], function: str = "", code: str = "") -> Frame:
    path = found["path"].replace("\\", "/")
    if url := re.match(r"[a-z-]+://[^/]*", path):
        path = unquote(path[url.end() :])
    parts = [part for part in path.split("/") if part not in (".", "..")]
    return Frame("/".join(parts), int(found["line"]), found.groupdict().get("function") or function, code)


class FileIndex:
    """Paths of another machine are matched by their ends."""

    def __init__(self, names: Iterable[str]) -> None:
        self._by_name: dict[str, list[str]] = {}
        for name in names:
            self._by_name.setdefault(name.rpartition("/")[2], []).append(name)

    def candidates(self, path: str) -> tuple[list[str], bool]:
        """The files that share the longest end with it, and whether more than a file's name speaks for them."""
        installed = _INSTALLED.match(path)
        parts = path[installed.end() if installed else 0 :].split("/")
        scores = {}
        for name in self._by_name.get(parts[-1], ()):
            ours, shared = name.split("/"), 1
            while shared < min(len(ours), len(parts)) and ours[-shared - 1] == parts[-shared - 1]:
                shared += 1
            if not installed or shared == len(parts):  # a library's file is ours only if its whole package path is
                scores[name] = (shared, shared == len(ours))
        best = max(scores.values(), default=(0, False))
        sure = best[0] > 1 or (best[1] and not installed)
        return sorted(name for name, score in scores.items() if score == best), sure
