"""A throwaway MariaDB on loopback. DESKMATE_TEST_MYSQLD names a MySQL server's program, to test that in its place."""

import contextlib
import os
import socket
import subprocess
import tempfile
from pathlib import Path

import pymysql

from tests.support.desk import eventually
from tests.support.programs import need

MYSQLD = os.environ.get("DESKMATE_TEST_MYSQLD")
ADMIN_PASSWORD = "admin-pw-5820"


class MariaDB:
    def __init__(self, port):
        self.port = port

    def url(self, user="admin", password=ADMIN_PASSWORD, rest="shop"):
        return f"mysql://{user}:{password}@127.0.0.1:{self.port}/{rest}"

    def run(self, *statements):
        options = {"host": "127.0.0.1", "port": self.port, "user": "admin", "password": ADMIN_PASSWORD}
        with pymysql.connect(**options, database="shop", autocommit=True) as connection:
            cursor = connection.cursor()
            for statement in statements:
                cursor.execute(statement)
            return list(cursor.fetchall())

    def answers(self):
        with contextlib.suppress(pymysql.Error):
            return self.run("SELECT 1")


@contextlib.contextmanager
def mariadb():
    program = MYSQLD or need("mariadbd")
    with tempfile.TemporaryDirectory() as folder, socket.socket() as probe:
        common = ["--no-defaults", f"--datadir={folder}/data"]
        common += ["--user=root"] if os.geteuid() == 0 else []
        quiet = {"cwd": folder, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        if MYSQLD:
            subprocess.run([program, *common, "--initialize-insecure"], check=True, **quiet)
            common.append("--mysqlx=OFF")
        else:
            common.append("--innodb-log-file-size=8M")
            subprocess.run([need("mariadb-install-db"), *common, "--skip-test-db", "--force"], check=True, **quiet)
        Path(folder, "start.sql").write_text(
            f"CREATE DATABASE shop CHARACTER SET utf8mb4;\nCREATE USER admin IDENTIFIED BY '{ADMIN_PASSWORD}';\n"
            "GRANT ALL ON *.* TO admin WITH GRANT OPTION;\n"
        )
        probe.bind(("127.0.0.1", 0))
        server = MariaDB(probe.getsockname()[1])
        probe.close()
        places = ["--bind-address=127.0.0.1", f"--port={server.port}", f"--socket={folder}/socket"]
        argv = [program, *common, *places, "--skip-name-resolve", f"--init-file={folder}/start.sql"]
        with subprocess.Popen(argv, **quiet) as process:
            try:
                eventually(server.answers, 120)
                yield server
            finally:
                process.kill()
