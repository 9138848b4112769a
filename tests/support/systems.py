"""What a test cannot count on under Windows, or under Wine. One that reaches such a thing is skipped there."""

import os
import sys

import _pytest.pathlib
import pytest

WINDOWS = sys.platform == "win32"
WINE = "WINELOADER" in os.environ and WINDOWS
HAS_SYMLINKS = not WINE  # which says that it has made one, and has not
# Without these, few programs start on Windows.
_SYSTEM_VARIABLES = ("SYSTEMROOT", "SYSTEMDRIVE", "COMSPEC", "PATHEXT", "TEMP", "TMP", "WINELOADER", "WINEDEBUG")
if WINE:  # as on Windows, where a program is therefore found as `name.EXE`
    os.environ["PATHEXT"] = os.environ["PATHEXT"].upper()


def not_on_windows(reason):
    return pytest.mark.skipif(WINDOWS, reason=f"on Windows, {reason}")


def home_variables(home):
    if not WINDOWS:
        return {"HOME": str(home)}
    data = {"APPDATA": str(home / "AppData/Roaming"), "LOCALAPPDATA": str(home / "AppData/Local")}
    return {"USERPROFILE": str(home), **data} | {
        name: os.environ[name] for name in _SYSTEM_VARIABLES if name in os.environ
    }


def skip_at_missing_calls():
    if WINDOWS:
        os.mkfifo = lambda *_: pytest.skip("Windows has no named pipes among files")
    if not HAS_SYMLINKS:
        _pytest.pathlib._force_symlink = lambda *_: None  # or each test with a temporary folder would be skipped
        os.symlink = lambda *_, **__: pytest.skip("Wine has no symbolic links")
