"""What a question or a bug report says that helps to find code."""

import re
from collections import Counter
from itertools import islice, pairwise

from deskmate.index.ranking.boilerplate import without_boilerplate
from deskmate.index.ranking.filler import FILLER, vague_terms
from deskmate.index.ranking.terms import parts_of, stem, terms_of
from deskmate.index.ranking.traces import FRAME, cited_files
from deskmate.text.words import WORD

_ARTICLES = ("a", "an", "the")
_TITLE_WIDTH, _TITLE_WEIGHT = 200, 2.0
_REPETITION = 0.25  # the power to which a term's count in prose is raised
_OPENING, _FADING = 10, 0.35  # terms, and a power: a report starts with its subject and ends with its circumstances
_WHOLE = 0.6  # for a name of several parts, since each of those counts too
_JOINED = 0.3  # for two words that the text has only apart
_VAGUE = 0.6
_MOST_TERMS, _MOST_NAMES, _MOST_PHRASES = 200, 40, 30
_PHRASE_WORDS = 4
_REPORT_LINES = 3
_REFERENCE = re.compile(
    r"https?://(?:[^\s/]*+/)*+"  # a link, but for its last part
    r'|(?<![^\s"(])[^\s"(]*(?:site|dist)-packages[/\\]'
    r"|\b(?:0x)?(?=[a-f]*+\d)[\da-f]{7,}+\b|#\d{3,}"  # a commit, an address in memory, an issue
)
_DOTTED = re.compile(r"(?<![\w/])\w++(?:(?:\.|::|\\)\w++)+")
_AS_CODE = re.compile(r"`[^`\n]{1,200}`|\b\w++\(|\.\w+")
_MESSAGE = re.compile(r"""(?i:error|exception|warning|panic|fatal)\b[^\s:]{0,20}: (.+)|["“`]([^"”`\n]{15,200})["”`]""")


class Question:
    """The first line is the title, which counts for most. Early words count for more than late ones or a trace's."""

    def __init__(self, text: str) -> None:
        text = without_boilerplate(text)
        lines = text.strip().splitlines() or [""]
        title = "" if "most recent call last" in lines[0] else lines[0][:_TITLE_WIDTH]
        self.is_report = len(lines) >= _REPORT_LINES
        self.words = _telling_words(title)
        self.title = set(_terms(title))
        plain = [lines[0], *(_REFERENCE.sub("", line) for line in lines[1:])]
        self.terms = _weighted_terms(plain, title)
        self.names = _names(title)
        # A trace has the names of all that it passes through.
        self.wording = [word for line in plain if not FRAME.match(line) for word in WORD.findall(line)]
        self.identifiers = _identifiers(self.wording)
        dotted = dict.fromkeys(_DOTTED.findall(text))
        self.dotted = [tuple(WORD.findall(name)) for name in dotted][:_MOST_NAMES]
        self.files = cited_files(text)
        self.phrases = _phrases(text, lines)


def _telling_words(line: str) -> list[str]:
    """Of numbers only such as 404 are kept. A line of nothing but filler is taken as it is."""
    words = [word for word in WORD.findall(line) if len(word) == 3 or not word.isdigit()]
    return [word for word in words if word.lower() not in FILLER] or (words if len(words) < 3 else [])


def _terms(line: str, *, joined: bool = True) -> list[str]:
    """With each two words joined, since `file upload` may be `FileUpload`."""
    words = _telling_words(line)
    terms = [term for word in words for term in terms_of(word)]
    if joined:
        pairs = pairwise(word for word in WORD.findall(line) if word not in _ARTICLES)
        terms += (stem("".join(parts_of("_".join(pair)))) for pair in pairs if FILLER.isdisjoint(map(str.lower, pair)))
    return list(filter(None, terms))


def _weighted_terms(lines: list[str], first_line: str) -> dict[str, float]:
    title, prose, trace = set(_terms(first_line)), Counter[str](), Counter[str]()
    in_order, written, after_frame = _terms(first_line), set(_terms(first_line, joined=False)), False
    for line in lines:
        words, is_frame = WORD.findall(line), bool(FRAME.match(line))
        filler = sum(word.lower() in FILLER for word in words)
        terms = _terms(line, joined=False)
        written.update(terms)
        if is_frame or (after_frame and line[:1].isspace()):
            trace.update(terms)
        elif filler >= 2 and filler * 7 > len(words):
            prose.update(terms)
            terms = _terms(line)
        in_order += terms
        after_frame = is_frame
    wholes = {terms[-1] for line in lines for terms in map(terms_of, WORD.findall(line)) if len(terms) > 2}
    weights, fading = {}, _FADING if first_line else 0  # a bare traceback ends with its subject
    for place, term in enumerate(dict.fromkeys(in_order)):
        weight = ((1 + prose[term]) / (1 + trace[term])) ** _REPETITION / (1 + place / _OPENING) ** fading
        weight *= _WHOLE if term in wholes else 1 if term in written else _JOINED
        weight *= _VAGUE if term in vague_terms() else 1
        weights[term] = weight * _TITLE_WEIGHT if term in title else weight
    return dict(sorted(weights.items(), key=lambda item: -item[1])[:_MOST_TERMS])


def _names(title: str) -> list[str]:
    """The words that are written as code is."""
    marked = WORD.findall(" ".join(_AS_CODE.findall(title)))
    words = _telling_words(title)
    named = (
        word for word in words if word in marked or len(parts_of(word)) > 1 or word[0].isupper() or len(words) == 1
    )
    return list(dict.fromkeys(named))


def _identifiers(words: list[str]) -> list[str]:
    """Those of several parts."""
    return list(islice((word for word in dict.fromkeys(words) if len(terms_of(word)) > 2), _MOST_NAMES))


def _phrases(text: str, lines: list[str]) -> list[str]:
    """Runs of words that the source may have as they are. A message has values in it, so it is cut into short runs."""
    messages = [error or quoted for error, quoted in _MESSAGE.findall(text)]
    phrases = []
    for message in (*messages, lines[0]):
        words = message[:_TITLE_WIDTH].split()
        for start in range(max(len(words) - _PHRASE_WORDS + 1, len(words) > 1)):
            phrases.append(" ".join(words[start : start + _PHRASE_WORDS]).strip("'\"`.,?"))
    quoted_code = (line.strip() for line in lines[1:] if line[:1].isspace() and not FRAME.match(line))
    phrases += (line for line in quoted_code if 25 <= len(line) <= _TITLE_WIDTH)
    return [phrase for phrase in dict.fromkeys(phrases) if _telling_words(phrase)][:_MOST_PHRASES]
