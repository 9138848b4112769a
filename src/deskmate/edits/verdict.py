"""Which errors an edit introduced or fixed. One that only moved, or that now shows a new name, is an old one."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from deskmate.documents.plan import FileChange
from deskmate.lsp.values import Problem
from deskmate.text.diffs import line_in_new, whole_lines
from deskmate.text.words import WORD


@dataclass
class CheckResult:
    """The errors that an edit added and fixed, and what was not checked."""

    new: list[Problem] = field(default_factory=list)
    fixed: list[Problem] = field(default_factory=list)  # where they were before the edit
    old: int = 0
    checked: bool = False  # whether any language server had a say
    parsed: bool = False  # whether the parser had one
    compiled: set[str] = field(default_factory=set)  # the files whose syntax a compiler has checked
    is_nearby: bool = False  # whether `old` counts only the files that the edit can reach
    unchecked: list[str] = field(default_factory=list)  # what was left out, and why

    def set_aside(self, words: set[str], files: Sequence[FileChange]) -> list[Problem]:
        """Errors with one of these words come and go by themselves, so they count only on a line that the edit
        changed. Returns those that are no longer called new."""
        if not self.new and not self.fixed:
            return []
        written = {(file.new_path, line) for file in files for hunk in file.hunks for line in hunk.new}
        removed = {(file.old_path, line) for file in files for hunk in file.hunks for line in hunk.old}

        def steady(problem: Problem, changed: set[tuple[str | None, int]]) -> bool:
            return (problem.path, problem.line) in changed or words.isdisjoint(WORD.findall(problem.full_message))

        doubtful = [problem for problem in self.new if not steady(problem, written)]
        self.new = [problem for problem in self.new if steady(problem, written)]
        self.fixed = [problem for problem in self.fixed if steady(problem, removed)]
        return doubtful


def compare(before: Iterable[Problem], after: Iterable[Problem], files: Sequence[FileChange]) -> CheckResult:
    old, new = ([problem for problem in problems if problem.severity == "error"] for problems in (before, after))
    if not old or not new:
        return CheckResult(new, old, checked=True)
    total = len(new)
    by_old, by_new = {file.old_path: file for file in files}, {file.new_path: file for file in files}
    gone, come = _vocabulary(files)
    renamed = len(gone) == len(come) == 1 and min(gone.total(), come.total()) > 1

    def spots(problem: Problem, *, edited_too: bool) -> list[tuple[str | None, int]]:
        """Where an old error's line may be now."""
        if not (file := by_old.get(problem.path)):
            return [(problem.path, problem.line)]
        if not edited_too and _is_edited(file, problem.line):
            return []
        return [(file.new_path, line) for line in line_in_new(file.hunks, problem.line)[:200]]

    def masked(problem: Problem) -> frozenset[str]:
        """In any order, since that of a union's members can differ between checks."""
        return frozenset(word for word in WORD.findall(problem.message) if word not in gone and word not in come)

    @lru_cache(1)  # problems come file by file
    def lines_of(path: str, after: bool) -> list[str]:
        file = (by_new if after else by_old).get(path)
        return whole_lines((file.after if after else file.before) or "") if file else []

    def source(problem: Problem, *, after: bool) -> list[Hashable]:
        """An error in code that the edit took from one place to another keeps its line's text."""
        lines = lines_of(problem.path, after)[problem.line : problem.line + 1]
        return [(line.strip(), problem.code, problem.message) for line in lines]

    old, new = _unmatched(
        old,
        new,
        lambda p: [(*spot, p.code, p.full_message) for spot in spots(p, edited_too=True)],
        lambda p: [(p.path, p.line, p.code, p.full_message)],
    )
    old, new = _unmatched(
        old,
        new,
        lambda p: source(p, after=False),
        lambda p: source(p, after=True),
    )
    old, new = _unmatched(
        old,
        new,
        lambda p: (
            [(*spot, p.code, p.message) for spot in spots(p, edited_too=True)]
            + [(*spot, p.code, masked(p)) for spot in spots(p, edited_too=renamed)]
        ),
        lambda p: [(p.path, p.line, p.code, p.message), (p.path, p.line, p.code, masked(p))],
    )
    return CheckResult(new, old, total - len(new), checked=True)


def _is_edited(file: FileChange, line: int) -> bool:
    return any(line in hunk.old for hunk in file.hunks)


def _vocabulary(files: Sequence[FileChange]) -> tuple[Counter[str], Counter[str]]:
    """The words that the edit took out, and those that it put in."""
    before, after = Counter[str](), Counter[str]()
    for file in files:
        if file.old_path and file.new_path:
            old, new = whole_lines(file.before or ""), whole_lines(file.after or "")
            for hunk in file.hunks:
                before.update(WORD.findall(" ".join(old[hunk.old.start : hunk.old.stop])))
                after.update(WORD.findall(" ".join(new[hunk.new.start : hunk.new.stop])))
    return before - after, after - before


def _unmatched(
    old: list[Problem],
    new: list[Problem],
    old_keys: Callable[[Problem], Sequence[Hashable]],
    new_keys: Callable[[Problem], Sequence[Hashable]],
) -> tuple[list[Problem], list[Problem]]:
    """What is left of each list once errors that share a key have been paired off."""
    if not old or not new:
        return old, new
    index: dict[Hashable, list[int]] = {}
    for number, problem in enumerate(new):
        for key in new_keys(problem):
            index.setdefault(key, []).append(number)
    taken, left = set[int](), []
    for problem in old:
        free = (number for key in old_keys(problem) for number in index.get(key, ()) if number not in taken)
        if (match := next(free, None)) is None:
            left.append(problem)
        else:
            taken.add(match)
    return left, [problem for number, problem in enumerate(new) if number not in taken]
