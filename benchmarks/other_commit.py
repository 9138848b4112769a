"""Another commit of deskmate, installed into the cache with the dependencies that it pinned."""

import subprocess
import sys
import tempfile
from pathlib import Path

from filelock import FileLock

from tests.support.corpus import CACHE

REVISION = "1ef998b"  # 0.1.0; `--against` sets another
CHECKOUT = Path(__file__).parents[1]


def installed():
    """The commit's short hash, and the folder of its commands."""
    resolve = ["git", "rev-parse", "--verify", "--short=7", "--end-of-options", f"{REVISION}^{{commit}}"]
    commit = subprocess.check_output(resolve, cwd=CHECKOUT, text=True).strip()
    folder = CACHE / "commits" / commit
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{folder}.lock"), tempfile.TemporaryDirectory() as source:
        if not (folder / "complete").exists():
            archive = subprocess.check_output(["git", "archive", commit], cwd=CHECKOUT)
            subprocess.run(["tar", "-x"], input=archive, cwd=source, check=True)
            subprocess.run([sys.executable, "-m", "venv", "--clear", folder], check=True)
            install = [folder / "bin/pip", "install", "-q", "-c", "constraints.txt", "."]
            subprocess.run(install, cwd=source, check=True, stdout=sys.stderr)
            (folder / "complete").touch()
    return commit, str(folder / "bin")
