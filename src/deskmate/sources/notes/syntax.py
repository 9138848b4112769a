"""What a note says about itself: headings, links, tags and aliases. Code says nothing."""

import datetime
import posixpath
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple
from urllib.parse import unquote

import yaml
from markdown_it import MarkdownIt

EXTENSION = re.compile(r"\.(?:md|markdown)\Z", re.IGNORECASE)
_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(.{0,20000}?)^(?:---|\.\.\.)[ \t]*$", re.DOTALL | re.MULTILINE)
_PROPERTY = re.compile(r"^[ \t]*(?:- )?(tags|alias|title)::[ \t]+(.*)", re.MULTILINE | re.IGNORECASE)
_PREAMBLE = re.compile(r"\s*(?:[ \t]*(?:- )?[\w-]+::.*\n?)*")
_INLINE = re.compile(
    r"\\[\\`#\[]"
    r"|(?<!`)(?P<ticks>`{1,10}+)(?!`)(?:[^\n]|\n(?![ \t]*(?:\n|[-*+] ))){1,2000}?(?<!`)(?P=ticks)(?!`)"
    r"|(?P<hash>(?<!\S)#)?\[\[(?P<wiki>[^\[\]\n]{1,500}+)\]\]"
    r"|\]\((?:<(?P<spaced>[^<>\n]{1,500}+)>|(?P<plain>(?:[^()\[\s]|\([^()\s]{0,100}+\)){1,500}+))(?: \"[^\"\n]*+\")?\)"
    r"|^ {0,3}\[(?!\^)[^\]\n]{1,200}+\]:[ \t]+<?(?P<defined>[^\s>]{1,500}+)"
    r"|<!--(?:(?!<!--|-->)[\s\S])*+-->"
    r"|</?[a-zA-Z][^<>\n]{0,500}+>"
    r"|(?<![^\s，、。])#(?P<tag>(?:[\w/-]|[\u0300-\u036f\u0900-\u0dff\u2600-\u27bf\U0001f300-\U0001faff])++)",
    re.MULTILINE,
)
_FILE_TYPE = re.compile(r"\.(?:png|jpe?g|gif|svg|webp|pdf|mp[34]|m4a|wav|canvas|base)\Z", re.IGNORECASE)
_SCHEME = re.compile(r"[a-z][a-z0-9+.-]*:|//", re.IGNORECASE)


class Heading(NamedTuple):
    """One heading of a note."""

    line: int  # 0-based, as are all lines here
    level: int
    text: str


class NoteLink(NamedTuple):
    """One link to another note."""

    line: int
    target: str  # without its heading, label or extension
    relative: bool  # a Markdown link, which starts from the note's folder


@dataclass
class Facts:
    """All that the index keeps of a note but its words."""

    titles: list[str] = field(default_factory=list)
    aliases: list[str] = field(default_factory=list)
    tags: list[str] = field(default_factory=list)
    headings: list[Heading] = field(default_factory=list)
    links: list[NoteLink] = field(default_factory=list)


def fold(name: str) -> str:
    """Names of notes, headings and tags are the same in any letter case or Unicode form."""
    return unicodedata.normalize("NFC", name).casefold().strip()


def split_link(text: str) -> tuple[str, str]:
    """The note and the heading of `Note#Heading|label`. In a table, the bar has a backslash before it."""
    note, _, heading = text.partition("|")[0].removesuffix("\\").partition("#")
    return note.strip(), heading.strip()


class Parser:
    """Reads the facts out of a note's Markdown."""

    def __init__(self) -> None:
        self._blocks = MarkdownIt("commonmark", {"html": False, "maxNesting": 60}).disable(["inline", "text_join"])

    def parse(self, path: str, text: str, *, logseq: bool) -> Facts:
        """`text` has lines that end in LF. In Logseq, a tag is also a link to the page of that name."""
        facts, lines = Facts(titles=list(_logseq_titles(path)) if logseq else []), text.split("\n")
        start = 0
        if (front := _FRONT_MATTER.match(text)) and _front_matter(front[1], facts):
            start = front[0].count("\n") + 1
        tokens = self._blocks.parse("\n".join([""] * start + lines[start:]))
        for number, token in enumerate(tokens):
            if not token.map:
                continue
            if token.type == "heading_open" and ":: " not in (title := tokens[number + 1].content):
                facts.headings.append(Heading(token.map[0], int(token.tag[1]), " ".join(title.split())))
            elif token.type == "fence" or (token.type == "code_block" and not token.content.lstrip().startswith("- ")):
                lines[slice(*token.map)] = [""] * (token.map[1] - token.map[0])
        prose = "\n".join(lines)
        _properties(prose, facts)
        _inline(prose, start, facts, logseq=logseq)
        facts.tags = list({fold(tag): tag for tag in reversed(facts.tags) if tag}.values())[::-1]
        return facts


def _front_matter(text: str, facts: Facts) -> bool:
    """False if it is not front matter, but text between two rules. Broken YAML still gives what came before."""
    depth, key, is_key, events = 0, "", True, yaml.parse(text, getattr(yaml, "CBaseLoader", yaml.BaseLoader))
    try:
        for event in events:
            if isinstance(event, yaml.CollectionStartEvent):
                depth += 1
            elif isinstance(event, yaml.CollectionEndEvent):
                depth -= 1
                is_key = is_key or depth == 1
            elif isinstance(event, yaml.ScalarEvent) and depth == 0:
                return False
            elif isinstance(event, yaml.ScalarEvent | yaml.AliasEvent):
                value, quoted = getattr(event, "value", ""), bool(getattr(event, "style", ""))
                if depth == 1 and is_key:
                    key = value.lower()
                elif value not in ("", "null", "~"):
                    _property(key, value, facts, listed=depth > 1 or (key != "tags" and quoted))
                is_key = not is_key if depth == 1 else is_key
    except yaml.YAMLError:
        pass
    return True


def _property(key: str, value: str, facts: Facts, *, listed: bool) -> None:
    if key == "title":
        facts.titles.append(value)
    elif key in ("tags", "tag"):
        facts.tags += map(_bare, [value] if listed else re.split(r"," if "," in value else r"\s+", value))
    elif key in ("aliases", "alias"):
        facts.aliases += filter(None, map(_bare, [value] if listed else value.split(",")))


def _properties(prose: str, facts: Facts) -> None:
    """Logseq's `key:: value`. A title or an alias belongs to the page only at its top."""
    preamble = _PREAMBLE.match(prose)
    for found in _PROPERTY.finditer(prose):
        key, value, line = found[1].lower(), found[2].strip(), None
        if key != "tags" and not (preamble and found.start() < preamble.end()):
            continue
        items = [value] if key == "title" else re.findall(r"#?\[\[.*?\]\]|#[^\s,]+|[^,，\s][^,，#\[]*", value[:2000])
        for item in items:
            _property(key, item, facts, listed=True)
            if key == "tags" and not item.startswith(("#", "[[")) and len(facts.links) < 1000:
                line = line or prose.count("\n", 0, found.start())
                facts.links.append(NoteLink(line, item.strip(), False))


def _inline(prose: str, start: int, facts: Facts, *, logseq: bool) -> None:
    line = position = 0
    for found in _INLINE.finditer(prose):
        line, position = line + prose.count("\n", position, found.start()), found.start()
        tag, target, relative = "", "", False
        if found["wiki"]:
            target = split_link(found["wiki"])[0]
            tag = target if found["hash"] else ""
        elif found["tag"] and line >= start and not found["tag"].isdigit() and found["tag"].strip("/-_"):
            tag = found["tag"].strip("/")
            target = tag if logseq else ""
        elif (url := found["spaced"] or found["plain"] or found["defined"]) and not _SCHEME.match(url):
            target, relative = unquote(url.partition("#")[0]), True
            target = target if EXTENSION.search(target) or "." not in posixpath.basename(target) else ""
        facts.tags += [tag] if tag else []
        if target and not _FILE_TYPE.search(target):
            facts.links.append(NoteLink(line, EXTENSION.sub("", target), relative))


def _bare(value: str) -> str:
    return value.strip().removeprefix("#").removeprefix("[[").removesuffix("]]").strip()


def _logseq_titles(path: str) -> Iterator[str]:
    """A page's name is escaped in its file's name, and a journal's page is named as its date is shown."""
    stem = EXTENSION.sub("", posixpath.basename(path))
    if (title := unquote(stem.replace("___", "/"))) != stem:
        yield title
    if re.fullmatch(r"\d{4}_\d\d_\d\d", stem):
        try:
            day = datetime.date(*map(int, stem.split("_")))
        except ValueError:
            return
        ending = "th" if 4 <= day.day <= 20 else {1: "st", 2: "nd", 3: "rd"}.get(day.day % 10, "th")
        yield from (f"{day:%b} {day.day}{ending}, {day.year}", day.isoformat())
