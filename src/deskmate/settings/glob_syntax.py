"""The dialect of our globs."""

import re
from collections.abc import Iterable

from wcmatch import glob

from deskmate.base.errors import BadInput

FLAGS = glob.GLOBSTAR | glob.DOTGLOB | glob.BRACE | glob.FORCEUNIX


def compile_globs(patterns: Iterable[str], flags: int) -> re.Pattern[str]:
    try:
        # One at a time, since the limit on what braces expand to is for a whole call.
        regexes = [regex for pattern in patterns for regex in glob.translate(pattern, flags=flags)[0]]
        return re.compile("|".join(regexes) or "(?!)")
    except Exception as error:  # wcmatch's own errors have no common base
        raise BadInput(f"bad glob: {error}") from None


def check_glob(pattern: str) -> None:
    """For one from the settings, before it comes into force."""
    if "\0" in pattern:
        raise BadInput("bad glob: it holds a NUL")
    compile_globs([pattern], FLAGS)
