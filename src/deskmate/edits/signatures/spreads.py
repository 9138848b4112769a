"""A call that spreads a sequence can be rewritten around it, if the parameters that it may fill stay in a row."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile

from deskmate.edits.signatures.parameters import Doubt, Parameters, Reshaping, named
from deskmate.languages.signatures import Argument, Param, Passing

SPREADS = "it spreads its arguments"
_THE_SPREAD = Param("*", Passing.REST, "")


def around_spread(change: Reshaping, arguments: Sequence[Argument], *, is_lenient: bool) -> Reshaping:
    """The change as such a call sees it, with one rest in place of those parameters. The receiver is no argument."""
    leading = [each for each in arguments if each.passing <= Passing.REST]
    given = len(list(takewhile(lambda each: each.passing is not Passing.REST, leading)))
    old, new = ([each for each in side if each.is_positional] for side in (change.old, change.new))
    if given == len(leading) or given > len(old) or (given == len(old) and _has_rest(change.old)):
        return change
    keywords = {each.keyword for each in arguments}
    row = list(takewhile(lambda each: each.name not in keywords, old[given:]))
    later = old[given + len(row) :]
    may_overflow = not later and (is_lenient or _has_rest(change.old))
    if row:
        start = next((at for at, each in enumerate(new) if each.name == row[0].name), len(new))
    elif may_overflow:
        start = len(new)
    else:
        start = max((at for at, each in enumerate(new, 1) if named(old[:given], each.name)), default=0)
    kept, after = new[start : start + len(row)], new[start + len(row) :]
    has_mapping = any(each.passing is Passing.KEYWORD_REST for each in arguments)
    if (
        len(kept) != len(row)
        or not all(_takes_the_same(*pair, change, has_mapping=has_mapping) for pair in zip(row, kept, strict=True))
        or (may_overflow and (after or _has_rest(change.old) != _has_rest(change.new)))
        or any(not each.takes_keyword for each in (*after, *later))
        or any(each.is_rest and (each.name in change.values or named(old, each.name)) for each in change.new)
    ):
        raise Doubt(SPREADS)
    return replace(change, old=_with_rest(change.old, old[:given], row), new=_with_rest(change.new, new[:start], kept))


def _has_rest(parameters: Parameters) -> bool:
    return any(each.passing is Passing.REST for each in parameters)


def _takes_the_same(old: Param, new: Param, change: Reshaping, *, has_mapping: bool) -> bool:
    """Whether or not the spread has an argument for it."""
    keeps_keyword = new.takes_keyword >= old.takes_keyword or not has_mapping
    keeps_default = new.is_optional >= old.is_optional and new.name not in change.values
    return old.name == new.name and keeps_keyword and keeps_default


def _with_rest(parameters: Parameters, before: list[Param], row: list[Param]) -> Parameters:
    others = (each for each in parameters if not named([*before, *row], each.name) and each.passing is not Passing.REST)
    return (*before, _THE_SPREAD, *(replace(each, passing=max(each.passing, Passing.KEYWORD)) for each in others))
