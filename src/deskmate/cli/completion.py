"""What the shell offers after Tab. None of it starts a server."""

import contextlib
import os
from typing import TYPE_CHECKING

import typer

from deskmate.base.errors import DeskmateError
from deskmate.wire.groups import GROUPS
from deskmate.wire.home import home

if TYPE_CHECKING:
    from deskmate.tools.tool import Tool


def setups() -> list[tuple[str, str]]:
    from deskmate.setup.integrations import integrations

    return [(name, integration.title) for name, integration in integrations().items()]


def groups(incomplete: str) -> list[str]:
    *chosen, _ = incomplete.split(",")
    return [",".join([*chosen, group]) for group in GROUPS if group not in chosen]


def tools() -> list[tuple[str, str]]:
    return [(tool.name, tool.description.partition(". ")[0][:70]) for tool in _tools()]


def arguments(context: typer.Context, incomplete: str) -> list[str]:
    offers = arguments_of(context.params.get("tool") or "")
    # Bash makes three words of KEY=VALUE, and replaces only the last.
    match os.environ.get("COMP_WORDS", "").split("\n")[: int(os.environ.get("COMP_CWORD", 0))]:
        case [*_, "--allow", "="]:
            return groups(incomplete)
        case [*_, key, "="]:
            return [value for name, _, value in (offer.partition("=") for offer in offers) if name == key and value]
    return offers


def arguments_of(tool_name: str) -> list[str]:
    from deskmate.tools.schema import schema_of

    schemas = (schema_of(tool.arguments) for tool in _tools() if tool.name == tool_name)
    properties = next(schemas, {}).get("properties", {})
    return [f"{name}={value}" for name, field in properties.items() for value in field.get("enum", [""])]


def _tools() -> list["Tool"]:
    from deskmate.compat.coc import EXTRA_TOOLS
    from deskmate.settings.access import Client
    from deskmate.settings.source import Config, Root
    from deskmate.tools.catalogue import TOOLS, Catalogue

    with contextlib.suppress(DeskmateError):
        return Catalogue(Config(Root(home())), EXTRA_TOOLS).listed(Client(frozenset(GROUPS)))
    return list(TOOLS)
