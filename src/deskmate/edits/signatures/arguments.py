"""A call's arguments for the new parameters. They are evaluated in the order that they were, as far as it matters."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import combinations

from deskmate.edits.signatures.parameters import Doubt, Parameters, Reshaping, named
from deskmate.edits.signatures.spreads import SPREADS, around_spread
from deskmate.languages.item_lists import NewItem
from deskmate.languages.signatures import Argument, CallSite, Effect, Param, Passing, SignatureSyntax
from deskmate.text.positions import Span

Given = int | str  # the number of an argument that the call has, or the text of a new one
_LATER_ARGUMENTS = tuple(
    Argument(Span(0, 0), Span(0, 0), passing, Effect.NONE) for passing in (Passing.REST, Passing.KEYWORD_REST)
)


class Misfit(Doubt):
    """The call cannot be one of a function with these parameters."""


class KeywordTaken(Doubt):
    """A new parameter would get an argument that went among the other keywords."""


class MissingValue(Doubt):
    """A call needs an argument that `values` does not have."""

    def __init__(self, name: str) -> None:
        super().__init__(f"it needs a value for {name}")
        self.name = name


@dataclass
class NewArguments:
    """What becomes of one call."""

    items: list[NewItem]
    dropped: list[Span] = field(default_factory=list)
    defaulted: list[str] = field(default_factory=list)  # the parameters that it leaves to a default that changes
    inlined: list[str] = field(default_factory=list)  # those whose default it now spells out
    valued: list[str] = field(default_factory=list)  # those for which it gets what `values` has
    undefaulted: list[Span] = field(default_factory=list)  # its arguments for parameters that lose their old default
    spread_fills: bool = False  # a sequence that it spreads gives some of the named parameters

    @property
    def drops_or_reorders(self) -> bool:
        origins = [item.origin for item in self.items if item.origin is not None]
        return bool(self.dropped) or origins != sorted(origins)


@dataclass
class _Binding:
    given: dict[str, Given] = field(default_factory=dict)
    rest: list[Given] = field(default_factory=list)
    keyword_rest: list[int] = field(default_factory=list)
    inlined: list[str] = field(default_factory=list)
    valued: list[str] = field(default_factory=list)
    undefaulted: list[Span] = field(default_factory=list)
    spreads: list[int] = field(default_factory=list)  # mappings, which may hold any parameter that is not given


class CallRewrite:
    """For one call. The first `skipped` arguments are the receiver's."""

    def __init__(self, site: CallSite, skipped: int, syntax: SignatureSyntax, *, spreads_old: bool = False) -> None:
        """`spreads_old` says that what it spreads is still meant for the old parameters after the change."""
        self._site, self._skipped, self._syntax, self._spreads_old = site, skipped, syntax, spreads_old
        self._arguments = (*site.arguments, *_LATER_ARGUMENTS) if site.is_partial else site.arguments

    def to(self, change: Reshaping, forwarded: Mapping[str, str]) -> NewArguments:
        """`forwarded` has what an override passes on for a new parameter; nothing, if its mapping has that."""
        whole = change
        if self._spreads_old:
            change = around_spread(whole, self._arguments[self._skipped :], is_lenient=self._syntax.is_lenient)
        binding = self._bind(change.old)
        dropped = self._drop(binding, change)
        if self._site.is_partial:
            self._check_later_calls(change, dropped)
        hidden = {each.name for each in change.old if binding.spreads and each.name not in binding.given}
        hidden |= {name for name, value in forwarded.items() if not value}
        defaulted = self._fill(binding, change, forwarded, hidden)
        positional = [each for each in change.new if each.is_positional]
        least = self._close_gaps(binding, positional, hidden)
        for length in range(self._usual_length(binding, positional, least), least - 1, -1):
            layout = self._layout(binding, positional[:length])
            if self._keeps_order([given for _, given in layout if isinstance(given, int)]):
                items = [self._item(keyword, given) for keyword, given in layout]
                items = [each for each in items if each.origin is None or each.origin < len(self._site.arguments)]
                gone = [self._arguments[at].span for at in dropped]
                notes = defaulted, binding.inlined, binding.valued, binding.undefaulted
                return NewArguments(items, gone, *notes, spread_fills=change is not whole)
        raise Doubt("its arguments would be evaluated in another order; put them in variables first")

    def check_fit(self, parameters: Parameters) -> None:
        self._bind(parameters)

    def is_same(self, items: Sequence[NewItem]) -> bool:
        return list(items) == [NewItem(at, "", each.span) for at, each in enumerate(self._site.arguments)]

    def _check_later_calls(self, change: Reshaping, dropped: list[int]) -> None:
        """Those of a partial. They may give a keyword again."""
        if any(at >= len(self._site.arguments) for at in dropped):
            raise Doubt("a later call may give more arguments")
        for keyword in (each.keyword for each in self._arguments if named(change.old, each.keyword)):
            if not (new := named(change.new, keyword)) or new.passing is not Passing.KEYWORD:
                raise Doubt(f"a later call may give {keyword} too")

    def _bind(self, parameters: Parameters) -> _Binding:
        binding, kinds = _Binding(), {each.passing for each in parameters}
        waiting = [each for each in parameters if each.is_positional]
        if len(self._arguments) < self._skipped:
            raise Misfit("it does not give the instance first")
        for at, argument in enumerate(self._arguments):
            if argument.passing is Passing.REST and (waiting or at < self._skipped or Passing.REST not in kinds):
                raise Doubt(SPREADS)
            if at < self._skipped:
                if argument.passing is not Passing.POSITION:
                    raise Misfit("it does not give the instance first")
            elif argument.passing is Passing.KEYWORD_REST:
                binding.spreads.append(at)
            elif argument.keyword:
                parameter = named(parameters, argument.keyword)
                if parameter and parameter.takes_keyword and parameter.name not in binding.given:
                    binding.given[parameter.name] = at
                elif Passing.KEYWORD_REST in kinds:
                    binding.keyword_rest.append(at)
                else:
                    raise Misfit(f"it gives {argument.keyword}, which does not fit the old parameters")
            elif waiting:
                binding.given[waiting.pop(0).name] = at
            elif Passing.REST in kinds:
                binding.rest.append(at)
            else:
                raise Misfit("it has more arguments than there were parameters")
        missing = (each for each in parameters if not (each.is_optional or each.is_rest or each.name in binding.given))
        if (lacking := next(missing, None)) and not binding.spreads and not self._syntax.is_lenient:
            raise Misfit(f"it has no argument of its own for {lacking.name}")
        return binding

    def _drop(self, binding: _Binding, change: Reshaping) -> list[int]:
        """Take out the arguments that have no parameter any more."""
        kinds, dropped = {each.passing for each in change.new}, list[int]()
        for old in change.old:
            new = named(change.new, old.name)
            may_be_spread = binding.spreads and old.name not in binding.given
            if may_be_spread and old.takes_keyword and not (new and new.takes_keyword):
                raise Doubt(f"the mapping that it spreads may hold {old.name}")
            if may_be_spread and old.passing is Passing.KEYWORD_REST and old.passing not in kinds:
                raise Doubt("the mapping that it spreads may hold any keyword")
            if new and old.is_rest and not new.is_rest:
                raise Doubt(f"{old.name} no longer takes all the rest")
            if (not new or new.is_rest) and isinstance(at := binding.given.pop(old.name, None), int):
                if new and new.passing is Passing.REST:
                    binding.rest.insert(0, at)
                else:
                    dropped.append(at)
        if Passing.REST not in kinds:
            dropped += (at for at in binding.rest if isinstance(at, int))
            binding.rest.clear()
        if Passing.KEYWORD_REST not in kinds:
            dropped += binding.keyword_rest
            binding.keyword_rest.clear()
        if any(self._arguments[at].effect is Effect.ACTS for at in dropped):
            raise Doubt("an argument that would go may have a side effect")
        for at in binding.keyword_rest:
            if (taken := named(change.new, self._arguments[at].keyword)) and taken.takes_keyword:
                raise KeywordTaken(f"it passes {taken.name} already, among the other keywords")
        return dropped

    def _fill(self, binding: _Binding, change: Reshaping, forwarded: Mapping[str, str], hidden: set[str]) -> list[str]:
        defaulted = []
        for new in change.new:
            old, name = named(change.old, new.name), new.name
            is_replaced = old and old.default != new.default and (name in change.values or not new.default)
            if old and old.default and is_replaced and isinstance(at := binding.given.get(name), int):
                if self._arguments[at].is_placeholder:
                    del binding.given[name]
                else:
                    binding.undefaulted.append(self._arguments[at].value)
            if name in binding.given or (not old and name in hidden):
                continue
            value = forwarded.get(name) or change.values.get(name, "")
            if value and name not in forwarded:
                binding.valued.append(next((key for key, own in change.renamed.items() if own == name), name))
            lost_default = bool(old and old.is_optional and not new.is_optional and not new.is_rest)
            if old and lost_default and not value and old.has_constant_default:
                value = old.default
                binding.inlined.append(name)
            if (value or lost_default) and name in hidden:
                raise Doubt(f"the mapping that it spreads may hold {name}")
            if new.passing is Passing.REST and value and not binding.rest:
                binding.rest.append(value)
            elif value and not new.is_rest:
                binding.given[name] = value
            elif old and lost_default and not old.default:
                binding.given[name] = self._syntax.placeholder
            elif lost_default or not (old or new.is_optional or new.is_rest):
                raise MissingValue(name)
            elif old and old.is_optional and _requoted(old.default) != _requoted(new.default):
                defaulted.append(name)
        return defaulted

    def _close_gaps(self, binding: _Binding, positional: list[Param], hidden: set[str]) -> int:
        """Give a value to each parameter before the last one that needs its position. Returns how many those are."""
        fixed = (at for at, each in enumerate(positional, 1) if not each.takes_keyword and each.name in binding.given)
        least = len(positional) if binding.rest else max(fixed, default=0)
        for each in positional[:least]:
            if each.name in binding.given:
                continue
            if each.name in hidden:
                raise Doubt(f"the mapping that it spreads may hold {each.name}")
            filler = self._syntax.placeholder or (each.default if each.has_constant_default else "")
            if not filler:
                raise MissingValue(each.name)
            binding.given[each.name] = filler
            if not self._syntax.placeholder:
                binding.inlined.append(each.name)
        return least

    def _usual_length(self, binding: _Binding, positional: list[Param], least: int) -> int:
        """How many go by position if each argument keeps its form where it can."""
        length = least
        has_keywords = any(each.keyword or each.passing is Passing.KEYWORD_REST for each in self._arguments)
        for at, each in enumerate(positional[least:], least + 1):
            given = binding.given.get(each.name)
            if given is None or (isinstance(given, int) and self._arguments[given].keyword):
                break
            if isinstance(given, int) or not has_keywords:
                length = at
        return length

    def _layout(self, binding: _Binding, by_position: list[Param]) -> list[tuple[str, Given]]:
        """Each argument, with the keyword that it needs."""
        first = [*range(self._skipped), *(binding.given[each.name] for each in by_position), *binding.rest]
        by_keyword = [(name, given) for name, given in binding.given.items() if not named(by_position, name)]
        by_keyword += [(self._arguments[at].keyword, at) for at in (*binding.keyword_rest, *binding.spreads)]
        new_at = min(binding.spreads, default=len(self._arguments)) - 0.5
        by_keyword.sort(key=lambda pair: pair[1] if isinstance(pair[1], int) else new_at)
        return [*(("", given) for given in first), *by_keyword]

    def _keeps_order(self, numbers: list[int]) -> bool:
        sensitive = [at for at in numbers if self._arguments[at].effect]
        if sensitive == sorted(sensitive):
            return True
        swapped = (pair for pair in combinations(sensitive, 2) if pair[0] > pair[1])
        return not any(self._arguments[at].effect is Effect.ACTS for pair in swapped for at in pair)

    def _item(self, keyword: str, given: Given) -> NewItem:
        prefix = f"{keyword}=" if keyword else ""
        if isinstance(given, str):
            return NewItem(None, prefix + given)
        argument = self._arguments[given]
        if keyword == argument.keyword:
            return NewItem(given, "", argument.span)
        if keyword and argument.needs_brackets:
            return NewItem(given, f"{prefix}(", argument.value, ")")
        return NewItem(given, prefix, argument.value)


def _requoted(value: str) -> str:
    """A string is the same in either kind of quotes."""
    return f'"{value[1:-1]}"' if value.startswith("'") and value.endswith("'") else value
