"""ty, the Python language server that comes with deskmate."""

import os
import tomllib
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from pathspec import GitIgnoreSpec

from deskmate.base.processes import shipped_program
from deskmate.lsp.launch_context import LaunchContext
from deskmate.lsp.servers.ty_left_out import LeftOut
from deskmate.lsp.spec import (
    CheckingTraits,
    FileSync,
    NavigationTraits,
    RestartRules,
    ServerRole,
    Spec,
    Startup,
    locate,
    merged,
)
from deskmate.system.places import packages_folder

_ALWAYS_EXCLUDED = (".venv/", "node_modules/", "site-packages/", ".tox/", ".nox/", ".eggs/")
_EXCLUDED_BY_NAME = ("dist", "venv", "_build", "buck-out")  # by ty's default, though a project may keep code there
_NEWEST_PYTHON = "python3.14"  # with no environment, no syntax is taken for too new


def spec() -> Spec:
    return Spec(
        id="ty",
        command=shipped_program("ty"),
        args=("server",),
        languages=("python",),
        install="pip install ty",
        settings={
            "ty": {
                "diagnosticMode": "workspace",  # else a file that is not open has no diagnostics
                "configuration": {
                    "environment": {"python-platform": "all"},  # else code for other platforms has no references
                    "src": {"respect-ignore-files": False},  # else it passes over tracked files that a rule matches
                },
            }
        },
        prepare=_prepare,
        role=ServerRole(always=True),
        startup=Startup(finds_projects=True, pushes_settings=False, progress_is_indexing=False),
        restart=RestartRules(on_install=True),
        sync=FileSync(
            needs_open=False,
            lags=False,
            opens_mentions=False,
            trusts_mtime=True,
            stand_in="def __getattr__(name): ...\n",
        ),
        navigation=NavigationTraits(lists_all_symbols=True, implementations_are_subtypes=True, overrides_by="types"),
        checking=CheckingTraits(
            pulls_project=True,
            infers_returns=False,
            unsteady_word="Divergent",  # a type inferred from itself, which depends on the order of its threads
            exclusions=_exclusions,
            missing_module=r"Cannot resolve imported module `(\w+)",
        ),
    )


async def _prepare(spec: Spec, context: LaunchContext) -> Spec:
    options = merged(spec.initialization_options, None if context.trusted else {"untrustedWorkspace": True})
    left_out = LeftOut(context.root, context.files.tree)
    given = (spec.settings["ty"].get("configuration") or {}).get("src") or {}
    configuration = {
        "environment": {"python": _environment(context)},
        "src": {"exclude": [*_default_names(context.root), *left_out.patterns(), *given.get("exclude", ())]},
    }
    prepared = replace(
        spec,
        initialization_options=options,
        settings=merged(spec.settings, {"ty": {"configuration": configuration}}),
        restart=replace(spec.restart, outdated_by=left_out.is_outdated),
        checking=replace(spec.checking, must_readmit=left_out.must_readmit),
    )
    return await locate(prepared, context)


def _environment(context: LaunchContext) -> str:
    """Left to itself, ty puts the environment that it is installed in, ours, first. So it always gets one."""
    if found := context.files.environment.current():
        return found.prefix
    empty = os.path.join(context.folder, "no-environment")
    os.makedirs(packages_folder(empty, _NEWEST_PYTHON), exist_ok=True)
    return empty


def _default_names(root: str) -> list[str]:
    """Takes back ty's own exclusions by name, but not one that the project's configuration repeats."""
    table = _source_table(root)
    own = str(table.get("exclude", "")) if isinstance(table, dict) else ""
    return [*(f"!**/{name}/" for name in _EXCLUDED_BY_NAME if name not in own), "**/site-packages/"]


def _exclusions(root: str) -> Callable[[str], bool]:
    """ty answers "no diagnostics" for a file that it excludes, so we have to know which those are."""
    source = _source_table(root)
    try:
        excluded = GitIgnoreSpec.from_lines([*_ALWAYS_EXCLUDED, *map(_anchored, source.get("exclude", ()))])
        included = GitIgnoreSpec.from_lines(map(_anchored, source.get("include", ["**"])))
    except (ValueError, TypeError, AttributeError):  # ty reports the broken table itself
        return lambda path: False

    def excludes(path: str) -> bool:
        relative = os.path.relpath(path, root)
        return relative.startswith("..") or excluded.match_file(relative) or not included.match_file(relative)

    return excludes


def _anchored(pattern: str) -> str:
    return ("!/" if pattern.startswith("!") else "/") + pattern.removeprefix("!").removeprefix("./").lstrip("/")


def _source_table(root: str) -> Any:
    for name, keys in (("ty.toml", ("src",)), ("pyproject.toml", ("tool", "ty", "src"))):
        path = os.path.join(root, name)
        if os.path.isfile(path):
            try:
                with open(path, "rb") as file:
                    table = tomllib.load(file)
                for key in keys:
                    table = table[key]
            except (OSError, ValueError, KeyError, TypeError):
                return {}
            return table
    return {}
