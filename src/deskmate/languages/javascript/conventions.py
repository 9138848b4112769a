"""The ways in which JavaScript and its platforms reach a member without spelling it."""

import os
import re
from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import islice

from deskmate.languages.mentions import Clue, ComputedName, Definition, Kind, cuts_of, word_set
from deskmate.syntax.nodes import Node
from deskmate.syntax.parsed import Parsed
from deskmate.text.positions import Span

OF_THE_FILE = ("import.meta.url", "import.meta.dirname", "__dirname", "__filename")
_CALLED_BY_THE_LANGUAGE = word_set("toJSON toString valueOf")
_OWN_NAME = ("this.constructor.name", "new.target.name")
_CALLED_UNASKED = _CALLED_BY_THE_LANGUAGE | {"then", "constructor"}
_CALLED_BY_PLATFORMS = word_set(
    "then next handleEvent _read _write _writev _transform _flush _final _destroy connectedCallback "
    "disconnectedCallback attributeChangedCallback observedAttributes"
)
_SETTINGS_FILE = re.compile(r"(?:[.-]conf(?:ig)?|\A\.\w+rc|\A(?:gulp|grunt|knex)file)\.[cm]?[jt]s\Z", re.IGNORECASE)
_TAKEN_BY_FRAMEWORKS = word_set(
    "getServerSideProps getStaticProps getStaticPaths generateMetadata generateStaticParams metadata revalidate "
    "middleware loader action actions load prerender GET HEAD POST PUT PATCH DELETE OPTIONS handler onRequest "
    "up down seed activate deactivate config runtime dynamic viewport"
)


def is_read_by_a_tool(path: str, export: str) -> bool:
    return export in _TAKEN_BY_FRAMEWORKS or bool(_SETTINGS_FILE.search(os.path.basename(path)))


def is_for_a_framework(path: str, export: str) -> bool:
    """For an export that no file imports."""
    return export == "default" or is_read_by_a_tool(path, export)


def manual_mock(path: str) -> str:
    """What Jest and Vitest load in the place of a mocked module."""
    return os.path.join(os.path.dirname(path), "__mocks__", os.path.basename(path))


def clues_for_member(name: str, owner: Span) -> tuple[Clue, ...]:
    if name in _CALLED_BY_THE_LANGUAGE:
        return (Clue(owner, f"the language itself calls {name}"),)
    if name in _CALLED_BY_PLATFORMS:
        return (Clue(owner, f"the platform may call {name} on any object that it is given", certain=False),)
    return ()


def with_decorators(definition: Definition, declaration: Node) -> Definition:
    """A decorator is given what it marks, and a member's name too. A static block runs as its class is declared."""
    marks = [each for each in declaration.children if each.kind == "decorator"]
    before = declaration.previous
    while before and (before.kind in ("decorator", "export", "default") or before.is_comment):
        marks += [before] if before.kind == "decorator" else []
        before = before.previous
    members = (each for body in declaration.fields("body") for each in body.children)
    blocks = [
        Clue(each.span, "this no longer runs", certain=False) for each in members if each.kind == "class_static_block"
    ]
    keepers = [Clue(each.span, "this decorator may have registered it", certain=False) for each in marks[:1]]
    named = marks[:1] if definition.kind is not Kind.GLOBAL else []
    clues = [Clue(each.span, "this decorator is given the name", certain=False) for each in named]
    return replace(definition, clues=(*definition.clues, *clues), keepers=(*definition.keepers, *keepers, *blocks))


def clues_for_class(declaration: Node) -> tuple[Clue, ...]:
    reads = (each for each in declaration.descendants("member_expression") if each.text in _OWN_NAME)
    return tuple(Clue(each.span, "this reads the name of the class", certain=False) for each in islice(reads, 1))


def keepers_of_enum_member(name: Node) -> tuple[Clue, ...]:
    """A member with no value has the one after that of the member before it."""
    member = name.parent if name.parent and name.parent.kind == "enum_assignment" else name
    siblings = member.parent.children if member.parent and member.parent.kind == "enum_body" else [member]
    following = [each for each in siblings if each.start > member.start][:1]
    is_counted = any(each.kind != "enum_assignment" for each in following)
    return (Clue(name.span, "the members after it get other values", certain=False),) if is_counted else ()


def changed_meaning(source: Parsed, name: Span, new: str) -> Clue | None:
    is_element = new[0].islower() and source.text.endswith("<", 0, name.start)
    node = source.node_at(name) if is_element or new in (*_CALLED_UNASKED, "key") else None
    if not node or not (parent := node.parent):
        return None
    if is_element and parent.kind in ("jsx_opening_element", "jsx_self_closing_element"):
        return Clue(name, f"JSX takes <{new}> for an HTML element, since it starts with a small letter")
    if new == "key" and parent.kind == "jsx_attribute":
        return Clue(name, "React keeps `key` to itself, and gives it to no component", certain=False)
    if new in _CALLED_UNASKED and parent.kind == "method_definition":
        return Clue(name, f"the language itself calls {new}", certain=False)
    return None


def hyphenated(name: str) -> str:
    """Vue's `my-badge` for `MyBadge`."""
    return re.sub(r"\B(?=[A-Z])", "-", name).lower()


def computed_name_pattern(names: Collection[str]) -> str:
    """For a string that is a fixed start or end, beside what is added to it."""
    cuts = [cut for name in names for cut in cuts_of(name)]
    starts, ends = ("|".join(sorted({re.escape(cut[side]) for cut in cuts})) for side in (0, 1))
    return rf"""['"`](?:{starts})(?:\$\{{|['"`]\s*\+)|(?:\}}|\+\s*['"`])(?:{ends})['"`]""" if cuts else ""


def computed_names(source: Parsed, names: Collection[str]) -> Iterator[ComputedName]:
    """As in `this["visit" + kind]` and `{ [kind + "Handler"]: f }`, also by way of a variable."""
    found = source.captures("keys")
    variables = {key.text for key in found.get("key", ()) if key.kind == "identifier"}
    values = (each.field("value") for each in found.get("variable", ()) if each.children[0].text in variables)
    for key in (*found.get("key", ()), *filter(None, values)):
        if (parts := fixed_parts(key)) and any(parts):
            computed = ComputedName(key.span, *parts)
            if any(
                computed.prefix == start or computed.suffix == end for name in names for start, end in cuts_of(name)
            ):
                yield computed


def fixed_parts(node: Node) -> tuple[str, str] | None:
    """The start and the end of a text that is put together. None for any other expression."""
    while node.kind in ("parenthesized_expression", "as_expression"):
        node = node.children[0]
    if node.kind == "template_string":
        holes = [each for each in node.children if each.kind == "template_substitution"]
        return (
            (node.text[1 : holes[0].start - node.start], node.text[holes[-1].end - node.start : -1]) if holes else None
        )
    if not _is_sum(node):
        return None
    first, last = node, node.children[-1]
    while _is_sum(first):
        first = first.children[0]
    return first.text[1:-1] if first.kind == "string" else "", last.text[1:-1] if last.kind == "string" else ""


def _is_sum(node: Node) -> bool:
    return node.kind == "binary_expression" and any(sign.kind == "+" for sign in node.fields("operator"))
