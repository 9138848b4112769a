"""Stands in for `deskmate`, and holds an edit back from the editor until the file ~/release appears."""

import subprocess
import sys
import time
from pathlib import Path

link = subprocess.Popen(["deskmate", *sys.argv[1:]], stdout=subprocess.PIPE)
release = Path.home() / "release"
while header := link.stdout.readline():
    frame = header + link.stdout.read(int(header.split()[1]) + 2)
    late = b'"deskmate/edit"' in frame
    while late and not release.exists():
        time.sleep(0.02)
    sys.stdout.buffer.write(frame)
    sys.stdout.buffer.flush()
    if late:
        release.unlink()
sys.exit(link.wait())
