"""The wording of `usages` for callers to a depth, tests and unused symbols."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby

from deskmate.analysis.impact.callers import MOST_FOLLOWED, CallerTree, CallingSymbol, Ending
from deskmate.analysis.impact.selection import SelectedTest, TestSelection
from deskmate.analysis.impact.unused import Unused
from deskmate.text.wording import count, some
from deskmate.tools.budget import LIST_BUDGET, fitting, listed, room_after

_GAPS = 5
_HEAD_ROOM = 1000
_ENDINGS = {
    Ending.ELSEWHERE: "its callers are shown elsewhere",
    Ending.RECURSIVE: "recursive",
    Ending.NOT_FOLLOWED: "not followed",
    Ending.IMPLICIT: "a framework or the language may call it",
}


def callers_answer(tree: CallerTree, depth: int, offset: int) -> str:
    """The tree loses its deepest levels before it is paged."""
    every = list(_walk(tree.callers, 0))
    doubtful = sum(bool(caller.doubt) for caller, _ in every)
    head = [f"{count(len(every), 'caller')} to depth {depth}" + (f", {doubtful} unconfirmed" if doubtful else "")]
    if left := sum(caller.ending is Ending.NOT_FOLLOWED for caller, _ in every):
        head.append(f"cut short: {left} not followed, since at most {MOST_FOLLOWED} are; ask about one of those")
    lines = [(level, "  " * level + _caller_line(caller)) for caller, level in every]
    shown = depth
    while shown > 1 and room_after((text for level, text in lines if level < shown), LIST_BUDGET - _HEAD_ROOM) < 0:
        shown -= 1
    if hidden := sum(level >= shown for level, _ in lines):
        head.append(f"cut short: to fit, {hidden} beyond depth {shown} are left out; ask about one of these callers")
    return listed(_with_gaps(head, tree.gaps), [text for level, text in lines if level < shown], offset)


def _walk(callers: list[CallingSymbol], level: int) -> Iterator[tuple[CallingSymbol, int]]:
    for caller in callers:
        yield caller, level
        yield from _walk(caller.callers, level + 1)


def _caller_line(caller: CallingSymbol) -> str:
    lines = list(dict.fromkeys(str(place.line + 1) for place in caller.places))
    name = caller.symbol.label if caller.symbol else caller.places[0].document.name
    notes = [f"line{'s' if len(lines) > 1 else ''} {some(lines, 5)}"]
    notes += [] if caller.symbol else ["at the top level"]
    notes += [] if caller.is_call else ["reads it or passes it on"]
    notes += [f"unconfirmed: {caller.doubt}"] if caller.doubt else []
    notes += [_ENDINGS[caller.ending]] if caller.ending else []
    return f"{name} ({'; '.join(notes)})"


def tests_answer(selection: TestSelection, offset: int) -> str:
    """As many tests as fit are named, the nearest first. Whole files stand for the rest."""
    tests = selection.tests
    if not tests:
        what = "none found so far" if selection.gaps else "no test can reach it"
        return _with_gaps([f"{what} ({count(selection.suite_files, 'test file')} in the project)"], selection.gaps)
    head = _with_gaps([tests_summary(selection), *filter(None, [selection.no_server])], selection.gaps)
    return listed(head, test_lines(selection, LIST_BUDGET - _HEAD_ROOM, with_certainty=True), offset)


def tests_summary(selection: TestSelection) -> str:
    named = [test for test in selection.tests if test.distance is not None]
    files = {test.file for test in named}
    text = f"{count(len(named), 'test')} in {len(files)} of {count(selection.suite_files, 'test file')}"
    if more := {test.file for test in selection.tests} - files:
        text += f", and {count(len(more), 'more file')} through imports"
    return text


def test_lines(selection: TestSelection, room: int, *, with_certainty: bool) -> list[str]:
    """They take more than `room` only if the names of the files do."""
    tests = selection.tests
    lines = list(_sections(tests, selection, with_certainty))
    if room_after(lines, room) >= 0:
        return lines
    files = [
        SelectedTest(file, (), customs, 0) for file, customs in {each.file: each.customs for each in tests}.items()
    ]
    room = max(room // 3, room_after((_test_line(each, selection) for each in files), room))
    shown = sum(line.startswith(" ") for line in lines[: fitting(lines, room)])
    rest = Counter(test.file for test in tests[shown:])
    lines = list(_sections(tests[:shown], selection, with_certainty))
    lines.append("the rest as whole files, to fit, the nearest first:")
    return lines + [_test_line(each, selection) for each in files if each.file in rest]


def _sections(tests: Sequence[SelectedTest], selection: TestSelection, with_certainty: bool) -> Iterator[str]:
    for heading, group in groupby(tests, lambda test: _heading(test, with_certainty)):
        yield f"{heading}:"
        yield from (_test_line(test, selection) for test in group)


def _heading(test: SelectedTest, with_certainty: bool) -> str:
    if test.distance is None:
        route = "through code that is run or registered on import"
    elif test.distance > 1:
        route = f"through {count(test.distance - 1, 'other symbol')}"
    else:
        route = "directly" if test.distance else "itself"
    if not with_certainty:
        return route
    return f"{'confirmed' if test.is_confirmed else 'unconfirmed'}, {route}"


def _test_line(test: SelectedTest, selection: TestSelection) -> str:
    line, customs = f"  {test.customs.selector(test.file, test.path)}", test.customs
    if len(test.path) > 1 and customs.usual_runner and customs.usual_runner not in selection.runners:
        line += f"  # {customs.other_selector(test.file, test.path)}"
    return line


def unused_answer(unused: Unused, offset: int) -> str:
    head = [f"{len(unused.symbols)} unused of {count(unused.examined, 'symbol')}"]
    if unused.spared:
        head[0] += f" (not listed: {unused.spared} that nothing names, but a framework or the language may use)"
    if unused.unchecked:
        files = some(list(dict.fromkeys(unused.unchecked)), 3)
        head.append(f"cut short: {count(len(unused.unchecked), 'symbol')} not checked, in {files}; ask about less")
    lines = []
    for is_private, heading in ((True, "private:"), (False, "public, so code outside the project may use them:")):
        symbols = [symbol for symbol, private in unused.symbols.items() if private == is_private]
        lines += [heading] if symbols else []
        lines += (f"  {symbol.label} (line {symbol.place.line + 1})" for symbol in symbols)
    return listed(_with_gaps(head, unused.gaps), lines, offset)


def _with_gaps(head: list[str], gaps: list[str]) -> str:
    return "\n".join([*head, *(f"incomplete: {gap}" for gap in gaps[:_GAPS])])
