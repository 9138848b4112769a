"""What ranked search keeps of a file: its passages, and which terms each has."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import chain, groupby

from msgspec import Struct

from deskmate.index.ranking.passages import Passage, named_passages, owners_of_lines, titled_passages, windows
from deskmate.index.ranking.postings import Postings
from deskmate.index.ranking.terms import DECLARED, IN_NAME, IN_PATH, file_term, module_parts, terms_in, terms_of
from deskmate.index.ranking.wording import packed_wording
from deskmate.languages.purposes import Purpose, purpose_of
from deskmate.syntax.declarations import walk
from deskmate.syntax.parsed import Parsed
from deskmate.syntax.parsing import SIZE_LIMIT
from deskmate.text.positions import Span, Text
from deskmate.text.words import WORD

EVERY_FILE, TOO_LARGE = "*", "*large"  # terms by which files are counted
TYPICAL_FILE = 1000  # terms
# How much a match counts. Whoever asks where something happens means the code, though a test has the same words.
_SHARES = {Purpose.SOURCE: 1.0, Purpose.PROSE: 0.7, Purpose.SIDE: 0.7, Purpose.TEST: 0.6}
_DATA_SHARE = 0.6
_MOST_COUNTED = 1000
_TERMS_TO_AN_ARTICLE = 50  # in a file that is half English
_NOT_CODE = (Purpose.PROSE, Purpose.DATA)
_BRANCH = re.compile(
    r"\n[ \t]*+(?:\} *+)?(?:if|elif|elsif|elseif|else|for|while|case|when|unless|except|catch|rescue)\b"
)


class Digest(Struct, array_like=True, frozen=True):
    """All that the second round knows of a file."""

    purpose: Purpose
    passages: list[Passage]
    lengths: list[int]  # of each passage, in terms, without the passages inside it
    postings: Postings
    wording: bytes = b""
    branches: Sequence[int] = ()  # of each passage

    @property
    def share(self) -> float:
        return _SHARES.get(self.purpose, _DATA_SHARE)

    @property
    def is_code(self) -> bool:
        return self.purpose not in _NOT_CODE

    @property
    def english(self) -> float:
        """From 0 to 1, by how often it has the commonest word: in code, how much of it is comments."""
        articles = _TERMS_TO_AN_ARTICLE * sum(self.postings.counts("the").values())
        return articles / (articles + sum(self.lengths) + 1)

    @property
    def logic(self) -> float:
        """From 0 to about 1, by its branches: behaviour is decided where there are many."""
        return math.log1p(sum(self.branches)) / 5


def digest_of(parsed: Parsed, name: str) -> Digest:
    """`parsed` has the masked text, and `name` is the file's path from the root."""
    purpose = purpose_of(name, parsed.language)
    if purpose is Purpose.TRANSLATION:
        return Digest(purpose, [], [], Postings())
    if len(parsed.text) > SIZE_LIMIT:
        return Digest(purpose, [], [], Postings.of({TOO_LARGE: []}))
    text = Text(parsed.text)
    is_plain_prose = purpose is Purpose.PROSE and not parsed.language.grammar
    passages = titled_passages(text) if is_plain_prose else named_passages(parsed, text)
    owners = owners_of_lines(passages, text.line_count)
    postings = _name_postings(parsed, text, passages, owners)
    lengths, branches = [], []
    for number, spans in enumerate(_own_text(text, passages, owners)):
        words = chain.from_iterable(WORD.findall(text.text, *span) for span in spans)
        counts = Counter(chain.from_iterable(map(terms_of, words)))
        lengths.append(counts.total())
        branches.append(counts["if"] if purpose in _NOT_CODE else _branches_in(text, spans))
        for term, count in counts.items():
            postings[term] += number, min(_MOST_COUNTED, count)
    module = module_parts(name)
    marks = [EVERY_FILE, file_term(module[-1]), *(IN_PATH + term for term in terms_in(" ".join(module)))]
    postings.update((mark, []) for mark in marks)
    return Digest(purpose, passages, lengths, Postings.of(postings), packed_wording(WORD.findall(text.text)), branches)


def _branches_in(text: Text, spans: list[Span]) -> int:
    """By the first words of lines: a query of the syntax tree takes ten times as long, and ranks no better."""
    return sum(len(_BRANCH.findall(text.text, span.start - 1, span.end)) for span in spans)


def _own_text(text: Text, passages: list[Passage], owners: list[int]) -> list[list[Span]]:
    """For each passage, without those inside it. The lines that are in none are added to `passages`."""
    pieces: list[list[Span]] = [[] for _ in passages]
    lines = range(0)
    for owner, run in groupby(owners):
        lines = range(lines.stop, lines.stop + len(list(run)))
        if owner >= 0:
            pieces[owner].append(text.span_of(lines))
        elif WORD.search(text.text, *text.span_of(lines)):
            for window in windows(lines):
                passages.append(window)
                pieces.append([text.span_of(range(window.start, window.stop))])
    return pieces


def _name_postings(
    parsed: Parsed, text: Text, passages: list[Passage], owners: list[int]
) -> defaultdict[str, list[int]]:
    """A term of a passage's own name counts twice, and one of the name around it once."""
    postings: defaultdict[str, list[int]] = defaultdict(list)
    for number, passage in enumerate(passages):
        *_, outer, own = "", *(passage.name.split(parsed.language.separator) if passage.name else [passage.signature])
        for term, count in (dict.fromkeys(terms_in(outer), 1) | dict.fromkeys(terms_in(own), 2)).items():
            postings[IN_NAME + term] += number, count
    for declaration in walk(parsed.declarations) if passages and parsed.language.is_code else ():
        owner = owners[min(text.line_of(declaration.name_span.start), len(owners) - 1)]
        if owner >= 0 and not declaration.is_local and (word := WORD.search(declaration.name)):
            postings[DECLARED + word[0].lower()] += owner, 1
    return postings
