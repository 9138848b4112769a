"""Where deskmate keeps things. `XDG_*` is not consulted: some clients strip those variables and some keep them."""

import os
from _blake2 import blake2b  # `hashlib` has the same, and loads OpenSSL, which would add a third to the bridge

from deskmate.system.paths import resolved


def home() -> str:
    return resolved(os.path.expanduser(os.environ.get("DESKMATE_HOME") or "~/.deskmate"))


def settings_file() -> str:
    return os.path.join(home(), "settings.json")


def run_folder() -> str:
    """Where servers put their discovery files and sockets."""
    return os.path.abspath(os.path.expanduser(os.environ.get("COC_MCP_DIR") or os.path.join(home(), "run")))


def private_folder(*names: str) -> str:
    """A folder under the home, created if need be, that only this user can enter."""
    path = home()
    os.makedirs(path, mode=0o700, exist_ok=True)
    if os.stat(path).st_mode & 0o077:
        os.chmod(path, 0o700)
    for name in names:
        path = os.path.join(path, name)
        os.makedirs(path, mode=0o700, exist_ok=True)
    return path


def state_folder(root: str) -> str:
    """The folder for one workspace's lock, log and journal."""
    return private_folder("roots", os.path.basename(state_path(root)))


def state_path(root: str) -> str:
    """Where that folder is, whether or not it exists."""
    return os.path.join(home(), "roots", digest(os.fsencode(root))[:16])


def digest(data: bytes) -> str:
    """A file name that stands for this data."""
    return blake2b(data, digest_size=16).hexdigest()
