"""What fills a field of `"%(total)s" % ...` or of `"{total}".format(...)`. Each path ends at the string."""

import re

from deskmate.languages.python.calls import callee_name, keyword_value
from deskmate.languages.python.scopes import Path
from deskmate.syntax.nodes import Node
from deskmate.text.positions import Span

_ARGUMENT = re.compile(r"(?<!\{)\{(\w+)\.\Z")
_LONGEST_ARGUMENT = 80


def mapping_for_field(text: str, span: Span, path: Path) -> Node | None:
    """`x`, for `total` in `"%(total)s" % x`, `"{total}".format(**x)` and `"{total}".format_map(x)`."""
    at = _start_of_format(path)
    template, holder = path[at], path[at - 1]
    if holder.kind == "binary_operator" and template.next and template.next.kind == "%":
        is_field = text.endswith("%(", 0, span.start) and not text.endswith("%%(", 0, span.start)
        return holder.children[-1] if is_field and text[span.end] == ")" else None
    is_field = text.endswith("{", 0, span.start) and not text.endswith("{{", 0, span.start)
    if not is_field or text[span.end] not in "}!:.[" or not (call := _formatting(path, at)):
        return None
    first = next(iter(call.children[-1].children), None)
    if not first or callee_name(call) == "format_map":
        return first
    is_spread = first.kind == "dictionary_splat"
    return first.children[0] if is_spread else None


def object_for_field(text: str, span: Span, path: Path) -> Node | None:
    """`x`, for `total` in `"{0.total}".format(x)` and `"{till.total}".format(till=x)`."""
    field = _ARGUMENT.search(text, max(0, span.start - _LONGEST_ARGUMENT), span.start)
    if not field or not (call := _formatting(path, _start_of_format(path))):
        return None
    if not field[1].isdecimal():
        return keyword_value(call, field[1])
    leading = call.children[-1].children[: int(field[1]) + 1]
    is_plain = all(each.kind in ("identifier", "attribute", "call", "string") for each in leading)
    return leading[-1] if is_plain and len(leading) > int(field[1]) else None


def _start_of_format(path: Path) -> int:
    at = len(path) - 1
    while path[at - 1].kind in ("concatenated_string", "parenthesized_expression"):
        at -= 1
    return at


def _formatting(path: Path, at: int) -> Node | None:
    is_asked = path[at - 1].kind == "attribute" and path[at - 2].children[0] == path[at - 1]
    return path[at - 2] if is_asked and callee_name(path[at - 2]) in ("format", "format_map") else None
