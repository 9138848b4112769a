"""A desk: a throwaway home and repository, with the real `deskmate` command run inside them."""

import contextlib
import json
import os
import shutil
import subprocess
import sysconfig
import tempfile
import time
from pathlib import Path

import psutil

from deskmate.wire.link import Link
from tests.support.agent import PATIENCE, Agent
from tests.support.corpus import CACHE
from tests.support.programs import need
from tests.support.systems import WINE, home_variables

SCRIPTS = sysconfig.get_path("scripts")
DESKMATE = shutil.which("deskmate", path=SCRIPTS)
# Tests ask far faster than an agent does, on machines that are busy with other tests.
RELAXED = {"mcp.maxRequestsPerSecond": 0, "mcp.readTimeout": 100_000, "mcp.timeout": 100_000}


def eventually(condition, seconds=30):
    """For effects that send no event, such as a process ending."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.02)
    return value


def gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def outside_environments(path):
    """The folders of a PATH, less those of another virtual environment, which would pass for the project's."""
    folders = path.split(os.pathsep)
    return [folder for folder in folders if folder == SCRIPTS or not (Path(folder).parent / "pyvenv.cfg").exists()]


class Desk:
    def __init__(self, root=None, scripts=SCRIPTS):
        self.command = os.path.join(scripts, "deskmate")
        self.base = Path(tempfile.mkdtemp(prefix="desk")).resolve()  # short, for the sake of socket paths
        self.home = self.base / "home"
        self.state = self.home / ".deskmate"
        self.state.mkdir(parents=True)
        self.root = Path(root) if root else self.base / "yard"
        self.env = {
            **home_variables(self.home),
            "PATH": os.pathsep.join([scripts, *outside_environments(os.environ["PATH"])]),
            "LANG": "C.UTF-8",
            "COC_MCP_STARTUP_TIMEOUT_MS": "60000",
            "GIT_CONFIG_NOSYSTEM": "1",
            # Keyed by content. In each new home, Go would work through its standard library again.
            "GOCACHE": str(CACHE / "go-build"),
            "GOPLSCACHE": str(CACHE / "gopls-cache"),
            "DESKMATE_PORTABLE": os.environ.get("DESKMATE_PORTABLE", ""),
        }
        # After a commit of many files, git would pack them in the background, beside whatever is timed.
        (self.home / ".gitconfig").write_text("[user]\nname = Test\nemail = test@example.com\n[gc]\nauto = 0\n")
        self.agents = []
        self.configure()
        if not root:
            self.root.mkdir()
            self._make_repository()

    def _make_repository(self):
        if WINE:  # which has no git
            self.write({".git/HEAD": "ref: refs/heads/main\n", ".git/objects/.keep": "", ".git/refs/.keep": ""})
        else:
            self.git("init", "-q", "-b", "main")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for agent in self.agents:
            agent.close()
        for record in self.records():
            with contextlib.suppress(psutil.NoSuchProcess):
                psutil.Process(record["pid"]).kill()
        logs = "".join(path.read_text("utf-8") for path in self.state.glob("roots/*/server.log"))
        shutil.rmtree(self.base, ignore_errors=True)
        assert "Traceback" not in logs or self.expects_traceback, logs

    expects_traceback = False

    def configure(self, settings=None):
        """Replace the settings file."""
        draft = self.state / "settings.new"
        draft.write_text(json.dumps(RELAXED | (settings or {})))
        draft.replace(self.state / "settings.json")

    def write(self, files):
        """Files by relative path, as text (written as UTF-8, line ends untouched) or bytes."""
        for name, content in files.items():
            path = self.root / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content.encode() if isinstance(content, str) else content)

    def git(self, *arguments, cwd=None):
        need("git")
        argv = ["git", *arguments]  # by name, so that the desk's own PATH chooses
        return subprocess.run(argv, cwd=cwd or self.root, env=self.env, check=True, capture_output=True).stdout.decode()

    def commit(self, message="work"):
        if not WINE:
            self.git("add", "-A")
            self.git("commit", "-qm", message)

    def run(self, *arguments, cwd=None, env=None, stdin=""):
        """The `deskmate` command, to its end."""
        return subprocess.run(
            [self.command, *arguments],
            cwd=cwd or self.root,
            env=self.env | (env or {}),
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            timeout=PATIENCE,
        )

    def bridge(self, *flags, cwd=None, env=None):
        """`deskmate mcp`, before any handshake."""
        self.agents.append(Agent([self.command, "mcp", *flags], cwd=cwd or self.root, env=self.env | (env or {})))
        return self.agents[-1]

    def agent(self, *flags, cwd=None, env=None):
        return self.bridge(*flags, cwd=cwd, env=env).initialize()

    def records(self):
        """The discovery files of the live servers, that of this desk's root first."""
        records = (json.loads(path.read_text()) for path in self.state.glob("run/coc-*.json"))
        live = (record for record in records if not gone(record["pid"]))
        return sorted(live, key=lambda record: record.get("workspaceRoot") != str(self.root))

    def status(self):
        """Asked on the server's socket, which is cheap enough to poll. `printed_status` runs the command."""
        records = self.records()
        if len(records) != 1:  # the command knows which server is meant
            return self.printed_status()
        with contextlib.closing(Link(records[0], PATIENCE).opened({"role": "control"})) as link:
            return link.request("coc/status")

    def wait_for_index(self, seconds=30):
        """Each question takes time from the build, so a long one is asked about less often."""
        eventually(lambda: self.status()["index"].endswith(" files") or time.sleep(seconds / 2000), seconds)

    def printed_status(self):
        return json.loads(self.run("status", "--json").stdout)
