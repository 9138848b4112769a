"""The types of plain request. A type needs the rights of the tool whose name it carries."""

from collections.abc import Mapping
from types import MappingProxyType

from deskmate.compat.plain.knowledge import database, knowledge
from deskmate.compat.plain.outside import fetch, shell
from deskmate.compat.plain.repository import filesystem, git
from deskmate.tools.tool import Tool

TYPES: Mapping[str, Tool] = MappingProxyType(
    {"git": git, "filesystem": filesystem, "fetch": fetch, "shell": shell, "knowledge": knowledge, "database": database}
)
