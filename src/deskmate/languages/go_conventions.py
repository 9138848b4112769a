"""The ways in which Go and its standard library depend on a declaration without naming it."""

import re
from dataclasses import replace

from deskmate.languages.mentions import Clue, Definition, Kind, word_set
from deskmate.syntax.nodes import Node
from deskmate.syntax.parsed import Parsed
from deskmate.text.positions import Span

# Of interfaces that have no name, or whose package need not be imported.
_DUCK_METHODS = word_set(
    "Unwrap Is As Timeout Temporary String GoString Format Scan Value IsZero MarshalJSON UnmarshalJSON "
    "MarshalText UnmarshalText MarshalBinary UnmarshalBinary MarshalYAML UnmarshalYAML"
)
_ENCODERS = re.compile(r'"encoding/(?:json|xml|gob)"|`(?:json|xml|yaml|toml):"')


def with_conventions(definition: Definition, source: Parsed, span: Span) -> Definition:
    name = source.node_at(span)
    if not name or not (declared := name.parent):
        return definition
    before = Span(span.start - 1, span.start)  # the name has a verdict of its own
    if declared.kind == "function_declaration" and name.text in ("init", "main"):
        reason = "Go itself runs a function of this name"
        return replace(definition, clues=(Clue(before, reason),), keepers=(Clue(span, reason),))
    if definition.kind is Kind.MEMBER and (reason := _use_by_a_library(name, declared, source)):
        clues = () if declared.field("tag") else (Clue(before, reason, certain=False),)
        return replace(definition, clues=clues, keepers=(Clue(span, reason, certain=False),))
    if _is_counted_from(declared):
        return replace(definition, keepers=(Clue(span, "the constants after it get other values", certain=False),))
    return definition


def _use_by_a_library(name: Node, declared: Node, source: Parsed) -> str:
    if declared.kind != "field_declaration":
        return f"a library may look for {name.text} on any value" if name.text in _DUCK_METHODS else ""
    is_encoded = declared.field("tag") or _ENCODERS.search(source.text)
    return "it may be a key in encoded data" if is_encoded and name.text[0].isupper() else ""


def _is_counted_from(constant: Node) -> bool:
    group = constant.parent if constant.kind == "const_spec" else None
    return bool(group and any(group.descendants("iota")) and list(group.descendants("const_spec"))[-1] != constant)
