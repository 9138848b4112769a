"""How to install a program on this machine, going by the package managers that it has."""

import shutil
from functools import cache
from types import MappingProxyType

# For each source of packages: its programs, each with the command that installs. The system's own come first.
_MANAGERS = MappingProxyType(
    {
        "apt": (("apt-get", "sudo apt-get install"),),
        "dnf": (("dnf", "sudo dnf install"),),
        "pacman": (("pacman", "sudo pacman -S"),),
        "zypper": (("zypper", "sudo zypper install"),),
        "apk": (("apk", "sudo apk add"),),
        "brew": (("brew", "brew install"),),
        "winget": (("winget", "winget install"),),
        "scoop": (("scoop", "scoop install"),),
        "conda": (
            ("pixi", "pixi global install"),
            *((name, f"{name} install -c conda-forge") for name in ("mamba", "conda", "micromamba")),
        ),
    }
)


def install_hint(otherwise: str, **packages: str) -> str:
    """The command of the first manager here that has the program. `packages` are its names, by source."""
    commands = (f"{line} {packages[source]}" for source, line in _at_hand() if source in packages)
    return next(commands, otherwise)


def common_package_hint(name: str) -> str:
    """For a program that the systems' managers all know by one name."""
    return install_hint(f"install {name}", **dict.fromkeys(_MANAGERS.keys() - {"conda"}, name))


@cache
def _at_hand() -> list[tuple[str, str]]:
    return [(source, line) for source, known in _MANAGERS.items() for name, line in known if shutil.which(name)]
