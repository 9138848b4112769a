"""Declarations that are used without their names: by the language or its library, or through an annotation."""

import re
from dataclasses import replace

from deskmate.languages.mentions import Clue, Definition, word_set
from deskmate.syntax.declarations import Declaration
from deskmate.syntax.parsed import Parsed
from deskmate.text.positions import Span
from deskmate.text.words import WORD

_MARKS = word_set("annotation marker_annotation attribute_item attribute_list attribute_specifier")  # kinds of node
_ONLY_DESCRIBING = word_set(
    "Override Deprecated SuppressWarnings SafeVarargs FunctionalInterface Nullable NonNull Nonnull NotNull Test "
    "derive inline cfg cfg_attr allow warn deny expect must_use doc deprecated repr non_exhaustive test "
    "unused noreturn always_inline noinline format nonnull pure const packed aligned visibility"
)


def with_unnamed_uses(definition: Definition, source: Parsed, declared: Declaration) -> Definition:
    name, pattern = declared.name_span, (source.tree or source).language.called_unnamed  # of its dialect
    clues, keepers = [], []
    if pattern and re.fullmatch(pattern, declared.name):
        reason = f"the language or its library may use {declared.name} with no mention of it"
        clues.append(Clue(Span(name.start - 1, name.start), reason, certain=False))  # the name has a verdict of its own
        keepers.append(Clue(name, reason, certain=False))
    if mark := _telling_mark(source, declared):
        keepers.append(Clue(mark, "this may have registered it", certain=False))
    if declared.kind == "EnumMember" and _is_counted_from(source, declared):
        keepers.append(Clue(name, "the members after it get other values", certain=False))
    return replace(definition, clues=tuple(clues), keepers=tuple(keepers))


def later_siblings(source: Parsed, declared: Declaration) -> list[Declaration]:
    """Of its own kind."""
    siblings = declared.parent.children if declared.parent else source.declarations
    return [each for each in siblings if each.kind == declared.kind and each.name_span > declared.name_span]


def _is_counted_from(source: Parsed, member: Declaration) -> bool:
    """A member with no value has the one after that of the member before it."""
    following = later_siblings(source, member)[:1]
    return any(not source.text[each.name_span.end : each.span.end].lstrip().startswith("=") for each in following)


def _telling_mark(source: Parsed, declared: Declaration) -> Span | None:
    head = Span(declared.span.start, declared.name_span.start)
    for word in WORD.finditer(source.text, *head):
        node = source.node_at(Span(*word.span()))
        mark = node.closest(*_MARKS) if node else None
        if mark and head.holds(mark.start) and _ONLY_DESCRIBING.isdisjoint(WORD.findall(mark.text)):
            return mark.span
    return None
