"""rope, in one process for a project, so that it keeps what it has learned from one change to the next."""

import json
import subprocess
import weakref
from pathlib import Path

from benchmarks.other_servers import installed

ROPE = "rope==1.16.0"


class RopeProcess:
    """It ends when this object does."""

    def __init__(self, desk):
        command = [installed(ROPE) / "python", "-B", "-P", Path(__file__).with_name("rope_script.py")]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        self._process = subprocess.Popen(command, cwd=desk.root, env=desk.env, **pipes)
        weakref.finalize(self, self._process.communicate)

    def make(self, kind, path, line, column, arguments):
        """Its error, if any, and the seconds that it took."""
        request = {"kind": kind, "path": path, "line": line, "column": column, "arguments": arguments}
        print(json.dumps(request), file=self._process.stdin, flush=True)
        result = json.loads(self._process.stdout.readline())
        return result["error"], result["seconds"]
