"""Starting, limiting and ending processes. The bridge imports this, so all else is imported when it is needed."""

import contextlib
import os
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

from deskmate.system import WINDOWS

if TYPE_CHECKING:
    import subprocess

HAS_UNIX_SOCKETS = not WINDOWS
ARGUMENT_BYTES = 30_000 if WINDOWS else 200_000  # that one command can safely be given
# Blocks until our end of the pipe closes, which the kernel does even if we are killed, then ends the group.
_GUARD = 'read _; kill -s KILL -- "-$0"'
_NICENESS = 10


def prepare_command_line() -> None:
    """The first thing that `deskmate` does."""
    if sys.platform == "win32":
        os.environ["NODEFAULTCURRENTDIRECTORYINEXEPATH"] = "1"  # or a repository's `git.exe` would be found first
        for stream in (sys.stdin, sys.stdout, sys.stderr):  # a pipe gets a legacy code page, which few names fit
            if reconfigure := getattr(stream, "reconfigure", None):
                reconfigure(encoding="utf-8", errors=stream.errors)
    elif sys.getfilesystemencoding() == "ascii":  # as some locales leave it
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])


def start_detached(argv: Sequence[str], **options: Any) -> "subprocess.Popen[bytes]":
    """Start a process that outlives this one and its group. It has to call `detach`."""
    import subprocess

    if sys.platform == "win32":
        # A console without a window, which its children share. With none, each would open a window of its own.
        options["creationflags"] = flags = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
        with contextlib.suppress(PermissionError):  # from a job that lets nothing leave it
            return subprocess.Popen(argv, **options | {"creationflags": flags | subprocess.CREATE_BREAKAWAY_FROM_JOB})
    return subprocess.Popen(argv, start_new_session=True, **options)


def detach() -> None:
    """Become a server."""
    if sys.platform == "win32":
        from deskmate.system.windows import Job

        Job(os.getpid())  # never closed, so that all our children end with us
    else:
        if os.fork():  # so that the launcher has no child to reap or to take down with it
            os._exit(0)
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        with contextlib.suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(hard, 4096)), hard))


def limit_this_process(seconds: int, memory: int) -> None:
    """For a worker, which must end even if the server is killed. On Windows the server's job sees to that."""
    if sys.platform == "win32":
        from deskmate.system.windows import Job

        Job(os.getpid(), memory_limit=memory)
    else:
        import resource
        import signal

        signal.alarm(seconds)
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        with contextlib.suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_DATA, (memory, memory))


def lower_priority() -> None:
    if sys.platform == "win32":
        from deskmate.system import windows

        windows.lower_priority()
    else:
        os.nice(_NICENESS)


def has_outlived(parent: int) -> bool:
    """Whether the process that this one works for has ended. On Windows they end together."""
    return not WINDOWS and parent not in (os.getpid(), os.getppid())


def guard_group(pid: int) -> Callable[[], None]:
    """Have a child's group end when we do, however that is. Call the result to end it sooner."""
    if sys.platform == "win32":
        from deskmate.system.windows import Job

        return Job(pid).close
    import subprocess

    silent = subprocess.DEVNULL
    argv = ["/bin/sh", "-c", _GUARD, str(pid)]
    guard = subprocess.Popen(argv, stdin=subprocess.PIPE, stdout=silent, stderr=silent, start_new_session=True)

    def end() -> None:
        end_group(pid)
        guard.kill()
        guard.communicate()

    return end


def end_group(pid: int) -> None:
    """Kill a child that was started in a session of its own, and what it has started."""
    if sys.platform == "win32":
        import psutil

        with contextlib.suppress(psutil.Error):
            leader = psutil.Process(pid)
            for process in [leader, *leader.children(recursive=True)]:
                with contextlib.suppress(psutil.Error):
                    process.kill()
    else:
        import signal

        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(pid, signal.SIGKILL)


def interrupt_group(pid: int) -> bool:
    """As Ctrl-C would. False on Windows, where that would reach all who share our console."""
    if sys.platform != "win32":
        import signal

        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(pid, signal.SIGINT)
    return not WINDOWS


def is_alive(pid: int) -> bool:
    try:
        if sys.platform == "win32":  # there, signal 0 would interrupt the process
            import _winapi

            handle = _winapi.OpenProcess(_winapi.SYNCHRONIZE, False, pid)
            has_ended = _winapi.WaitForSingleObject(handle, 0) == _winapi.WAIT_OBJECT_0
            _winapi.CloseHandle(handle)
            return not has_ended
        os.kill(pid, 0)
    except PermissionError:
        pass
    except (OSError, OverflowError):
        return False
    return True


def starter_pid() -> int:
    """The program that ran `deskmate`. On Windows, launchers stay between the two."""
    if WINDOWS:
        import psutil

        with contextlib.suppress(psutil.Error):
            process = psutil.Process()
            while parent := process.parent():
                is_own_launcher = sys.prefix != sys.base_prefix and process.pid == os.getpid()  # an environment's
                if not is_own_launcher and parent.name().lower() not in ("deskmate.exe", "cmd.exe"):
                    return parent.pid
                process = parent
    return next(ancestor_pids(), 0)


def ancestor_pids() -> Iterator[int]:
    """The nearest first, which is most often the one sought and needs no import. Wine fails at `os.getppid`."""
    if not WINDOWS:
        yield os.getppid()
    import psutil

    with contextlib.suppress(psutil.Error):
        parents = psutil.Process().parents()
        yield from (process.pid for process in (parents if WINDOWS else parents[1:]))


def has_input(timeout: float | None) -> bool:
    """Whether standard input can be read, waiting for at most that long. It is not read."""
    if sys.platform == "win32":
        from deskmate.system import windows

        # A read that waits would hold up every other call on the pipe, so it is polled, less often as time passes.
        start = time.monotonic()
        while not windows.has_input():
            waited = time.monotonic() - start
            if timeout is not None and waited >= timeout:
                return False
            time.sleep(min(0.001 + waited / 100, 0.02))
        return True
    import select

    return bool(select.select([0], [], [], timeout)[0])
