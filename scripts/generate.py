"""Writes the files that derive from the code: the tool reference and the settings schema. A test keeps them current."""

import json
import re
from pathlib import Path

import msgspec

from deskmate.settings.model import Settings
from deskmate.tools.catalogue import TOOLS
from deskmate.tools.schema import schema_of

CHECKOUT = Path(__file__).parents[1]
MARK = "<!-- Everything below is written by scripts/generate.py. -->\n"


def tool_reference():
    lines = [(CHECKOUT / "docs/reference/tools.md").read_text().partition(MARK)[0] + MARK]
    for tool in TOOLS:
        lines += [f"## `{tool.name}`", "", f"Group `{tool.group}`. {tool.description}", ""]
        lines += [*_arguments(schema_of(tool.arguments)), ""]
    return "\n".join(lines)


def _arguments(schema, indent=""):
    for name, field in schema["properties"].items():
        if name == "offset":
            continue
        optional = "" if name in schema.get("required", ()) else "?"
        meaning = re.sub(r"([|*<])", r"\\\1", field.get("description", ""))
        kind = "" if _type(field) == "string" else f" ({_type(field)})"
        yield f"{indent}- `{name}{optional}`{kind}{meaning and ': '}{meaning}"
        if "properties" in field.get("items", {}):
            yield from _arguments(field["items"], "  ")


def _type(field):
    if "enum" in field:
        return ", ".join(f"`{value}`" for value in field["enum"])
    return f"list of {_type(field['items'])}s" if "items" in field else field.get("type", "any")


def settings_schema():
    """Each key may be nested or dotted. Its description is its row in the reference, which it must have."""
    page = (CHECKOUT / "docs/reference/settings.md").read_text()
    meanings = dict(re.findall(r"(?m)^\| `([\w.]+)` \| .*? \| (.*) \|$", page))
    definitions = msgspec.json.schema(Settings)["$defs"]
    properties = definitions.pop("Settings")["properties"]
    for section, entry in list(properties.items()):
        entry.pop("default", None)
        name = entry.get("$ref", "").rpartition("/")[2]
        fields = {f"{section}.{key}": field for key, field in definitions[name]["properties"].items()} if name else {}
        for key, field in (fields or {section: entry}).items():
            field["description"] = re.sub(r"\[(.*?)\]\(.*?\)", r"\1", meanings[key])
        properties |= {key: {"$ref": f"#/$defs/{name}/properties/{key.partition('.')[2]}"} for key in fields}
    head = {"$schema": "https://json-schema.org/draft/2020-12/schema", "title": "deskmate settings", "type": "object"}
    return json.dumps(head | {"properties": properties, "$defs": definitions}, indent=2) + "\n"


OUTPUTS = {"docs/reference/tools.md": tool_reference, "src/deskmate/settings/settings.schema.json": settings_schema}

if __name__ == "__main__":
    for path, build in OUTPUTS.items():
        (CHECKOUT / path).write_text(build())
