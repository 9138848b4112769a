"""Where other programs keep their files."""

import os

from deskmate.system import MACOS, WINDOWS

PROGRAMS_FOLDER = "Scripts" if WINDOWS else "bin"  # of a Python environment
VIM_FOLDER = "vimfiles" if WINDOWS else ".vim"
NVIM_DATA_SUFFIX = "-data" if WINDOWS else ""
# Each is the variable that names a folder, and the folder when that is not set.
NVIM_DATA = ("LOCALAPPDATA", "~/AppData/Local") if WINDOWS else ("XDG_DATA_HOME", "~/.local/share")
if WINDOWS:
    APPLICATION_SETTINGS = ("APPDATA", "~/AppData/Roaming")
elif MACOS:
    APPLICATION_SETTINGS = ("", "~/Library/Application Support")
else:
    APPLICATION_SETTINGS = ("XDG_CONFIG_HOME", "~/.config")


def packages_folder(prefix: str, python: str) -> str:
    """In a Python environment. `python` is such as `python3.14`."""
    return os.path.join(prefix, *(["Lib"] if WINDOWS else ["lib", python]), "site-packages")
