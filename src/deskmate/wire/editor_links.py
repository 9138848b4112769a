"""Where each running `deskmate lsp` works, so that a new server knows which editors have yet to join it."""

import contextlib
import json
import os
from collections.abc import Collection

from deskmate.system.processes import is_alive
from deskmate.wire.home import home, private_folder
from deskmate.wire.roots import covers

_FOLDER = "links"

Whereabouts = tuple[str, str | None]  # a folder, and its repository


def announce(places: Collection[Whereabouts]) -> None:
    """This process will join the servers that cover these."""
    with contextlib.suppress(OSError):
        path = os.path.join(private_folder(_FOLDER), str(os.getpid()))
        with open(f"{path}.new", "w") as file:
            json.dump(list(places), file)
        os.replace(f"{path}.new", path)


def bound_for(root: str) -> dict[int, float]:
    """By pid, when each link that will join this root last said so. The files of dead ones are removed on the way."""
    try:
        entries = list(os.scandir(os.path.join(home(), _FOLDER)))
    except OSError:
        return {}
    found = {}
    for entry in (entry for entry in entries if entry.name.isdecimal()):
        with contextlib.suppress(OSError, ValueError, TypeError), open(entry, "rb") as file:
            if not is_alive(int(entry.name)):
                os.unlink(entry)
            elif any(covers(root, *place) for place in json.load(file)):
                found[int(entry.name)] = entry.stat().st_mtime
    return found
