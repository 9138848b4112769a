"""The calls that Python's own functions make of one that they are handed."""

from dataclasses import replace

from deskmate.languages.item_lists import ItemList
from deskmate.languages.mentions import is_dotted, word_set
from deskmate.languages.python.call_sites import implied_arguments, usage_at
from deskmate.languages.python.calls import callee_name, forwarded_function
from deskmate.languages.python.imports import read_imports
from deskmate.languages.python.scopes import ending_with, last_name, scopes_around
from deskmate.languages.signatures import Argument, CallSite, Effect, Passing
from deskmate.syntax.nodes import Node
from deskmate.syntax.parsed import Parsed
from deskmate.text.positions import Span

_CONSUMERS = word_set("all any dict frozenset list max min set sorted sum tuple")
_CONSUMING_METHODS = word_set("join extend")


def empty_call(source: Parsed, name: Span) -> CallSite | None:
    """It is parsed by itself, at the same offsets."""
    used = ending_with(source.node_at(name))
    if not used or not is_dotted(used.text):
        return None
    site = usage_at(Parsed(used.text.rjust(used.end, "\n") + "()", source.language.id), name)
    return replace(site, listed=ItemList(used.span, "")) if isinstance(site, CallSite) else None


def handed_call(source: Parsed, name: Span) -> CallSite | None:
    used = ending_with(source.node_at(name))
    call = used.closest("call") if used else None
    if not used or not call or call.closest("string"):
        return None
    callee = last_name(call.field("function"))
    if callee and forwarded_function(call) == used and _is_partial(source, call):
        whole, site = usage_at(source, callee.span), empty_call(source, name)
        if site and isinstance(whole, CallSite):
            return replace(site, listed=whole.listed, arguments=whole.arguments, skipped=1, is_partial=True)
    number = implied_arguments(source, name) if used.parent and used.parent.kind != "decorator" else 0
    if number and _is_used_up_at_once(call) and not _is_in_a_class_body(used) and (site := empty_call(source, name)):
        nowhere = Span(used.end, used.end)
        unseen = Argument(nowhere, nowhere, Passing.POSITION, Effect.NONE)
        return replace(site, arguments=(unseen,) * number, is_implied=True)
    return None


def _is_partial(source: Parsed, call: Node) -> bool:
    written = call.children[0].text
    imports = (each for each in read_imports(source) if each.module == "functools")
    return callee_name(call) == "partial" and any(each.binding == written.partition(".")[0] for each in imports)


def _is_used_up_at_once(call: Node) -> bool:
    """A lambda reads its variables when it is called, and `map` may get to that after they have changed."""
    holder = call.parent
    taker = holder.parent if holder and holder.kind == "argument_list" else None
    if call.children[0].text in _CONSUMERS or (holder and holder.kind == "list_splat"):
        return True
    return bool(taker and (taker.children[0].text in _CONSUMERS or callee_name(taker) in _CONSUMING_METHODS))


def _is_in_a_class_body(node: Node) -> bool:
    """A lambda there would not see the class's variables."""
    scopes = scopes_around([node, *node.ancestors()][::-1])
    return bool(scopes) and scopes[0].kind == "class_definition"
