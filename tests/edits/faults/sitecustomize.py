"""Loaded into a real server through PYTHONPATH. It stops or fails the Nth change that a commit makes to a disk.

The file named by FAULT holds `kill N`, `fail N` or `full N`. It is removed when the fault has struck.
With `full`, nothing can be created for the rest of that commit, except in room that the commit itself has freed.
With `append N NAME...` or `overwrite N NAME...`, those files are written to just before, as by another program.
`stall` appends too, and then holds the commit until the file is there again.

With FOREIGN_DISK, the workspace looks as it would outside Linux: names ignore case, and there are no extended
attributes.
"""

import errno
import os
import signal
import sys
import time

CHANGES = {"os.rename", "os.remove", "os.mkdir", "os.rmdir", "os.symlink"}


class Fault:
    def __init__(self, control):
        self.control, self.kind, self.left, self.full, self.room = control, None, 0, False, 0

    def audit(self, event, arguments):
        writes = event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)
        path = str(arguments[0]).replace(os.sep, "/") if writes or event in CHANGES else ""
        if writes and path.endswith("/journal/new"):  # a commit begins
            self.kind, self.full, self.room = None, False, 0
            if os.path.exists(self.control):
                with open(self.control) as file:
                    self.kind, number, *self.paths = file.read().split()
                self.left = int(number)
        if "/yard/" in path or "/journal/" in path:
            self.step(creates=event in ("os.mkdir", "os.symlink") or (writes and arguments[2] & os.O_CREAT))
            self.room += event in ("os.remove", "os.rmdir") and not path.endswith("~")

    def step(self, creates):
        self.left -= 1
        if self.kind and self.left == 0:
            kind, self.kind = self.kind, None
            os.unlink(self.control)
            if kind in ("append", "overwrite", "stall"):
                for path in self.paths:
                    with open(path, "w" if kind == "overwrite" else "a") as file:
                        file.write("theirs\n")
                while kind == "stall" and not os.path.exists(self.control):
                    time.sleep(0.01)
                return
            if kind == "kill":
                os.kill(os.getpid(), getattr(signal, "SIGKILL", signal.SIGTERM))  # on Windows, any number kills
            self.full = kind == "full"
            raise OSError(errno.ENOSPC if self.full else errno.EIO, "No space left" if self.full else "I/O error")
        if self.full and creates:
            if not self.room:
                raise OSError(errno.ENOSPC, "No space left")
            self.room -= 1


def be_foreign():
    listdir = os.listdir

    def as_spelt_on_disk(path):
        if not isinstance(path, str) or "/yard/" not in path:
            return path
        folder, name = os.path.split(path)
        folder = as_spelt_on_disk(folder)
        try:
            return os.path.join(folder, next((n for n in listdir(folder) if n.lower() == name.lower()), name))
        except OSError:
            return path

    def ignoring_case(function):
        return lambda path, *arguments, **options: function(as_spelt_on_disk(path), *arguments, **options)

    for name in ("stat", "lstat", "open", "listdir", "access"):
        setattr(os, name, ignoring_case(getattr(os, name)))
    del os.listxattr


if "deskmate.server" in sys.orig_argv:
    sys.addaudithook(Fault(os.environ["FAULT"]).audit)
    if "FOREIGN_DISK" in os.environ and sys.platform == "linux":
        be_foreign()
