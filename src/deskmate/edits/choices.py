"""What the caller of a refactor decides about the hits that are not confirmed, and what is left afterwards."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

from deskmate.analysis.ledger.occurrences import Occurrence, Verdict
from deskmate.analysis.places import Place
from deskmate.analysis.target_syntax import Spelling, spellings
from deskmate.base.errors import BadInput, Refused
from deskmate.settings.paths import PathPolicy
from deskmate.system.paths import misspelling
from deskmate.text.wording import clip, count, some
from deskmate.wire.roots import within

Unconfirmed = Literal["skip", "rename"]
NOTHING_LEFT = "nothing left"
_LEFT_LINES, _LEFT_FILES, _LEFT_NUMBERS = 10, 8, 6
_WIDTH = 90


class Undecided(Refused):
    """There are unconfirmed hits, and the caller has not said what to do with them."""

    def __init__(self, name: str, confirmed: int, unconfirmed: Sequence[Occurrence], why: str = "") -> None:
        self.unconfirmed = unconfirmed
        super().__init__(
            f"nothing was changed: {name} has {confirmed} confirmed, {len(unconfirmed)} unconfirmed uses. Call again "
            'with unconfirmed="rename" to change those too, "skip" to leave them, or include=["path:line"] to pick'
            + (f" ({why})" if why else "")
        )


@dataclass(frozen=True)
class Choice:
    """The arguments `unconfirmed` and `include`."""

    unconfirmed: Unconfirmed | None = None
    include: Sequence[str] = ()

    @property
    def is_made(self) -> bool:
        return bool(self.unconfirmed or self.include)

    def picks(self, occurrences: Collection[Occurrence], policy: PathPolicy) -> list[Occurrence]:
        """The unconfirmed and text hits that are to change. Give it the confirmed ones too, which may be named."""
        by_path: dict[str, list[Occurrence]] = {}
        for hit in occurrences:
            if hit.verdict is not Verdict.UNRELATED:
                by_path.setdefault(hit.place.document.path, []).append(hit)
        picked = [hit for text in self.include for hit in _named_by(text, by_path, policy) if hit.is_open]
        if self.unconfirmed == "rename":
            picked += [hit for hit in occurrences if hit.verdict is Verdict.UNCONFIRMED]
        return list(dict.fromkeys(picked))


def _named_by(text: str, by_path: dict[str, list[Occurrence]], policy: PathPolicy) -> list[Occurrence]:
    for spelling in spellings(text):
        if (spelling.name and spelling.first is None) or misspelling(policy.absolute(spelling.path)):
            continue
        path = policy.readable(spelling.path)
        in_files = by_path.get(path) or [hit for file, hits in by_path.items() if within(file, path) for hit in hits]
        if found := [hit for hit in in_files if _is_at(hit.place, spelling)]:
            return found
    raise BadInput(
        f"nothing was changed: include has {clip(text, 200)}, where there is no unconfirmed or text hit. "
        "Each entry is path:line, path:line:column, a file or a folder"
    )


def _is_at(place: Place, spelling: Spelling) -> bool:
    if spelling.first is None:
        return True
    if not spelling.first <= place.line + 1 <= (spelling.last or spelling.first):
        return False
    if spelling.column is None:
        return True
    offset = place.document.start_of(place.line) + spelling.column - 1
    return place.span.start <= offset <= place.span.end


def left_lines(unchanged: Iterable[Occurrence], gaps: Sequence[str] = ()) -> list[str]:
    """How a refactor's answer ends: the text hits by file, then what may still mean the old thing, likeliest first.
    `gaps` say what could not be looked at."""
    hits = sorted(unchanged, key=_likeliest_first)
    lines = []
    words = (hit for hit in hits if hit.verdict is Verdict.TEXT and hit.is_counted)
    if text := Counter(hit.place.document.name for hit in words):
        files = some([f"{name} {number}" for name, number in text.most_common()], _LEFT_FILES)
        lines.append(f"not changed: {count(text.total(), 'mention')} in comments and strings ({files})")
    by_line: dict[str, Occurrence] = {}
    for hit in hits:
        if hit.verdict is Verdict.UNCONFIRMED or hit.suspicion:
            by_line.setdefault(hit.place.label, hit)
    left = list(by_line.values())
    lines += [f"left: {hit.place.label} ({hit.reason}) {excerpt(hit.place)}" for hit in left[:_LEFT_LINES]]
    lines += _by_file([hit.place for hit in left[_LEFT_LINES:]])
    lines += [f"left: {gap}" for gap in gaps]
    return lines if left or gaps else [*lines, NOTHING_LEFT]


def _likeliest_first(hit: Occurrence) -> tuple[bool, int, bool, tuple[str, int]]:
    return hit.verdict is Verdict.TEXT, -hit.suspicion, not hit.place.document.syntax.language.is_code, hit.place.key


def with_more_left(left: list[str], more: list[str]) -> list[str]:
    """The end of an answer, with more `left:` lines."""
    return [*(each for each in left if each != NOTHING_LEFT), *more] if more else left


def _by_file(places: list[Place]) -> list[str]:
    numbers: dict[str, list[str]] = {}
    for place in places:
        numbers.setdefault(place.document.name, []).append(str(place.line + 1))
    names = list(numbers)
    lines = [f"left: {name}:{some(numbers[name], _LEFT_NUMBERS)}" for name in names[:_LEFT_FILES]]
    if rest := names[_LEFT_FILES:]:
        more = sum(len(numbers[name]) for name in rest) - 1
        tail = f", and {count(more, 'more line')} in {count(len(rest), 'file')}" if more else ""
        lines.append(f"left: {rest[0]}:{numbers[rest[0]][0]}{tail}")
    return lines


def excerpt(place: Place) -> str:
    return clip(place.document.line(place.line).strip(), _WIDTH, len(place.before().lstrip()))
