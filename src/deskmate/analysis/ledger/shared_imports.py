"""Imports that take all of a class's members of one name, as Java's static ones do."""

from deskmate.analysis.ledger.lookups import Lookups
from deskmate.analysis.ledger.occurrences import Occurrence, Verdict, confirmed, unrelated
from deskmate.analysis.ledger.subjects import Subject
from deskmate.analysis.places import Place
from deskmate.documents.document import Document
from deskmate.languages.mentions import Kind


async def with_shared_imports(subject: Subject, lookups: Lookups, occurrences: list[Occurrence]) -> list[Occurrence]:
    """The occurrences, with a new verdict on each such import."""
    book, by_document = {found.place: found for found in occurrences}, dict[Document, list[Occurrence]]()
    for found in occurrences if subject.kind is Kind.MEMBER and subject.definition.is_callable else ():
        if found.place.text == subject.name and found.verdict is not Verdict.TEXT:
            by_document.setdefault(found.place.document, []).append(found)
    for document, hits in by_document.items():
        book |= {found.place: found for found in await _judge(subject, lookups, document, hits)}
    return list(book.values())


async def _judge(subject: Subject, lookups: Lookups, document: Document, hits: list[Occurrence]) -> list[Occurrence]:
    """Each goes by the uses that it serves. If it also serves another overload, a rename leaves it and adds one."""
    verdicts = []
    imports = subject.rules.shared_imports(document.syntax, subject.name)
    own = {Place(document, each.name) for each in imports}
    bare = [hit for hit in hits if hit.place not in own and not hit.place.before().rstrip().endswith((".", "::", "#"))]
    for each in imports:
        place, classes = Place(document, each.name), await lookups.related("definition", Place(document, each.owner))
        holders = [*classes, *await lookups.types("supertypes", classes)]
        symbols = [symbol for holder in holders if (symbol := await lookups.navigator.declared_at(holder))]
        named = {child.place for symbol in symbols for child in symbol.children if child.name == subject.name}
        is_used = [found.verdict is Verdict.CONFIRMED for found in bare if found.place not in named]
        if named.isdisjoint(subject.family.members):
            verdicts.append(unrelated(place))
        elif named.issubset(subject.family.members) or (is_used and all(is_used)):
            verdicts.append(confirmed(place))
        else:
            verdicts.append(confirmed(place, f"{{old}}{each.repetition}{{new}}") if any(is_used) else unrelated(place))
    return verdicts
