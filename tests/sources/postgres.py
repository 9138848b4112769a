"""A throwaway PostgreSQL on loopback. It refuses to run as root, so root starts it as `nobody`."""

import contextlib
import glob
import os
import pwd
import shutil
import socket
import stat
import subprocess
import tempfile
from pathlib import Path

import psycopg

from tests.support.desk import eventually
from tests.support.programs import need

ADMIN_PASSWORD = "admin-pw-5820"


class Postgres:
    def __init__(self, port):
        self.port = port

    def url(self, role="admin", password=ADMIN_PASSWORD):
        return f"postgresql://{role}:{password}@127.0.0.1:{self.port}/postgres"

    def run(self, statement):
        with psycopg.connect(self.url(), autocommit=True) as connection:
            cursor = connection.execute(statement)
            return cursor.fetchall() if cursor.description else None

    def answers(self):
        with contextlib.suppress(psycopg.OperationalError):
            return self.run("SELECT 1")


def unprivileged(programs):
    """The start of a command, and options for Popen. If `nobody` cannot reach them, root poses as it."""
    nobody = pwd.getpwnam("nobody")
    if os.geteuid():
        return [], {}
    if all(folder.stat().st_mode & stat.S_IXOTH for folder in programs.parents):
        return [], {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
    return [need("unshare"), f"--map-user={nobody.pw_uid}"], {}


@contextlib.contextmanager
def postgres():
    debian = sorted(glob.glob("/usr/lib/postgresql/*/bin/initdb"))
    programs = Path(debian[-1] if debian else need("initdb")).resolve().parent
    launcher, user = unprivileged(programs)
    with tempfile.TemporaryDirectory() as folder, socket.socket() as probe:
        if user:
            shutil.chown(folder, user["user"])
        Path(folder, "password").write_text(ADMIN_PASSWORD)
        quiet = {"cwd": folder, "stdout": subprocess.DEVNULL, "env": {"LC_ALL": "C"}, **user}
        options = "-D data -U admin -A scram-sha-256 --pwfile password -E UTF8 --no-sync"
        subprocess.run([*launcher, programs / "initdb", *options.split()], check=True, **quiet)
        probe.bind(("127.0.0.1", 0))
        server = Postgres(probe.getsockname()[1])
        probe.close()
        argv = [programs / "postgres", "-D", "data", "-F", "-h", "127.0.0.1", "-k", "", "-p", str(server.port)]
        with subprocess.Popen([*launcher, *argv], stderr=subprocess.DEVNULL, **quiet) as process:
            try:
                eventually(server.answers, 60)
                yield server
            finally:
                process.send_signal(3)  # its immediate shutdown
