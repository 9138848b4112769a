"""The ways in which Go and its standard library depend on a declaration without naming it."""

import re
from dataclasses import replace

from deskmate.languages.go_modules import read_imports
from deskmate.languages.mentions import Clue, Definition, Kind, word_set
from deskmate.syntax.nodes import Node
from deskmate.syntax.parsed import Parsed
from deskmate.text.positions import Span

# Of interfaces that have no name, or whose package need not be imported.
_DUCK_METHODS = word_set(
    "Unwrap Is As Timeout Temporary String GoString Format Scan Value IsZero MarshalJSON UnmarshalJSON "
    "MarshalText UnmarshalText MarshalBinary UnmarshalBinary MarshalYAML UnmarshalYAML"
)
_ENCODINGS = word_set("json xml gob yaml toml")
_PRINTED_BY = word_set("String Error GoString Format")
_RUN_BY_GO = ("init", "main")
_TEST_NAME = re.compile(r"(?:Test|Benchmark|Fuzz|Example)(?![a-z])")


def with_conventions(definition: Definition, source: Parsed, span: Span) -> Definition:
    name = source.node_at(span)
    if not name or not (declared := name.parent):
        return definition
    before = Span(span.start - 1, span.start)  # the name has a verdict of its own
    if declared.kind == "function_declaration" and name.text in _RUN_BY_GO:
        reason = "Go itself runs a function of this name"
        return replace(definition, clues=(Clue(before, reason),), keepers=(Clue(span, reason),))
    if definition.kind is Kind.MEMBER and (reason := _use_by_a_library(name, declared, source)):
        is_named = declared.field("tag") and (has_key(declared, source) or not encodes(source))
        clues = () if is_named else (Clue(before, reason, certain=False),)
        return replace(definition, clues=clues, keepers=(Clue(span, reason, certain=False),))
    if _is_counted_from(declared):
        return replace(definition, keepers=(Clue(span, "the constants after it get other values", certain=False),))
    return definition


def _use_by_a_library(name: Node, declared: Node, source: Parsed) -> str:
    if declared.kind != "field_declaration":
        return f"a library may look for {name.text} on any value" if name.text in _DUCK_METHODS else ""
    is_encoded = declared.field("tag") or encodes(source)
    return "it may be a key in encoded data" if is_encoded and name.text[0].isupper() else ""


def encodes(source: Parsed) -> bool:
    """Whether a file imports an encoder, or tags a field for one."""
    tagged = (key for tag in source.captures("tags").get("tag", ()) for key in _keys_in(tag))
    return bool(_imported_encodings(source) or any(tagged))


def has_key(field: Node, source: Parsed) -> bool:
    """Whether its tag gives it a name of its own in each encoding that is in sight."""
    keys = {encoding: key for tag in field.fields("tag") for encoding, key in _keys_in(tag).items()}
    return bool(keys) and all(map(keys.get, keys.keys() | _imported_encodings(source)))


def _imported_encodings(source: Parsed) -> set[str]:
    return {part.partition(".")[0] for each in read_imports(source) for part in each.module.split("/")} & _ENCODINGS


def _keys_in(tag: Node) -> dict[str, str]:
    """By encoding. That of `json:",omitempty"` is empty."""
    items = (item.partition(':"') for item in tag.text.strip("`").split())
    return {encoding: value.rstrip('"').partition(",")[0] for encoding, _, value in items if encoding in _ENCODINGS}


def changed_meaning(path: str, source: Parsed, name: Span, new: str) -> Clue | None:
    old = source.text[name.start : name.end]
    is_hidden = old[0].isupper() and not new[0].isupper()
    changes_test = path.endswith("_test.go") and bool(_TEST_NAME.match(old)) != bool(_TEST_NAME.match(new))
    is_known = new in _RUN_BY_GO or new in _PRINTED_BY or new in _DUCK_METHODS
    node = source.node_at(name) if is_hidden or changes_test or is_known else None
    if not node or not (declared := node.parent) or node not in declared.fields("name"):
        return None
    if declared.kind == "field_declaration" and is_hidden and declared.field("tag"):
        return Clue(name, "what reads the field's tag skips a field that is not exported")
    if declared.kind == "method_declaration" and is_known and new not in _RUN_BY_GO:
        return Clue(name, f"a library may now call it, as it looks for {new} on any value", certain=False)
    if declared.kind == "function_declaration" and new in _RUN_BY_GO:
        return Clue(name, f"Go itself runs a function named {new}", certain=False)
    if declared.kind == "function_declaration" and changes_test:
        return Clue(name, f"`go test` {'now' if _TEST_NAME.match(new) else 'no longer'} runs it", certain=False)
    return None


def is_asked_by_shape(source: Parsed, name: Span) -> bool:
    """For a method of an interface that has no name or is a function's own, as in `x.(interface{ Flush() })`."""
    node = source.node_at(name) if source.text.startswith("(", name.end) else None
    interface = node.parent.parent if node and node.parent and node.parent.kind == "method_elem" else None
    if not interface or not interface.parent:
        return False
    return interface.parent.kind != "type_spec" or bool(interface.closest("block"))


def is_in_a_template(source: Parsed, name: Span) -> bool:
    """For a name in a string: whether it is exported and follows a dot in an action, as in `{{if not .Done}}`."""
    string = source.prose_at(name.start)
    before = source.text[string.start : name.start] if string else ""
    return source.text[name.start].isupper() and before.endswith(".") and before.rfind("{{") > before.rfind("}}")


def _is_counted_from(constant: Node) -> bool:
    group = constant.parent if constant.kind == "const_spec" else None
    return bool(group and any(group.descendants("iota")) and list(group.descendants("const_spec"))[-1] != constant)
