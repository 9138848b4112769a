"""The folders that the programs on a PATH need, and no more: `~/bin` must not bring the home folder with it."""

import contextlib
import glob
import os
import re
from collections.abc import Iterator, Mapping

from deskmate.wire.roots import within

SYSTEM = ("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32", "/etc", "/nix/store", "/gnu/store")
_SHARED = ("/tmp", "/var", "/var/tmp", "/run", "/home", "/mnt", "/media", "/srv")
_NEVER = ("/proc", "/sys", "/dev")
# What lies beside `bin`, by a sign of the kind of installation. Any other folder may be the user's own work.
_BESIDE = (
    ("bin", "lib lib64 libexec pyvenv.cfg"),
    ("include", "include share"),
    ("conda-meta", "conda-meta share ssl etc x86_64-conda-linux-gnu aarch64-conda-linux-gnu"),
    ("pkg/tool", "pkg src api go.env VERSION"),
    ("jmods", "conf jmods release"),
    ("Cellar", "Cellar opt"),
    ("shims", "shims versions version installs plugins pyenv.d rbenv.d"),
    ("bin/cargo", "registry git"),
)
_VENV_HOME = re.compile(r"^home\s*=\s*(/.*?)\s*$", re.MULTILINE)


class Toolchains:
    """Finds the folders to show for a PATH."""

    def __init__(self, root: str, env: Mapping[str, str]) -> None:
        self._root, self._env = root, env
        self._homes = {os.path.realpath(home) for home in (env.get("HOME"), os.path.expanduser("~")) if home}
        self._seen: set[str] = set()
        self.of_programs: set[str] = set()  # of the `paths`, those that were named for their programs

    def paths(self) -> list[str]:
        found: set[str] = set()
        entries = [os.path.normpath(entry) for entry in self._env["PATH"].split(os.pathsep) if os.path.isabs(entry)]
        for entry in [*entries, os.path.join(self._root, ".venv/bin"), os.path.join(self._root, "venv/bin")]:
            found.update(self._for_programs(entry, follow=True))
        return sorted(path for path in found if os.path.exists(path) and self._may_show(path))

    def _for_programs(self, folder: str, *, follow: bool) -> Iterator[str]:
        if folder in self._seen:
            return
        self._seen.add(folder)
        prefix = os.path.dirname(folder)
        yield from self._base_python(prefix)
        if self._is_writable(folder) or not self._is_narrow(folder):
            return
        self.of_programs.add(folder)
        yield folder
        if os.path.basename(folder) in ("bin", "sbin", "shims") and self._is_narrow(prefix):
            for sign, names in _BESIDE:
                if os.path.exists(os.path.join(prefix, sign)):
                    yield from (os.path.join(prefix, name) for name in names.split() if not _is_data(prefix, name))
            if os.path.exists(os.path.join(folder, "rustup")):
                yield self._env.get("RUSTUP_HOME") or os.path.join(self._env.get("HOME", ""), ".rustup")
        if follow and folder not in ("/usr/bin", "/usr/sbin", "/bin", "/sbin"):
            yield from self._linked(folder)

    def _linked(self, folder: str) -> Iterator[str]:
        """Installers such as pipx put links on the PATH, and the programs elsewhere."""
        with contextlib.suppress(OSError), os.scandir(folder) as entries:
            for entry in entries:
                if not entry.is_symlink() or not entry.is_file() or not os.access(entry, os.X_OK):
                    continue
                step = os.path.normpath(os.path.join(os.path.realpath(folder), os.readlink(entry)))
                for target in () if self._is_writable(step) else (step, os.path.realpath(step)):
                    if "/node_modules/" in target:  # a package needs its neighbours
                        yield target.partition("/node_modules/")[0] + "/node_modules"
                    elif os.path.basename(os.path.dirname(target)) == "bin":
                        yield from self._for_programs(os.path.dirname(target), follow=False)
                    else:
                        yield target

    def _base_python(self, prefix: str) -> Iterator[str]:
        """A command can rewrite a virtual environment, so what it names must really be a Python."""
        settings = os.path.join(prefix, "pyvenv.cfg")
        if not os.path.isfile(settings):
            return
        with contextlib.suppress(OSError), open(settings, errors="replace") as file:
            if found := _VENV_HOME.search(file.read(10_000)):
                home = os.path.normpath(found[1])
                library = os.path.join(glob.escape(os.path.dirname(home)), "lib/python3*/os.py")
                if os.path.basename(home) == "bin" and glob.glob(library):
                    yield from self._for_programs(home, follow=False)

    def _may_show(self, path: str) -> bool:
        in_system = any(within(path, folder) for folder in SYSTEM)
        return os.path.isabs(path) and not in_system and not self._is_writable(path) and self._is_narrow(path)

    def _is_writable(self, path: str) -> bool:
        """Whether the way to it leads through the workspace, where a command could have bent it with a link."""
        while not within(os.path.realpath(path), self._root):
            if path == (path := os.path.dirname(path)):
                return False
        return True

    def _is_narrow(self, path: str) -> bool:
        real = os.path.realpath(path)
        holds_much = real in _SHARED or any(within(inner, real) for inner in (*self._homes, self._root))
        return not holds_much and not any(within(real, folder) for folder in _NEVER)


def _is_data(prefix: str, name: str) -> bool:
    """`~/.local/share` is every application's data."""
    return name == "share" and os.path.basename(prefix) == ".local"
