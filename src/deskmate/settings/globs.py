"""Path globs."""

import os
import re
from collections.abc import Iterable
from functools import lru_cache

from wcmatch import glob

from deskmate.settings.glob_syntax import FLAGS, compile_globs
from deskmate.settings.source import Root
from deskmate.system.paths import joined, resolved, slashed
from deskmate.wire.roots import within

_ABSOLUTE, _RELATIVE, _LAST_NAME = -1, 0, 1
_NAMES = 4096


class _Rules:
    """Patterns for a path itself, whatever its folders match. Most only look at its last few names, which is fast."""

    def __init__(self, patterns: Iterable[str], flags: int) -> None:
        groups: dict[int, list[str]] = {}
        for pattern in patterns:
            tail = pattern.removeprefix("**/")
            simple = tail != pattern and "**" not in tail and not re.search(r"\{[^}]*/", tail)
            key = tail.count("/") + 1 if simple else _ABSOLUTE if os.path.isabs(pattern) else _RELATIVE
            groups.setdefault(key, []).append(tail if simple else pattern)
        self._groups = [(key, compile_globs(group, flags)) for key, group in groups.items() if key != _LAST_NAME]
        last_name = compile_globs(groups.get(_LAST_NAME, ()), flags)
        self._matches_name = lru_cache(_NAMES)(lambda name: bool(last_name.match(name)))

    def match(self, path: str, relative: str) -> bool:
        names = relative.split("/")
        if self._matches_name(names[-1]):
            return True
        for key, regex in self._groups:
            text = path if key == _ABSOLUTE else relative if key == _RELATIVE else "/".join(names[-key:])
            if regex.match(text):
                return True
        return False


class Globs:
    """Globs from the settings. Relative ones start at the root, a folder covers what is in it, and `!` excepts.

    With `wide`, for rules that deny, case is ignored and a pattern that starts `**/` applies outside the root too.
    """

    def __init__(self, patterns: Iterable[str], root: Root, *, wide: bool = False) -> None:
        self._root = root
        self._wide = wide
        flags = FLAGS | (glob.IGNORECASE if wide else glob.CASE)
        forms = [(p.startswith("!"), form) for p in patterns for form in self._spellings(p.removeprefix("!"))]
        self._hits = _Rules((form for negated, form in forms if not negated), flags)
        self._exceptions = _Rules((form for negated, form in forms if negated), flags)
        self._empty = not forms
        self._folder_matches = lru_cache(maxsize=4096)(self._match_with_folders)

    def match(self, path: str) -> bool:
        return not self._empty and self._match_with_folders(path, within(path, self._root.path))

    def _match_with_folders(self, path: str, inside: bool) -> bool:
        """For a path `inside` the root, the names of the root and the folders above it do not count."""
        relative = self._root.inside(path)
        if relative in (path, "."):
            relative = path.lstrip(os.sep) if self._wide and not inside else ""
        forms = slashed(path), slashed(relative)
        folder, name = os.path.split(path)
        hit = self._hits.match(*forms) or (bool(name) and self._folder_matches(folder, inside))
        return hit and not self._exceptions.match(*forms)

    def _spellings(self, pattern: str) -> set[str]:
        """The pattern, and the same with the links in its fixed start resolved."""
        pattern = slashed(os.path.expanduser(pattern)).removeprefix("./").rstrip("/").removesuffix("/**") or "/"
        if pattern.startswith("**") and self._wide:
            return {pattern}
        parts = pattern.split("/")
        fixed = next((i for i, part in enumerate(parts) if glob.is_magic(part, flags=FLAGS)), len(parts))
        start = joined(self._root.path, "/".join([*parts[:fixed], ""]))
        # A link inside the repository must not widen what is allowed.
        follow = self._wide or os.path.isabs(pattern) or pattern.startswith("..")
        starts = {slashed(start), slashed(resolved(start) if follow else start)}
        return {"/".join([glob.escape(form, unix=True).rstrip("/"), *parts[fixed:]]) or "/" for form in starts}


class FileFilter:
    """A glob that an agent gives, on a relative path. Without a slash it matches a name at any depth.

    It also matches what it spells literally, since a path such as `app/[slug]/page.tsx` may be pasted as one.
    """

    def __init__(self, pattern: str, *, ignore_case: bool = False) -> None:
        self._negated = pattern.startswith("!")
        pattern = slashed(pattern).removeprefix("!").rstrip("/")
        start, rest = ("", pattern.removeprefix("./")) if "/" in pattern else ("**/", pattern)
        spellings = ["*"] if pattern == "." else dict.fromkeys([rest, glob.escape(rest, unix=True)])
        forms = [start + spelling + end for spelling in spellings for end in ("", "/**")]
        flags = FLAGS | (glob.IGNORECASE if ignore_case else glob.CASE)
        self._regex = _compiled(tuple(forms), flags)
        tail = rest.removeprefix("**/")
        is_anywhere = bool(start or tail != rest) and "/" not in tail and pattern != "."
        self._last_name = _compiled((tail,) if is_anywhere else (), flags)  # several times quicker, where it suffices
        # Every name with one of these endings matches, as for `*.py`. Nothing is quicker to test.
        is_ending = is_anywhere and not self._negated and re.fullmatch(r"\*\.\w+", tail)
        self.sure_endings = (tail[1:],) if is_ending else ()
        # Text that the name of every file which matches has, in some case.
        self.name_part = "" if self._negated or pattern == "." else _longest_literal(rest)

    def match(self, name: str) -> bool:
        name = slashed(name)
        return bool(self._last_name.match(name.rpartition("/")[2]) or self._regex.match(name)) != self._negated

    def match_one_of(self, names: Iterable[str]) -> bool:
        """For the names of one file from different folders."""
        return (all if self._negated else any)(map(self.match, names))


_compiled = lru_cache(256)(compile_globs)


def _longest_literal(pattern: str) -> str:
    """Of what stands before the first class, braces or escape, and after the last."""
    pieces = re.split(r"[\[\]{}\\]", pattern)
    return max((text.strip("/") for text in re.split(r"[*?]|//", f"{pieces[0]}*{pieces[-1]}")), key=len)
