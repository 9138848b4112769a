"""The answers of `notes`, as text."""

from itertools import groupby

from deskmate.base.activity import remark
from deskmate.base.errors import NotText
from deskmate.sources.notes.index import ALIAS
from deskmate.sources.notes.search import NoteSearch, section
from deskmate.sources.notes.words import NoteQuery
from deskmate.text.wording import clip, count, some
from deskmate.tools.budget import Row, detailed, excerpt, listed, page_of, paged
from deskmate.tools.source import numbered

_HITS = 15


def answer(op: str, query: str, note: str, offset: int, finder: NoteSearch) -> str:
    if query and note:
        remark(f"`{'note' if op == 'search' else 'query'}` was not used: op={op} takes one of the two")
    if op == "search":
        return _search(finder, query or note, offset)
    if op == "read":
        return _read(finder, note or query, offset)
    return _backlinks(finder, note or query, offset) if op == "backlinks" else _tags(finder, query, note, offset)


def _search(finder: NoteSearch, text: str, offset: int) -> str:
    hits, total, loose = finder.search(NoteQuery.parse(text), offset, _HITS)
    if not total:
        return f"no note matches ({count(finder.index.count(finder.vaults), 'note')} searched)"
    head = f"no note has all of the query; {total} with some of it" if loose else f"{count(total, 'note')}, best first"
    lines = []
    for hit in hits:
        heading = f"#{hit.heading}" if 0 < len(hit.heading) <= 150 else ""
        lines.append(f"{finder.label(hit.note)}{heading}{finder.mark(hit.note)}")
        lines.append(f"  {hit.line + 1}: {clip(hit.text, 240, hit.column).strip()}")
    return page_of(head, lines, offset, len(hits), total)


def _read(finder: NoteSearch, given: str, offset: int) -> str:
    note, heading = finder.find(given)
    if problem := dict(finder.index.problems([note.vault])).get(note):
        raise NotText(f"{finder.label(note)} cannot be read as a note: {problem}")
    text, headings = finder.index.text(note)
    text = text.rstrip("\n")
    lines = text.split("\n")
    wanted = section(text, headings, heading) if heading else range(len(lines))
    links = {link.target: link for link in finder.index.links_from(note) if link.line in wanted}
    targets = (
        finder.label(found) if (found := finder.resolve(link, note)) else f"{name} (no note)"
        for name, link in links.items()
    )
    about = {
        "aliases": [name.name for name in finder.index.names_of(note) if name.kind == ALIAS],
        "tags": [f"#{tag}" for tag in finder.index.tags_of(note)],
        "links": list(dict.fromkeys(targets)),
    }
    name = f"{finder.label(note)}#{heading}" if heading else finder.label(note)
    head = f"{name} (lines {wanted.start + 1}-{wanted.stop})"
    facts = [f"{label}: {some(items, 40)}" for label, items in about.items() if items]
    body = numbered(lines[wanted.start : wanted.stop], wanted.start)
    return paged("\n".join([head + finder.mark(note), *facts, *body]), offset)


def _backlinks(finder: NoteSearch, given: str, offset: int) -> str:
    label, found = finder.backlinks(given)
    rows = []
    for note, places in groupby(found, lambda pair: pair[0]):
        lines = finder.index.text(note)[0].split("\n")
        for _, line in places:
            text = excerpt(lines[line], max(0, lines[line].find("[[")))
            rows.append(Row(finder.label(note) + finder.mark(note), line + 1, text))
    sources = count(len({row.file for row in rows}), "note")
    return detailed(f"{count(len(rows), 'backlink')} to {label}" + (f", in {sources}" if rows else ""), rows, offset)


def _tags(finder: NoteSearch, query: str, given: str, offset: int) -> str:
    if given:
        note = finder.find(given)[0]
        tags = finder.index.tags_of(note)
        return listed(f"{count(len(tags), 'tag')} in {finder.label(note)}", [f"#{tag}" for tag in tags], offset)
    if tag := query.encode(errors="replace").decode().strip().removeprefix("#").strip("[]"):
        notes = finder.index.tagged([tag], finder.vaults)
        return listed(f"{count(len(notes), 'note')} with #{clip(tag, 200)}", list(map(finder.label, notes)), offset)
    counts = finder.index.tags(finder.vaults)
    return listed(count(len(counts), "tag"), [f"#{tag} ({count(notes, 'note')})" for tag, notes in counts], offset)
