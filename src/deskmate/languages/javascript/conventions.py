"""The ways in which JavaScript and its platforms reach a member without spelling it."""

import re
from collections.abc import Collection, Iterator

from deskmate.languages.mentions import Clue, ComputedName, cuts_of, word_set
from deskmate.syntax.nodes import Node
from deskmate.syntax.parsed import Parsed
from deskmate.text.positions import Span

OF_THE_FILE = ("import.meta.url", "import.meta.dirname", "__dirname", "__filename")
_CALLED_BY_THE_LANGUAGE = word_set("toJSON toString valueOf")
_CALLED_BY_PLATFORMS = word_set(
    "then next handleEvent _read _write _writev _transform _flush _final _destroy connectedCallback "
    "disconnectedCallback attributeChangedCallback observedAttributes"
)


def clues_for_member(name: str, owner: Span) -> tuple[Clue, ...]:
    if name in _CALLED_BY_THE_LANGUAGE:
        return (Clue(owner, f"the language itself calls {name}"),)
    if name in _CALLED_BY_PLATFORMS:
        return (Clue(owner, f"the platform may call {name} on any object that it is given", certain=False),)
    return ()


def keepers_of_enum_member(name: Node) -> tuple[Clue, ...]:
    """A member with no value has the one after that of the member before it."""
    member = name.parent if name.parent and name.parent.kind == "enum_assignment" else name
    siblings = member.parent.children if member.parent and member.parent.kind == "enum_body" else [member]
    following = siblings[siblings.index(member) + 1 :][:1]
    is_counted = any(each.kind != "enum_assignment" for each in following)
    return (Clue(name.span, "the members after it get other values", certain=False),) if is_counted else ()


def computed_name_pattern(names: Collection[str]) -> str:
    """For `this["visit" + kind]`, and the same as a template. Its group is the fixed start."""
    starts = "|".join(sorted({re.escape(start) for name in names for start, _ in cuts_of(name)}))
    return rf"""\[\s*['"`]({starts})(?:\$\{{|['"`]\s*\+)""" if starts else ""


def computed_names(source: Parsed, names: Collection[str]) -> Iterator[ComputedName]:
    pattern = computed_name_pattern(names)
    for found in re.finditer(pattern, source.text) if pattern else ():
        if not source.prose_at(found.start()):
            yield ComputedName(Span(*found.span(1)), found[1], "")
