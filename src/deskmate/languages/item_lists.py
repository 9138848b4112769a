"""Lists in brackets, such as a call's arguments: reading their layout, and writing other items in it."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from deskmate.syntax.nodes import Node
from deskmate.syntax.parsed import Parsed
from deskmate.text.positions import Span


@dataclass
class ListItem:
    """An item, with the comments that go wherever it goes."""

    span: Span
    lead: str  # the blanks before it
    above: list[str] = field(default_factory=list)  # comments on lines of their own
    before: str = ""  # comments on its line, ahead of it
    after: str = ""  # and between it and its comma
    trailing: str = ""  # the comment that ends its line, with the blanks before that


class NewItem(NamedTuple):
    """An item to write: `prefix`, the text that `source` has by then, and `suffix`."""

    origin: int | None  # the number of the old item whose place and comments it takes
    prefix: str = ""
    source: Span | None = None
    suffix: str = ""
    is_final: bool = False  # no comma may follow it


@dataclass
class ItemList:
    """`span` includes the brackets."""

    span: Span
    indent: str  # of the line that it starts on
    items: list[ListItem] = field(default_factory=list)
    opening: str = ""  # a comment after the opening bracket
    closing: str = ""  # what stands between the last item's line and the closing bracket
    has_trailing_comma: bool = False
    margin: str = ""  # what starts each further line, such as a doctest's prompt; it was read as blanks

    def written(self, new: Sequence[NewItem], text_of: Callable[[Span], str]) -> str:
        """The list with other items. Line breaks stay where they are, and comments stay with their items."""
        pieces, ends_line = ["(", self.opening], bool(self.opening)
        kept = {item.origin for item in new}
        orphans = [comment for at in range(len(self.items)) if at not in kept for comment in self._orphans(at)]
        for number, (item, lead) in enumerate(zip(new, self._leads(new), strict=True), 1):
            old = ListItem(self.span, "") if item.origin is None else self.items[item.origin]
            if (ends_line or old.above) and not _breaks(lead):
                lead = self._line_break
            pieces += (lead + comment for comment in old.above)
            text = item.prefix + (text_of(item.source) if item.source else "") + item.suffix
            pieces += (lead, old.before, text, old.after)
            ends_line = bool(old.trailing)
            is_forced_down = (ends_line or orphans) and not _breaks(self.closing)
            if number < len(new) or ((self.has_trailing_comma or is_forced_down) and not item.is_final):
                pieces.append(",")
            pieces.append(old.trailing)
        pieces += (self._line_break + comment for comment in orphans)
        closing = self.closing
        if ends_line or orphans:
            closing = closing if _breaks(closing.removesuffix(closing.lstrip())) else f"\n{self.indent}{closing}"
        elif not new and not closing.strip():
            closing = ""
        blanks = re.sub(r"\S", " ", self.margin)
        return "".join([*pieces, closing, ")"]).replace(f"\n{blanks}", f"\n{self.margin}")

    def _orphans(self, at: int) -> list[str]:
        """The comments of a removed item that may be about others too."""
        item = self.items[at]
        shares_line = at > 0 and not _breaks(item.lead)
        return [*item.above, item.trailing.strip()] if shares_line and item.trailing else item.above

    @property
    def _line_break(self) -> str:
        step = "\t" if "\t" in self.indent else "    "
        return next((item.lead for item in self.items if _breaks(item.lead)), f"\n{self.indent}{step}")

    def _leads(self, new: Sequence[NewItem]) -> list[str]:
        """The blanks before each new item."""
        old = [item.lead for item in self.items]
        if not new or not old:
            return ["", *(" " for _ in new[1:])][: len(new)]
        if _breaks(old[-1]) and all(map(_breaks, old[1:])) and (len(old) > 1 or self.has_trailing_comma):
            return [old[0], *(old[at] if at < len(old) else old[-1] for at in range(1, len(new)))]
        kept, leads, inherited = {item.origin for item in new}, list[str](), ""
        for at, lead in enumerate([" ", *old[1:]]):
            if at in kept:
                leads.append(lead if _breaks(lead) else inherited or lead)
                inherited = ""
            elif _breaks(lead):
                inherited = lead
        for at, item in enumerate(new):
            if item.origin is None:
                leads.insert(at, " ")
        return [old[0], *leads[1:]]


def read_list(source: Parsed, node: Node, bracket: Node | None = None) -> ItemList:
    """From a node whose children, from `bracket` on, are brackets, items, commas and comments."""
    text, begin = source.text, (bracket or node).start
    found = ItemList(Span(begin, node.end), indent_at(text, begin))
    end, comments, lead = begin + 1, list[Span](), ""
    line_end = end  # of the last thing that belongs to an item or to the opening bracket
    parts = [child for child in node.all_children[:-1] if child.start > begin and child.kind != "line_continuation"]
    for child, following in zip(parts, [*parts[1:], None], strict=False):
        gap, stop = text[end : child.start], child.start + len(child.text.rstrip("\r"))
        if child.kind == ",":
            if comments and found.items:  # the comma starts a line, or follows a comment
                found.items[-1].above += [text[start:stop] for start, stop in comments]
            found.has_trailing_comma, comments, line_end = True, [], stop
        elif not child.is_comment:
            item = ListItem(child.span, lead if comments else _blanks(gap))
            _give_comments(item, comments, text)
            found.items.append(item)
            found.has_trailing_comma, comments, line_end = False, [], stop
        elif comments or _breaks(gap):
            lead = lead if comments else _blanks(gap)
            comments.append(Span(child.start, stop))
        elif _breaks(text[stop : following.start if following else node.end]):
            if found.items:
                found.items[-1].trailing += text[end:stop]
            else:
                found.opening += text[end:stop]
            line_end = stop
        elif found.items and not found.has_trailing_comma:
            found.items[-1].after += text[end:stop]
            line_end = stop
        else:
            lead, comments = gap, [Span(child.start, stop)]
        end = stop
    found.closing = text[line_end : node.end - 1]
    return found


def indent_at(text: str, offset: int) -> str:
    line = text[text.rfind("\n", 0, offset) + 1 : offset]
    return line.removesuffix(line.lstrip(" \t"))


def _give_comments(item: ListItem, comments: list[Span], text: str) -> None:
    for start, stop in comments:
        if not _breaks(text[stop : item.span.start]):
            item.before = text[start : item.span.start]
            return
        item.above.append(text[start:stop])


def _blanks(gap: str) -> str:
    return gap.replace("\\", "").lstrip(" \t") if _breaks(gap) else gap


def _breaks(text: str) -> bool:
    return "\n" in text or "\r" in text
