"""The parameters that were asked for, and what they mean for each declaration of the function."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from deskmate.base.errors import BadInput
from deskmate.languages.signatures import CallSite, FunctionHead, Param, Passing, SignatureSyntax
from deskmate.syntax.parsed import Parsed
from deskmate.text.positions import Span
from deskmate.text.wording import clip, some

Parameters = tuple[Param, ...]
_BEFORE_A_VALUE = "f(0, "


class Doubt(Exception):
    """Why a call or a declaration cannot be rewritten safely."""


@dataclass(frozen=True)
class Reshaping:
    """One declaration's parameters before and after, by its own names for them."""

    old: Parameters
    new: Parameters
    values: Mapping[str, str]
    renamed: Mapping[str, str] = field(default_factory=dict)  # its own name for a parameter of the target
    absorbed: frozenset[str] = frozenset()  # the target's parameters that it leaves to its rests

    @property
    def added(self) -> list[Param]:
        return [each for each in self.new if not named(self.old, each.name)]

    @property
    def removed(self) -> list[Param]:
        return [each for each in self.old if not named(self.new, each.name)]

    @property
    def spares_calls(self) -> bool:
        """Whether every call means what it did, whatever its arguments."""
        before, after = ([p.name for p in side if p.passing <= Passing.REST] for side in (self.old, self.new))
        has_rest = any(each.passing is Passing.REST for each in self.old)
        if self.values or self.removed or after[: len(before)] != before or (has_rest and after != before):
            return False
        pairs = ((each, named(self.old, each.name)) for each in self.new)
        return all(
            (new.is_optional or new.is_rest)
            if not old
            else new.passing in (old.passing, Passing.EITHER) and new.is_optional >= old.is_optional
            for new, old in pairs
        )

    @property
    def keeps_type(self) -> bool:
        before, after = ([(each.annotation, each.passing) for each in side] for side in (self.old, self.new))
        return before == after


@dataclass(frozen=True)
class WrittenList:
    """The argument `signature`, parsed."""

    text: str
    items: list[str]
    parameters: Parameters
    is_laid_out: bool  # it has line breaks or comments of its own


def named(parameters: Sequence[Param], name: str) -> Param | None:
    return next((each for each in parameters if each.name == name), None)


def read_signature(text: str, syntax: SignatureSyntax, language: str) -> WrittenList:
    text = text.strip() if text.lstrip().startswith("(") else f"({text.strip()})"
    code, name = syntax.declaration(text)
    source = Parsed(code, language)
    head = syntax.head_at(source, name) if not source.errors else None
    if not head or code[slice(*head.listed.span)] != text:
        raise BadInput(
            f"signature {clip(text, 200)} is not a parameter list in {language}. "
            "Give the list alone, in its parentheses, with no name or result type"
        )
    parameters = (head.receiver, *head.parameters) if head.receiver else head.parameters
    if fault := syntax.fault_in(parameters):
        raise BadInput(f"signature {clip(text, 200)} is not valid: {fault}")
    items = [code[slice(*item.span)] for item in head.listed.items]
    return WrittenList(text, items, parameters, "\n" in text or any(i.before or i.after for i in head.listed.items))


def reshape_target(head: FunctionHead, written: WrittenList, values: Mapping[str, str]) -> Reshaping:
    """The receiver may be left out of the list."""
    new = written.parameters
    if head.receiver and (receiver := named(new, head.receiver.name)):
        if receiver != new[0] or not receiver.is_positional:
            raise BadInput(f"{receiver.name} has to stay the first parameter")
        new = new[1:]
    old, new = _identified(head.parameters, new)
    if unknown := [name for name in values if not named(new, name)]:
        raise BadInput(f"`values` has {clip(some(unknown, 5), 200)}, which the signature does not")
    return Reshaping(old, new, {name: value.strip() for name, value in values.items()})


def check_values(values: Mapping[str, str], syntax: SignatureSyntax, language: str) -> None:
    for name, value in values.items():
        source = _as_an_argument(value, language)
        site = syntax.usage_at(source, Span(0, 1)) if source.root and not source.root.has_error else None
        arguments = site.arguments[1:-1] if isinstance(site, CallSite) else ()
        if [(source.text[slice(*each.span)], each.passing) for each in arguments] != [(value, Passing.POSITION)]:
            raise BadInput(f"the value for {name} is not one expression in {language}: {clip(value, 100)}")


def variables_in(value: str, syntax: SignatureSyntax, language: str) -> list[str]:
    start = len(_BEFORE_A_VALUE)
    return list(syntax.free_variables(_as_an_argument(value, language), Span(start, start + len(value))))


def _as_an_argument(value: str, language: str) -> Parsed:
    return Parsed(f"{_BEFORE_A_VALUE}{value}, 0)", language)


def _identified(old: Parameters, new: Parameters) -> tuple[Parameters, Parameters]:
    """A parameter with no name, or a pattern, is matched by its type."""
    after = [replace(each, name=each.name or each.annotation) for each in new]
    for at, each in enumerate(after):
        if named(after[:at], each.name):
            after[at] = replace(each, name=f"{each.name}#{at + 1}")
    before = list(old)
    for at, each in enumerate(old):
        if each.name not in each.variables and not named(after, each.name):
            free = (p for p in after if not named(before, p.name) and p.annotation == each.annotation)
            before[at] = replace(each, name=next((p.name for p in free), each.name or f"#{at + 1}"))
    return tuple(before), tuple(after)


def follow(target: Reshaping, head: FunctionHead, syntax: SignatureSyntax) -> Reshaping:
    """The same change in an override, an overload or a stub, which keeps its own names, types and extra parameters."""
    own = tuple(replace(each, name=each.name or f"#{at + 1}") for at, each in enumerate(head.parameters))
    counterparts = _counterparts(target, own)
    for at, each in enumerate(target.old):
        mine = counterparts.get(each.name) if each.is_positional else None
        if mine and mine.is_positional and own.index(mine) != at:
            raise Doubt(f"it has {mine.name} in another position")
    extras = [each for each in own if each not in counterparts.values()]
    rests = {each.passing for each in extras if each.is_rest}
    new, absorbed, skipped = list[Param](), set[str](), list[Param]()
    for wanted in target.new:
        was, mine = named(target.old, wanted.name), counterparts.get(wanted.name)
        if mine:
            adapted = _adapted(mine, was, wanted, head, syntax)
        elif was or _is_absorbed(wanted, rests, skipped, syntax):
            absorbed.add(wanted.name)
            skipped += [wanted] if wanted.is_positional else []
            continue
        else:
            adapted = replace(syntax.adopted(wanted, head), origin=None)
            if skipped and wanted.passing is Passing.EITHER:
                adapted = replace(adapted, passing=Passing.KEYWORD)
        if skipped and adapted.passing <= Passing.REST:
            if not syntax.is_lenient or rests:
                raise Doubt(f"it does not list {skipped[0].name}, which now comes before {adapted.name}")
            new += [replace(syntax.adopted(each, head), origin=None) for each in skipped]
            skipped = []
        new.append(adapted)
    new = sorted([*new, *extras], key=lambda each: each.passing)
    if fault := syntax.fault_in(new):
        raise Doubt(f"it cannot follow: {fault}")
    renamed = {name: mine.name for name, mine in counterparts.items() if mine.name != name}
    values = {renamed.get(name, name): value for name, value in target.values.items()}
    absorbed |= {each.name for each in target.old if each.name not in counterparts}
    return Reshaping(own, tuple(new), values, renamed, frozenset(absorbed if rests else ()))


def _counterparts(target: Reshaping, own: Parameters) -> dict[str, Param]:
    """By name where calls can use names, and otherwise by position."""
    found = {}
    for each in (*target.old, *target.added):
        mine = named(own, each.name)
        if mine and mine.is_rest == each.is_rest and (mine.takes_keyword or each.takes_keyword):
            found[each.name] = mine
    for each, mine in zip(target.old, own, strict=False):
        if each.is_positional and mine.is_positional and each.name not in found and mine not in found.values():
            found[each.name] = mine
    for each in target.old:
        if each.is_rest and (mine := next((p for p in own if p.passing is each.passing), None)):
            found[each.name] = mine
    return found


def _is_absorbed(new: Param, rests: set[Passing], skipped: list[Param], syntax: SignatureSyntax) -> bool:
    """Whether a declaration can take a new parameter without listing it."""
    if new.is_rest:
        return new.passing in rests
    if not new.is_positional:
        return Passing.KEYWORD_REST in rests
    if syntax.is_lenient:
        return bool(skipped or rests)
    return Passing.REST in rests and Passing.KEYWORD_REST in rests


def _adapted(mine: Param, was: Param | None, wanted: Param, head: FunctionHead, syntax: SignatureSyntax) -> Param:
    """A type or a default changes if it was the target's."""
    if not was:
        return replace(mine, passing=wanted.passing)
    result, wanted = mine, syntax.adopted(wanted, head)
    if wanted.annotation and mine.annotation == was.annotation:
        result = replace(result, annotation=wanted.annotation)
    if mine.is_optional == was.is_optional and (mine.default == was.default or wanted.is_optional != was.is_optional):
        result = replace(result, is_optional=wanted.is_optional, default=wanted.default)
        result = replace(result, has_constant_default=wanted.has_constant_default)
    is_respelt = result != mine or wanted.is_rest != was.is_rest
    if wanted.passing is not was.passing:
        if mine.name != wanted.name and wanted.passing is Passing.KEYWORD:
            raise Doubt(f"it calls {wanted.name} {mine.name}, so the keyword would not reach it; rename that first")
        result = replace(result, passing=wanted.passing)
    return replace(result, text=syntax.spell(result)) if is_respelt and not mine.is_field else result
