"""Replacing the matches of a pattern. The result is parsed, and each piece has to be the node that it was."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from typing import NamedTuple

from deskmate.syntax.grouping import follows_open_statement, is_sole_body, needs_parentheses, opens_longer_chain
from deskmate.syntax.matching import Capture, StructureMatch
from deskmate.syntax.nodes import Node
from deskmate.syntax.parsed import Parsed
from deskmate.syntax.parsing import SIZE_LIMIT, TOO_LARGE
from deskmate.syntax.patterns import METAVARIABLE, PatternNode, habits_of, read_pattern, variable_of
from deskmate.text.edits import TextEdit
from deskmate.text.positions import Span

_NESTING_LIMIT = 100
_ROUNDS = 8
_LINE_START = re.compile(r"\n([ \t]*)(?=[^\r\n])")
Key = tuple[int, int]  # the number of a match, and the offset of a metavariable in the template; -1 for all of it
_SEMICOLON = -2  # in the place of such an offset, for a `;` before the replacement


class Unsafe(Exception):
    """A replacement would not be read as it was meant."""

    def __init__(self, offset: int, reason: str) -> None:
        super().__init__(reason)
        self.offset = offset


@dataclass
class Rewritten:
    """For one text."""

    edits: list[TextEdit] = field(default_factory=list)
    count: int = 0
    skipped: list[tuple[Span, str]] = field(default_factory=list)  # the matches that stay, each with the reason


class _Fragment(NamedTuple):
    """Of a replacement: new text, a span of the source, or a capture."""

    text: str = ""
    kept: Span | None = None
    capture: Capture | None = None
    at: int = 0  # in the template


class _Mark(NamedTuple):
    key: Key
    span: Span  # in the result
    capture: Capture | None
    kind: str  # of the node that it is meant to be, if that is known


class Template:
    """What a pattern is rewritten to, in one language."""

    def __init__(self, pattern: str, text: str, language_id: str) -> None:
        self._pattern, self.text = pattern, text
        self._readings = read_pattern(text, language_id) if text else []
        self._alignments: dict[int, dict[int, tuple[int, PatternNode, PatternNode, bool]]] = {}

    @property
    def is_one_node(self) -> bool:
        return bool(self._readings)

    def is_like(self, match: StructureMatch) -> bool:
        return any(reading.kind == match.pattern.kind for reading in self._readings)

    def kind_for(self, match: StructureMatch) -> str:
        """What the replacement is, if the match is an expression."""
        kinds = [reading.kind for reading in self._readings]
        return kinds[0] if kinds and "expression" in match.node.kind else ""

    def pieces(self, match: StructureMatch) -> Iterator[_Fragment]:
        """Where the template has the pattern's own gap between two tokens, the source's layout and comments stay."""
        done = 0
        for start, (end, left, right, is_same) in self._gaps(match.pattern).items():
            before, after = match.leaves[left.span.start], match.leaves[right.span.start]
            if is_same or (before.start < before.end and after.start < after.end):
                yield from self._substituted(match, done, start)
                yield _Fragment(kept=Span(before.end, after.start))
                done = end
        yield from self._substituted(match, done, len(self.text))

    def kept_gaps(self, match: StructureMatch) -> list[Span]:
        return [piece.kept for piece in self.pieces(match) if piece.kept]

    def _substituted(self, match: StructureMatch, start: int, end: int) -> Iterator[_Fragment]:
        for found in METAVARIABLE.finditer(self.text, start, end):
            yield _Fragment(self.text[start : found.start()])
            yield _Fragment(capture=match.captures[variable_of(found)], at=found.start())
            start = found.end()
        yield _Fragment(self.text[start:end])

    def _gaps(self, pattern: PatternNode) -> dict[int, tuple[int, PatternNode, PatternNode, bool]]:
        """By their start in the template: the end, the pattern's leaves around it, and whether those are the same."""
        if id(pattern) in self._alignments or not self._readings:
            return self._alignments.get(id(pattern), {})
        old, new = list(pattern.leaves()), list(self._readings[0].leaves())
        before = [self._pattern[slice(*leaf.span)] for leaf in old]
        after = [self.text[slice(*leaf.span)] for leaf in new]
        pairs = {at: at for at in range(len(new))}
        if len(old) != len(new):
            blocks = SequenceMatcher(None, before, after, autojunk=False).get_opcodes()
            pairs = {j + n: i + n for _, i, i2, j, j2 in blocks if i2 - i == j2 - j for n in range(i2 - i)}
        gaps = self._alignments[id(pattern)] = {}
        for j, i in pairs.items():
            if pairs.get(j + 1) != i + 1:
                continue
            start, end = new[j].span.end, new[j + 1].span.start
            if self.text[start:end] == self._pattern[old[i].span.end : old[i + 1].span.start]:
                is_same = before[i : i + 2] == after[j : j + 2]
                is_word = not is_same and bool(self.text[start:end]) and not self.text[start:end].strip()
                if is_same or not (is_word or new[j].is_run or new[j + 1].is_run):
                    gaps[start] = end, old[i], old[i + 1], is_same
        return gaps


def rewrite(source: Parsed, matches: Sequence[StructureMatch], template: Template) -> Rewritten:
    """Parentheses are added where a piece would otherwise bind differently. Raises `Unsafe` if that does not help."""
    result, usable = Rewritten(), list[StructureMatch]()
    for match in matches:
        if match.is_partial or _loses_optional_part(source, match, template):
            result.skipped.append((match.span, "it has more than the pattern covers"))
        elif _loses_comment(match, template):
            result.skipped.append((match.span, "a comment in it would be lost"))
        elif _would_end_its_string(source, match, template):
            result.skipped.append((match.span, "the new code has the quotes of the string around it"))
        else:
            usable.append(match)
    wrapped: set[Key] = set()
    for _ in range(_ROUNDS):
        writer = _Writer(source, usable, template, wrapped)
        after = Parsed(writer.write(), source.language.id)
        faults = [mark for mark in writer.marks if not _is_intact(after, mark, template)]
        if joined := _joined_to_previous(after, writer.marks, usable):
            wrapped.update((mark.key[0], _SEMICOLON) for mark in joined)
            faults = joined
            continue
        if not faults and len(after.errors) > len(source.errors):
            faults = [mark for mark in writer.marks if _is_beside_error(after, mark)]
        if not faults:
            break
        inner = {mark.key[0] for mark in faults if mark.capture and not mark.capture.is_run and mark.key not in wrapped}
        fixable = {
            mark.span: mark.key  # one pair will do for a capture that is itself a match
            for mark in faults
            if mark.key not in wrapped and habits_of(source.language).groups
            if (not mark.capture.is_run if mark.capture else template.is_one_node and mark.key[0] not in inner)
        }
        if not fixable:
            break
        wrapped.update(fixable.values())
    if faults:
        raise Unsafe(usable[faults[0].key[0]].span.start, "the new code would be parsed otherwise than it is written")
    _check_errors(source, after, writer, usable)
    result.edits, result.count = writer.edits, len(writer.written)
    missed = (match for number, match in enumerate(usable) if number not in writer.written and writer.keeps(match))
    result.skipped += [(match.span, "it overlaps another match") for match in missed]
    return result


class _Writer:
    """Writes the whole new text, with the matches inside a capture rewritten too."""

    def __init__(self, source: Parsed, matches: list[StructureMatch], template: Template, wrapped: set[Key]) -> None:
        self._source, self._matches, self._template, self._wrapped = source, matches, template, wrapped
        self._out: list[str] = []
        self._length, self._line = 0, ""
        self.marks: list[_Mark] = []
        self.edits: list[TextEdit] = []
        self.written: set[int] = set()
        self._copied: list[Span] = []

    def write(self) -> str:
        self._copy(Span(0, len(self._source.text)), 0, "", "", 0)
        return "".join(self._out)

    def keeps(self, match: StructureMatch) -> bool:
        """Whether some of a match that was not rewritten is still there."""
        return any(start < match.span.end and match.span.start < end for start, end in self._copied)

    def _emit(self, text: str) -> None:
        self._out.append(text)
        self._length += len(text)
        self._line = (text.rpartition("\n")[2] if "\n" in text else self._line + text[:200])[:200]

    def _copy(self, span: Span, first: int, old_indent: str, new_indent: str, depth: int) -> None:
        """With the matches in it, from number `first` on."""
        done = span.start
        for number in range(first, len(self._matches)):
            inside = self._matches[number].span
            if inside.start >= span.end:
                break
            if inside.start < done or inside.end > span.end:
                continue
            if depth > _NESTING_LIMIT:
                raise Unsafe(inside.start, f"matches nest over {_NESTING_LIMIT} levels deep")
            replaced = inside if self._template.text else self._with_its_line(inside, done, span.end)
            self._emit_source(Span(done, replaced.start), old_indent, new_indent)
            start = len(self._out)
            self._replace(number, depth)
            if not depth:
                self.edits.append(TextEdit(replaced, "".join(self._out[start:])))
            done = replaced.end
        self._emit_source(Span(done, span.end), old_indent, new_indent)

    def _with_its_line(self, span: Span, least: int, most: int) -> Span:
        """What goes with a match that is deleted, if it has its lines to itself."""
        text = self._source.text
        start, end = text.rfind("\n", 0, span.start) + 1, text.find("\n", span.end) + 1
        is_alone = not text[start : span.start].strip() and text[span.end : end].strip() in ("", ";")
        around = self._source.node_at(Span(span.start, end - 1)) if is_alone and end else None
        statement = self._source.node_at(span)
        is_body = bool(statement and is_sole_body(statement))
        return Span(start, end) if around and not is_body and least <= start and end <= most else span

    def _emit_source(self, span: Span, old_indent: str, new_indent: str) -> None:
        def moved(found: re.Match[str]) -> str:
            is_string = self._source.region_at(span.start + found.start()).kind in ("string", "docstring")
            return found[0] if is_string else f"\n{new_indent}{found[1].removeprefix(old_indent)}"

        text = self._source.text[span.start : span.end]
        self._copied.append(span)
        self._emit(text if old_indent == new_indent else _LINE_START.sub(moved, text))

    def _replace(self, number: int, depth: int) -> None:
        match, text = self._matches[number], self._source.text
        old_indent, indent = _indent_at(text, match.span.start), _indent_of(self._line)
        if self._length > SIZE_LIMIT:
            raise Unsafe(match.span.start, f"the result could not be checked, since {TOO_LARGE}")
        self.written.add(number)
        if (number, _SEMICOLON) in self._wrapped:
            self._emit(";")
        if not self._template.text and is_sole_body(match.node) and not text.startswith(";", match.span.end):
            self._emit(habits_of(self._source.language).empty_body)
        start = self._open((number, -1))
        for piece in _without_idle_commas(list(self._template.pieces(match)), text):
            if piece.capture:
                begin, span = self._open((number, piece.at)), piece.capture.span
                own = _indent_at(text, span.start)
                joins_line = text.endswith(f"\n{own}", 0, span.start) and bool(self._line.strip())
                self._copy(span, number + 1, own, own if joins_line else _indent_of(self._line), depth + 1)
                self._close(
                    (number, piece.at),
                    begin,
                    piece.capture,
                    "" if piece.capture.is_run else piece.capture.nodes[0].kind,
                )
            elif piece.kept:
                self._emit_source(piece.kept, old_indent, indent)
            else:
                self._emit(piece.text.replace("\n", f"\n{indent}").replace(f"\n{indent}\n", "\n\n"))
        self._close((number, -1), start, None, self._template.kind_for(match))

    def _open(self, key: Key) -> int:
        start = self._length
        if key in self._wrapped:
            self._emit("(")
        return start

    def _close(self, key: Key, start: int, capture: Capture | None, kind: str) -> None:
        if key in self._wrapped:
            self._emit(")")
        if self._length > start:
            self.marks.append(_Mark(key, Span(start, self._length), capture, "" if key in self._wrapped else kind))


def _without_idle_commas(pieces: list[_Fragment], text: str) -> list[_Fragment]:
    """An empty run takes a comma with it."""
    pieces = [piece for piece in pieces if piece.text or piece.capture or (piece.kept and text[slice(*piece.kept)])]
    for at, piece in enumerate(pieces):
        if not piece.capture or piece.capture.nodes:
            continue
        following = pieces[at + 1] if at + 1 < len(pieces) else _Fragment()
        if following.text.startswith(","):
            pieces[at + 1] = _Fragment(following.text[1:].lstrip(" "))
        elif at and pieces[at - 1].text.rstrip().endswith(",") and following.text[:1] in ("", ")", "]", "}", " "):
            pieces[at - 1] = _Fragment(pieces[at - 1].text.rstrip()[:-1])
    return pieces


def _loses_comment(match: StructureMatch, template: Template) -> bool:
    """One in a capture that the template leaves out goes on purpose."""
    kept = [*match.leaves.values(), *template.kept_gaps(match)]
    lost = _outside(match.node, kept) if template.text else ()
    return any(node.is_comment and match.span.holds(node.start) for node in lost)


def _loses_optional_part(source: Parsed, match: StructureMatch, template: Template) -> bool:
    """Type arguments stay in their gap if the new code is a call too, and mean nothing there otherwise."""
    kept = [*match.leaves.values(), *(template.kept_gaps(match) if template.is_like(match) else ())]
    kinds, lost = habits_of(source.language).optional_parts, _outside(match.node, kept) if template.text else ()
    return any(node.kind in kinds and not any(node.span.holds(span.start) for span in kept) for node in lost)


def _outside(node: Node, spans: list[Span]) -> Iterator[Node]:
    """The node and those in it, unless they lie within one of the spans."""
    pending = [node]
    while pending:
        node = pending.pop()
        if not any(start <= node.start and node.code_end <= end for start, end in spans if start < end):
            yield node
            pending += node.all_children


def _would_end_its_string(source: Parsed, match: StructureMatch, template: Template) -> bool:
    around = match.node.ancestors() if not habits_of(source.language).nests_quotes else ()
    return any(each.all_children[-1].text in template.text for each in around if each.kind == "string")


def _joined_to_previous(after: Parsed, marks: list[_Mark], matches: list[StructureMatch]) -> list[_Mark]:
    """The replacements that should open a statement, and would be read as part of the one before."""
    text, signs = after.text, habits_of(after.language).continuing
    outermost = {
        mark.span.start: mark for mark in marks if not mark.capture and text.startswith(signs, mark.span.start)
    }
    return [
        mark
        for start, mark in outermost.items()
        if follows_open_statement(matches[mark.key[0]].node)
        and not text[text.rfind("\n", 0, start) + 1 : start].strip()
    ]


def _is_intact(after: Parsed, mark: _Mark, template: Template) -> bool:
    """Whether a piece is a node of the result, or for several a run of its siblings."""
    span, capture, node = mark.span, mark.capture, after.node_at(mark.span)
    if not node or node.is_error:
        return False
    if node.start == span.start and _ends_at(node, span.end, after.text):
        links = habits_of(after.language).chain_links
        if capture and opens_longer_chain(node, links) and not opens_longer_chain(capture.nodes[0], links):
            return False
        return not needs_parentheses(after, node, mark.kind)
    is_quoted = (prose := after.prose_at(span.start)) and prose.start < span.start
    if capture and (after.node_at(span.start) == after.node_at(span.end - 1) == node or is_quoted):
        return True  # it became part of a name, a string or a comment
    if capture and not capture.is_run:  # a generator may share the brackets of a call
        is_bare = capture.nodes[0].start < capture.span.start
        return is_bare and node.kind == capture.nodes[0].kind and node.span == (span.start - 1, span.end + 1)
    if not capture and template.is_one_node and not METAVARIABLE.fullmatch(template.text):
        return False
    return _is_run(after, node, span)


def _is_run(after: Parsed, parent: Node, span: Span) -> bool:
    if not after.tree or any(map(parent.field, ("operator", "operators", "condition"))):
        return False
    paths = (after.tree.path_to(Span(at, at + 1)) for at in (span.start, span.end - 1))
    first, last = (path[min(path.index(parent) + 1, len(path) - 1)] for path in paths)
    return first.start == span.start and _ends_at(last, span.end, after.text)


def _ends_at(node: Node, end: int, text: str) -> bool:
    """Its `;` aside."""
    return node.code_end <= end or (node.code_end == end + 1 and text[end] == ";")


def _is_beside_error(after: Parsed, mark: _Mark) -> bool:
    """For a piece that parentheses may help, which they do not if it is a name."""
    node = after.node_at(mark.span)
    if not node or not node.parent or after.text[mark.span.start : mark.span.end].isidentifier():
        return False
    before = after.text[max(0, mark.span.start - 20) : mark.span.start]
    previous = after.node_at(mark.span.start - len(before) + len(before.rstrip()) - 1) if before.strip() else None
    return node.parent.has_error or bool(previous and previous.parent and previous.parent.is_error)


def _check_errors(before: Parsed, after: Parsed, writer: _Writer, matches: list[StructureMatch]) -> None:
    errors = after.errors
    if len(errors) <= len(before.errors):
        return
    known = Counter(error.message for error in before.errors)
    new = next((error for error in errors if error.message not in known), errors[0])
    earlier = [mark.key[0] for mark in writer.marks if mark.span.start <= new.span.end]
    raise Unsafe(matches[earlier[-1] if earlier else 0].span.start, f"the result would not parse: {new.message}")


def _indent_at(text: str, offset: int) -> str:
    start = text.rfind("\n", max(0, offset - 2000), offset) + 1
    return _indent_of(text[start : min(offset, start + 200)])


def _indent_of(line: str) -> str:
    return line.removesuffix(line.lstrip(" \t"))
