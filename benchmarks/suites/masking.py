"""False hits of masks and of secret file names, on real projects that hold no secret, and the cost of a scan."""

import os
import tempfile
import time
import zipfile
from unittest import mock

from benchmarks.measuring import Figure
from deskmate.masking import find_secrets
from deskmate.settings.paths import PathPolicy
from deskmate.settings.source import Config, Root
from tests.support.corpus import wheel

PROJECTS = {"Django": "django==5.2.7", "Home Assistant": "homeassistant==2026.2.3"}


def measure():
    with tempfile.TemporaryDirectory() as home, mock.patch.dict(os.environ, DESKMATE_HOME=f"{home}/state"):
        root = Root(f"{home}/project")
        policy = PathPolicy(root, Config(root))
        for name, requirement in PROJECTS.items():
            with zipfile.ZipFile(wheel(requirement)) as archive:
                files = archive.namelist()
                denied = [file for file in files if policy.denial(f"{root.path}/{file}")]
                masks, characters, seconds = 0, 0, 0.0
                for text in (archive.read(file).decode(errors="replace") for file in files):
                    start = time.process_time()
                    masks += len(find_secrets(text))
                    seconds += time.process_time() - start
                    characters += len(text)
            yield Figure(f"Masks in {name}", f"{masks} in {characters / 1e6:.0f} MB", "", "", "0", not masks)
            yield Figure(f"Denied files in {name}", f"{len(denied)} of {len(files)}", "", "", "0", not denied)
            yield Figure(f"Scanning 30 KB of {name}", f"{seconds / characters * 3e7:.2f} ms", "", "", "", True)
