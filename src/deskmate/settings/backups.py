"""The names under which editors, merge tools and people keep copies of a file."""

import os
import re

_SUFFIXES = "bak|backup|old|orig|save|saved|tmp|temp|swp|swo|swn|kate-swp|un~|rej|copy|disabled|dec|decrypted"
_MARKS = re.compile(
    rf"""
    (?: \.~\d+~ | ~\d* | [._-](?:{_SUFFIXES})(?:[._-]?\d+)? | ___jb_(?:old|tmp)___ | \.\d+ )$   # at the end
    | ^\.?\#(?!$) | \#$                                                                     # Emacs
    | (?: _\d{{14}} | \ copy(?:\ \d+)? | \ -\ copy | \ \(\d+\) | \.(?:bak|old|orig)
        | _(?:BACKUP|BASE|LOCAL|REMOTE)_\d+ )
      (?=\.\w+$|$)                                                                          # before the extension
    """,
    re.VERBOSE | re.IGNORECASE,
)
_HIDDEN_COPIES = (".swp", ".swo", ".swn", ".un~", ".kate-swp")  # these put a dot before the name too
_ROUNDS = 3


def originals(path: str) -> list[str]:
    """The paths that this one may be a copy of, going by its name."""
    folder, name = os.path.split(path)
    names = []
    for _ in range(_ROUNDS):
        plain = _MARKS.sub("", name)
        if plain in (name, ""):
            break
        names.append(plain)
        if name.endswith(_HIDDEN_COPIES):
            names.append(plain.removeprefix("."))
        name = plain
    return [os.path.join(folder, name) for name in names]
