"""How Go declares and calls functions."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from deskmate.languages.item_lists import NewItem, read_list
from deskmate.languages.mentions import word_set
from deskmate.languages.signatures import (
    Argument,
    CallSite,
    EffectKinds,
    FunctionHead,
    Handling,
    Param,
    Passing,
    SignatureSyntax,
    Usage,
    text_of_field,
)
from deskmate.syntax.nodes import Node
from deskmate.syntax.parsed import Parsed
from deskmate.text.positions import Span

# The language orders calls and receives, and leaves open when a variable is read.
_EFFECTS = EffectKinds(
    acting=word_set("call_expression type_conversion_expression <-"), deferred=word_set("func_literal")
)
_DECLARATIONS = ("function_declaration", "method_declaration", "method_elem")
_TYPES = ("type_spec", "type_alias", "type_parameter_declaration")
_WRAPPING = ("parenthesized_expression", "index_expression", "generic_type", "type_instantiation_expression")


class GoSignatures(SignatureSyntax):
    """Functions, methods, and the methods of interfaces."""

    types_functions = True

    def declaration(self, parameters: str) -> tuple[str, Span]:
        return f"func f{parameters} {{}}", Span(5, 6)

    def head_at(self, source: Parsed, name: Span) -> FunctionHead | None:
        node = source.node_at(name)
        function = node.parent if node else None
        if not node or not function or function.kind not in _DECLARATIONS or function.field("name") != node:
            return None
        listed = function.field("parameters")
        if not listed or listed.has_error:
            return None
        is_method = function.kind != "function_declaration"
        return FunctionHead(
            name,
            function.span,
            read_list(source, listed),
            tuple(each for number, item in enumerate(listed.children) for each in _parameters(item, number)),
            has_body=bool(function.field("body")),
            is_method=is_method,
            fixed_by="the language itself calls it" if node.text in ("main", "init") and not is_method else "",
        )

    def usage_at(self, source: Parsed, name: Span) -> Usage:
        node = source.node_at(name)
        if not node or not node.parent:
            return Handling.NAMED
        is_member = node.parent.kind in ("selector_expression", "qualified_type") and node.parent.start != node.start
        used = node.parent if is_member else node
        if node.kind == "type_identifier" and used.parent and used.parent.kind != "generic_type":
            return Handling.NAMED
        receiver = used.field("operand")
        while (parent := used.parent) and parent.kind in _WRAPPING and parent.children[0] == used:
            used = parent
        listed = parent.field("arguments") if parent and parent.field("function") == used else None
        if parent and parent.kind == "type_conversion_expression":  # so the grammar reads `f[T](x)`
            return _lone_argument(source, parent)
        if not listed or listed.has_error:
            return Handling.VALUE
        site = CallSite(read_list(source, listed), tuple(map(_argument, listed.children)))
        while receiver and receiver.kind in (*_WRAPPING, "unary_expression"):
            receiver = receiver.children[0]
        last = (receiver.field("field") or receiver) if receiver else None
        return replace(site, receiver=last.span if last and last.kind.endswith("identifier") else None)

    def spell(self, parameter: Param) -> str:
        kind = f"...{parameter.annotation}" if parameter.is_rest else parameter.annotation
        name = parameter.text.split()[0] if _is_named(parameter) else ""
        return f"{name} {kind}".lstrip()

    def items(self, parameters: Sequence[Param], old: Sequence[Param]) -> list[NewItem]:
        """Neighbours that shared a type still do."""
        items, used = [], set[int | None]()
        for (origin, _), found in groupby(parameters, lambda each: (each.origin, each.annotation)):
            group = list(found)
            texts = [each.text for each in group]
            if origin is not None:
                texts = [", ".join([*(text.split()[0] for text in texts[:-1]), texts[-1]])]
            items += [NewItem(None if origin in used else origin, text) for text in texts]
            used.add(origin)
        return items

    def adopted(self, parameter: Param, head: FunctionHead) -> Param:
        """A list names all its parameters or none."""
        if not head.parameters or _is_named(head.parameters[0]) == _is_named(parameter):
            return parameter
        if _is_named(parameter):
            return replace(parameter, text=parameter.text.split(maxsplit=1)[1])
        return replace(parameter, text=f"_ {parameter.text}")

    def fault_in(self, parameters: Sequence[Param]) -> str:
        if len(set(map(_is_named, parameters))) > 1:
            return "some parameters have a name and a type, and some only one of them"
        return super().fault_in(parameters)

    def outdates_imports(self, before: Parsed, after: Parsed) -> bool:
        return _qualifiers(before) != _qualifiers(after)

    def may_be_type(self, source: Parsed, declaration: Span) -> bool:
        node = source.node_at(declaration)
        return bool(node and node.parent and node.parent.kind in _TYPES and node.field_name == "name")


def _qualifiers(source: Parsed) -> set[str]:
    qualified = source.root.descendants("selector_expression", "qualified_type") if source.root else ()
    return {first.text for node in qualified if (first := node.children[0]).kind.endswith("identifier")}


def _parameters(item: Node, number: int) -> Iterator[Param]:
    is_rest = item.kind == "variadic_parameter_declaration"
    annotation, passing = text_of_field(item, "type"), Passing.REST if is_rest else Passing.POSITION
    kind = f"...{annotation}" if is_rest else annotation
    for name in [node.text for node in item.fields("name") if node.is_named] or [""]:
        variables = (name,) if name not in ("", "_") else ()
        yield Param(
            "".join(variables), passing, f"{name} {kind}".lstrip(), annotation, variables=variables, origin=number
        )


def _is_named(parameter: Param) -> bool:
    first = parameter.text.split()[0]
    return first in ("_", *parameter.variables) and first != parameter.text


def _argument(node: Node) -> Argument:
    passing = Passing.REST if node.kind == "variadic_argument" else Passing.POSITION
    return Argument(node.span, node.span, passing, _EFFECTS.effect_of(node))


def _lone_argument(source: Parsed, conversion: Node) -> Usage:
    operand = conversion.field("operand")
    opening = next(sign for sign in conversion.all_children if sign.kind == "(")
    if not operand or opening.start < conversion.children[0].end or conversion.children[0].kind != "generic_type":
        return Handling.VALUE
    return CallSite(read_list(source, conversion, opening), (_argument(operand),))
