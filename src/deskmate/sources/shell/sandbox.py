"""Putting a command inside bubblewrap."""

import asyncio
import contextlib
import os
import tempfile
from collections.abc import AsyncIterator, Mapping, Sequence
from typing import NamedTuple

from deskmate.base.activity import waiting
from deskmate.base.errors import Refused
from deskmate.base.processes import run
from deskmate.settings.paths import PathPolicy
from deskmate.settings.source import PROJECT_FILE, Config, Root
from deskmate.sources.shell.environment import trusted_program
from deskmate.sources.shell.placeholder import Placeholder
from deskmate.sources.shell.toolchains import SYSTEM
from deskmate.sources.shell.view import Mode, View, Viewer
from deskmate.wire.home import private_folder
from deskmate.wire.roots import within

_MOUNT_LIMIT = 2000
_ISOLATION = ("--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL")
_WAY_OUT = "The user can mend that, or set shell.sandbox to false to run commands with all of their own rights."
_PRIVATE_FOLDERS = (("TMPDIR", "/tmp"), ("XDG_CACHE_HOME", "/tmp/.cache"), ("npm_config_cache", "/tmp/.cache/npm"))


class Launch(NamedTuple):
    """How to start a command."""

    argv: Sequence[str]
    env: Mapping[str, str]
    descriptors: Sequence[int] = ()
    notes: Sequence[str] = ()


class Sandbox:
    """Builds bubblewrap's command line."""

    def __init__(self, root: Root, config: Config, policy: PathPolicy) -> None:
        self._root, self._config, self._policy = root, config, policy
        self._viewer: Viewer | None = None
        self._working: set[str] = set()
        self._project_file = Placeholder(os.path.join(root.path, PROJECT_FILE))
        config.changed.connect(self._forget)

    @contextlib.asynccontextmanager
    async def around(self, argv: Sequence[str], cwd: str, env: Mapping[str, str]) -> AsyncIterator[Launch]:
        """Bubblewrap itself gets no environment, since a variable such as LD_PRELOAD would act outside the sandbox."""
        program = await bubblewrap(env, self._root.path, self._working)
        self._viewer = self._viewer or Viewer(self._root, self._policy, self._config.current)
        with self._project_file.held(), contextlib.ExitStack() as files:
            with waiting("the sandbox to be laid out"):
                view = await asyncio.to_thread(self._viewer.view, env)
            if len(view.mounts) > _MOUNT_LIMIT:
                raise Refused(
                    f"the sandbox would need {len(view.mounts)} mounts, over the limit of {_MOUNT_LIMIT}; "
                    "the user can name folders instead of single files in mcp.deniedPaths and mcp.allowedPaths"
                )

            def descriptor(data: bytes) -> int:
                file = files.enter_context(tempfile.TemporaryFile(dir=private_folder()))
                file.write(data)
                file.seek(0)
                return file.fileno()

            contents = {path: descriptor(data) for path, data in view.replaced.items()}
            options = list(_ISOLATION)
            if self._config.current.shell.network:
                options.append("--share-net")
            handles = {
                path: self._handle(path, files)
                for path, mode in view.mounts.items()
                if mode != Mode.HIDDEN and within(path, self._root.path)
            }
            options += _mounts(view, handles, contents, env.get("HOME", "/"))
            for name, value in (dict(env) | dict(_PRIVATE_FOLDERS)).items():
                options += ["--setenv", name, value]
            listed = descriptor(b"".join(os.fsencode(option) + b"\0" for option in [*options, "--chdir", cwd]))
            descriptors = [listed, *contents.values(), *handles.values()]
            yield Launch([program, "--args", str(listed), "--", *argv], {}, descriptors, view.notes)

    def _handle(self, path: str, files: contextlib.ExitStack) -> int:
        """What is in the workspace is mounted by handle, since a running command could swap its name for a link."""
        with contextlib.suppress(OSError):
            handle = os.open(path, getattr(os, "O_PATH", 0))
            files.callback(os.close, handle)
            if os.readlink(f"/proc/self/fd/{handle}") == path:
                return handle
        raise Refused(f"{self._root.relative(path)} changed while the sandbox was being set up; ask again")

    def _forget(self) -> None:
        self._viewer = None


async def bubblewrap(env: Mapping[str, str], root: str, working: set[str]) -> str:
    """The program, once a trial has shown that it works here. `working` remembers those that have passed."""
    program = trusted_program("bwrap", env, root)
    if not program:
        raise Refused(f"no sandbox: bubblewrap (bwrap, Linux only) is not on the PATH. {_WAY_OUT}")
    if program not in working:
        trial = [program, *_ISOLATION, "--ro-bind", "/", "/", "--proc", "/proc", "/bin/sh", "-c", ":"]
        done = await run(trial, cwd="/", env={})
        if not done.status and b"--bind-fd" not in (await run([program, "--help"], cwd="/", env={})).stdout:
            raise Refused(f"no sandbox: this bubblewrap is too old, since it lacks --bind-fd. {_WAY_OUT}")
        if done.status:
            reason = done.stderr.decode(errors="replace").strip()[:300]
            raise Refused(f"no sandbox: bubblewrap does not work here ({reason}). {_WAY_OUT}")
        working.add(program)
    return program


def _mounts(view: View, handles: Mapping[str, int], contents: Mapping[str, int], home: str) -> list[str]:
    """Parents come first. The empty folders that lead to a mount turn read-only last, once all is in place."""
    options, sealed = ["--tmpfs", "/tmp"], []
    homes = [home] if os.path.isdir(home) and view.mode(home) == Mode.HIDDEN else []
    wanted = [*view.mounts, *view.links, *homes]
    for top in sorted({"/".join(path.split("/")[:3]) for path in wanted if path.startswith("/tmp/")}):
        if top not in view.mounts and top not in view.links:
            options += ["--tmpfs", top]
            sealed.append(top)
    options += (option for folder in homes for option in ("--dir", folder))
    options += (option for path, real in view.links.items() for option in ("--symlink", real, path))
    for path, mode in sorted(view.mounts.items()):
        if path in SYSTEM and os.path.islink(path):
            if view.mode("/") == Mode.HIDDEN:
                options += ["--symlink", os.readlink(path), path]
        elif path in handles:
            options += ["--bind-fd" if mode == Mode.WRITE else "--ro-bind-fd", str(handles[path]), path]
        elif mode == Mode.READ:
            options += ["--ro-bind", path, path]
        elif os.path.isdir(path):
            options += ["--tmpfs", path]
            sealed.append(path)
        elif os.path.exists(path):
            options += ["--ro-bind", os.devnull, path]  # devices are off there, so opening it is an error
    for path, descriptor in contents.items():
        if view.mode(path) != Mode.HIDDEN:
            options += ["--ro-bind-data", str(descriptor), path]
    options += ["--proc", "/proc", "--dev", "/dev"]
    sealed += [] if "/" in view.mounts else ["/"]
    return options + [option for path in sealed for option in ("--remount-ro", path)]
