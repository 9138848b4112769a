"""The environment of a command: the caller's, less credentials."""

import os
import re
import shutil
from collections.abc import Mapping

from deskmate.documents.scope import holds_environment
from deskmate.masking import find_secrets
from deskmate.settings.credentials import references
from deskmate.settings.model import Settings
from deskmate.system.places import PROGRAMS_FOLDER
from deskmate.wire.roots import within

_SECRET_NAME = re.compile(
    r"TOKEN(?!IZ)|SECRET|PASSW|PASSPHRASE|CREDENTIAL|AUTHORIZATION|WEBHOOK|CONNECTION_?STRING|(API|ACCESS|PRIVATE)_?KEY"
    r"|(^|_)(AUTH|OAUTH|PASS|PAT|COOKIES?|DSN|JWT|BEARER|CREDS|SALT)(_|$)|_(PWD|KEYS?|SESSION)$|^KEY$|^OP_SESSION_",
    re.IGNORECASE,
)
_SECRET_VALUE = re.compile(
    r"://[^/@\s]*:[^/@\s]+@|https?://[^/@\s]+@|-----BEGIN [A-Z ]*PRIVATE KEY|(?i:\bpassword=|authorization: )"
    r"|^(gh[pousr]_|github_pat_|glpat-|sk-|xox[abprs]-|AKIA)[\w-]{16,}"
)
# The ways to an editor, an agent of keys or a desktop, each of which acts with the user's full rights.
_HANDLES = ("NVIM", "NVIM_LISTEN_ADDRESS", "SSH_AGENT_PID", "GPG_AGENT_INFO", "VSCODE_IPC_HOOK_CLI", "TMUX")
_PROJECT_PROGRAMS = ((".venv", PROGRAMS_FOLDER), ("venv", PROGRAMS_FOLDER), ("node_modules", ".bin"))


def without_credentials(env: Mapping[str, str], settings: Settings) -> dict[str, str]:
    named = references(settings).variables
    values = {env[name] for name in named if len(env.get(name, "")) >= 8}
    kept = {
        name: value
        for name, value in env.items()
        if not (name in named or name in _HANDLES or _SECRET_NAME.search(name) or _SECRET_VALUE.search(value))
        and not any(secret in value for secret in values)
        and not find_secrets(value)
    }
    # Git fails outright if one of the settings that it counts is missing.
    if any(name.startswith("GIT_CONFIG_") for name in env.keys() - kept.keys()):
        kept.pop("GIT_CONFIG_COUNT", None)
    return {"PATH": os.defpath} | kept


def with_project_programs(env: Mapping[str, str], cwd: str, root: str, *, first: bool) -> dict[str, str]:
    """PATH gains the programs that the project has installed, those nearest to `cwd` before the root's."""
    folders = [cwd] if within(cwd, root) else [root]
    while folders[-1] != root:
        folders.append(os.path.dirname(folders[-1]))
    places = (os.path.join(folder, *names) for folder in folders for names in _PROJECT_PROGRAMS)
    found = [place for place in places if os.path.isdir(place) and os.pathsep not in place]
    result = {**env, "PATH": os.pathsep.join([*found, env["PATH"]] if first else [env["PATH"], *found])}
    if prefix := next((up for up in map(os.path.dirname, found) if holds_environment(up)), None):
        result["VIRTUAL_ENV"] = prefix
    return result


def trusted_program(name: str, env: Mapping[str, str], root: str) -> str | None:
    """A program for us to run outside the sandbox, and so never one that a command could have put there."""
    for folder in env["PATH"].split(os.pathsep):
        found = os.path.isabs(folder) and shutil.which(name, path=folder)
        if found and not within(found, root) and not within(os.path.realpath(found), root):
            return found
    return None
