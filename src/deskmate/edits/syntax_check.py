"""The syntax errors that an edit adds, by the parser."""

import asyncio
import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from deskmate.documents.plan import FileChange
from deskmate.lsp.values import Problem
from deskmate.syntax.errors import ParseError
from deskmate.syntax.notebooks import is_notebook, new_notebook_errors
from deskmate.syntax.parsed import Parsed
from deskmate.syntax.readers import reader_error
from deskmate.syntax.table import language_by_name, language_by_shebang, language_for
from deskmate.text.diffs import line_in_new
from deskmate.text.positions import Span, Text
from deskmate.text.wording import clip

_PER_FILE = 5  # one slip makes the parser stumble many times


@dataclass
class SyntaxVerdict:
    """What the parser says about the files of an edit."""

    new: list[Problem] = field(default_factory=list)
    checked: set[str] = field(default_factory=set)
    unchecked: dict[str, str] = field(default_factory=dict)  # a path, and why


async def check_syntax(files: Sequence[FileChange], vouched_for: Collection[str]) -> SyntaxVerdict:
    """Leaves out the files whose syntax a compiler has checked, since a grammar may lag behind its language."""
    verdict = SyntaxVerdict()
    if work := [file for file in files if file.new_path not in vouched_for and _has_parser(_language(file))]:
        await asyncio.to_thread(_check_all, work, verdict)
    return verdict


def not_among(syntax_errors: list[Problem], reported: list[Problem]) -> list[Problem]:
    """Without those that a language server has reported too, on that line or next to it."""
    lines = {(problem.path, problem.line + step) for problem in reported for step in (-1, 0, 1)}
    return [problem for problem in syntax_errors if (problem.path, problem.line) not in lines]


def _language(file: FileChange) -> str:
    if not file.new_path or file.new_text is None:
        return ""
    language = language_by_name(file.new_path) or language_by_shebang((file.after or "")[:100])
    dialects = language_for(language).dialect_paths.items()
    return next((name for name, pattern in dialects if re.search(pattern, file.new_path)), language)


def _has_parser(language: str) -> bool:
    return bool(language_for(language).grammar) or is_notebook(language)


def _check_notebook(file: FileChange, before: Text, after: Text, verdict: SyntaxVerdict) -> None:
    errors, why_not = new_notebook_errors(before.text, after.text)
    if why_not:
        verdict.unchecked[file.path] = why_not
    else:
        verdict.checked.add(file.path)
    verdict.new += [_problem(file, after, error, set()) for error in errors[:_PER_FILE]]


def _check_all(files: list[FileChange], verdict: SyntaxVerdict) -> None:
    for file in files:
        language, after, before = _language(file), Text(file.after or ""), Text(file.before or "")
        if is_notebook(language):
            _check_notebook(file, before, after, verdict)
            continue
        parsed = Parsed(after.text, language)
        errors = parsed.errors
        if parsed.refusal:
            verdict.unchecked[file.path] = parsed.refusal
            continue
        verdict.checked.add(file.path)
        reader = language_for(language).reader
        if (error := reader_error(after.text, reader)) and not reader_error(before.text, reader):
            verdict.new.append(_problem(file, after, error, set()))
            continue
        if not errors:
            continue
        changed = _changed_lines(file, after)
        added = _added(file, before, Parsed(before.text, language).errors, after, errors, changed)
        problems = {problem.line: problem for problem in (_problem(file, after, e, changed) for e in reversed(added))}
        verdict.new += [problems[line] for line in sorted(problems)[:_PER_FILE]]
        if not added and any(_hides(after.lines_of(error.span), changed) for error in errors):
            verdict.checked.remove(file.path)
            verdict.unchecked[file.path] = "the changed lines did not parse before the edit either"


def _changed_lines(file: FileChange, after: Text) -> set[int]:
    """Where lines were only removed, those on both sides."""
    if not file.old_path:
        return set(range(after.line_count))
    return {line for hunk in file.hunks for line in hunk.new or (hunk.new.start - 1, hunk.new.start)}


def _added(
    file: FileChange, before: Text, old: list[ParseError], after: Text, new: list[ParseError], changed: set[int]
) -> list[ParseError]:
    """An old error keeps its text or its place. Far from the edit, the parser may also just recover another way."""
    texts = Counter((before.slice(error.span), error.message) for error in old)
    unmatched = []
    for error in new:
        key = after.slice(error.span), error.message
        texts[key] -= 1
        if texts[key] < 0:
            unmatched.append(error)
    gone = [error for error in old if texts[before.slice(error.span), error.message] > 0]
    places = [set(line_in_new(file.hunks, before.line_of(error.span.start))) for error in gone]
    added = []
    for error in unmatched:
        place = next((lines for lines in places if after.line_of(error.span.start) in lines), None)
        if place is not None:
            places.remove(place)
        elif len(new) > len(old) or not changed.isdisjoint(after.lines_of(error.span)):
            added.append(error)
    return added


def _hides(lines: range, changed: set[int]) -> bool:
    return len(lines) > 1 and not changed.isdisjoint(lines)


def _problem(file: FileChange, after: Text, error: ParseError, changed: set[int]) -> Problem:
    """An error that spans many lines is put on the first of them that the edit changed."""
    lines, span, message = after.lines_of(error.span), error.span, error.message
    line = next((line for line in lines if line in changed), lines.start)
    line = min(line, max(0, after.line_count - 1))
    if line != lines.start:
        span = Span(after.start_of(line), after.start_of(line))
    if line > lines.start:
        message = f"cannot parse `{clip(after.line(line).strip(), 60)}` here"
    return Problem.at(file.path, after.lsp_range(span, "utf-16"), f"syntax error: {message}", "syntax")
