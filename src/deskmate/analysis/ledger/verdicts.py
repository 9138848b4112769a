"""One verdict for each occurrence of a name: by the rules for its kind of file and its place in the syntax."""

import asyncio
from collections.abc import Callable, Collection

from deskmate.analysis.ledger.book import Book
from deskmate.analysis.ledger.code import CodeVerdicts
from deskmate.analysis.ledger.examples import settle_examples
from deskmate.analysis.ledger.keywords import KeywordVerdicts
from deskmate.analysis.ledger.lookups import Lookups
from deskmate.analysis.ledger.occurrences import Occurrence, Verdict, confirmed, unrelated
from deskmate.analysis.ledger.origins import Origins
from deskmate.analysis.ledger.sources import mentions_in, read_mentions
from deskmate.analysis.ledger.spellings import (
    OtherSpellings,
    alias_uses,
    module_listings,
    module_uses,
    open_dispatches,
    unused_member_hints,
)
from deskmate.analysis.ledger.subjects import Subject
from deskmate.analysis.ledger.text import TextVerdicts
from deskmate.analysis.ledger.tracer import ValueTracer
from deskmate.analysis.places import Place
from deskmate.base.tasks import computed, gather
from deskmate.documents.document import Document
from deskmate.languages.documents import document_mention, is_script
from deskmate.languages.mentions import STRINGS, Kind, Mention, Role
from deskmate.text.words import occurrences


class Verdicts:
    """For one subject. `references` are what the language server ties to it."""

    def __init__(self, subject: Subject, lookups: Lookups, origins: Origins, references: Collection[Place]) -> None:
        self._subject, self._lookups, self._origins = subject, lookups, origins
        self._book = Book({place: confirmed(place) for place in references})
        tracer = ValueTracer(subject.rules, lookups, origins)
        self._code = CodeVerdicts(subject, lookups, origins, tracer, self._book)
        self._text = TextVerdicts(subject, origins)
        self._spellings = OtherSpellings(subject, lookups, origins)
        self._keywords = KeywordVerdicts(subject, lookups, origins, tracer) if subject.kind is Kind.PARAMETER else None
        self._for_keywords: list[tuple[Place, Mention]] = []

    async def give(self, documents: list[Document], has_moved_on: Callable[[str], bool]) -> list[Occurrence]:
        subject, book = self._subject, self._book
        self._lookups.paths = {
            document.path for document in (*documents, *(p.document for p in subject.family.members))
        }
        if self._keywords:
            await self._keywords.function.survey()
        documents = [each for each in documents if not self._dismiss_library(each)]
        sources = await self._sources_among(documents)
        size = sum(len(document.text) for document in documents)
        unsettled = await computed(size, lambda: list(filter(self._needs_reading, sources)))
        await read_mentions(unsettled, subject.name, subject.rules)
        for document in unsettled:
            self._read_source(document, is_guest=document.language not in self._lookups.languages)
            await asyncio.sleep(0)
        for document in set(documents).difference(sources):
            self._read_other(document)
            await asyncio.sleep(0)
        book.update({found.place: found for found in await gather(self._keyword(*hit) for hit in self._for_keywords)})
        await self._code.settle(has_moved_on)
        await asyncio.sleep(0)
        has_namesakes = any(found.verdict is Verdict.UNRELATED for found in book.values())
        users = {place.document for place in self._confirmed()}
        self._add(await self._text.expected.verdicts(self._lookups, users, has_namesakes=has_namesakes))
        await settle_examples(subject, self._lookups, book)
        self._add(await alias_uses(subject.name, self._confirmed(), self._lookups))
        if self._lookups.is_brief:  # a rename leaves these names, and a change of signature follows them itself
            self._add(await module_uses(subject, self._lookups, self._origins))
        self._add(await self._spellings.find(documents))
        if self._keywords:
            self._add([*self._keywords.hints(), *await self._keywords.options()])
        elif subject.kind in (Kind.MEMBER, Kind.GLOBAL):
            uses = self._uses()
            is_used, is_called = bool(uses), any(place.after(1) == "(" for place in uses)
            self._add(list(open_dispatches(subject, is_used=is_used)))
            self._add([] if is_used else unused_member_hints(subject) + await module_listings(subject, self._lookups))
            self._add([] if is_called else await self._spellings.registrations())
        return await computed(size, lambda: [found for found in book.values() if not _is_in_a_secret(found)])

    def _dismiss_library(self, document: Document) -> bool:
        """A package that is committed with the project cannot mean the project's symbol."""
        subject = self._subject
        if document.in_project or not subject.place.document.in_project:
            return False
        self._add(
            [unrelated(Place(document, span)) for span in occurrences(document.text, subject.name, None, document.word)]
        )
        return True

    async def _sources_among(self, documents: list[Document]) -> list[Document]:
        """Those that hold code of the subject's language."""
        rules = self._subject.rules
        kinds = {*self._lookups.languages, *self._subject.place.document.syntax.language.guests}
        has_examples = any(rules.is_guest(each.name, each.text, runs_documents=True) for each in documents)
        are_run = has_examples and any([await self._lookups.is_written(word) for word in rules.document_runners])
        return [
            each
            for each in documents
            if each.language in kinds or rules.is_guest(each.name, each.text, runs_documents=are_run)
        ]

    def _needs_reading(self, document: Document) -> bool:
        """A file in which the server has confirmed every hit is not even parsed."""
        if self._keywords and self._keywords.function.doubts_the_server:
            return True
        spans = occurrences(document.text, self._subject.name, None, document.word)
        return document.language not in self._lookups.languages or any(
            Place(document, s) not in self._book for s in spans
        )

    def _read_source(self, document: Document, *, is_guest: bool) -> None:
        subject, code = self._subject, []
        for mention in mentions_in(document, subject.name, subject.rules).values():
            place, is_text = Place(document, mention.span), mention.role in (*STRINGS, Role.COMMENT)
            if self._keywords and mention.call:
                if place not in self._book or self._keywords.function.doubts_the_server:
                    self._for_keywords.append((place, mention))
            elif not is_text:
                code.append(mention)
            elif place not in self._book:
                self._read_text(place, mention)
        self._code.read(document, code, is_guest=is_guest)

    def _read_other(self, document: Document) -> None:
        spans = occurrences(document.text, self._subject.name, None, document.word)
        places = [place for span in spans if (place := Place(document, span)) not in self._book]
        if document.syntax.language.is_code and not is_script(document.path):
            self._add(self._text.in_other_language(document, places) if places else [])
            return
        for place in places:
            self._read_text(place, document_mention(document.name, document.text, place.span))

    def _read_text(self, place: Place, mention: Mention) -> None:
        if self._keywords:
            self._for_keywords.append((place, mention))
        else:
            self._book[place] = self._text.of(place, mention)

    async def _keyword(self, place: Place, mention: Mention) -> Occurrence:
        assert self._keywords
        if not mention.call and self._text.may_be_filled_in(place):
            return self._text.of(place, mention)
        if not mention.call:
            return await self._keywords.of_text(place, mention) or self._text.of(place, mention)
        judge = self._keywords.second_look if place in self._book else self._keywords.of_keyword
        return await judge(place, mention)

    def _add(self, found: list[Occurrence]) -> None:
        """A confirmed hit stays so, and a hint does not take the place of the name itself."""
        for occurrence in found:
            known = self._book.get(occurrence.place)
            if not known or (known.verdict is not Verdict.CONFIRMED and known.place.span == occurrence.place.span):
                self._book[occurrence.place] = occurrence

    def _confirmed(self) -> list[Place]:
        return [place for place, found in self._book.items() if found.verdict is Verdict.CONFIRMED]

    def _uses(self) -> set[Place]:
        return set(self._confirmed()).difference(self._subject.family.members)


def _is_in_a_secret(found: Occurrence) -> bool:
    """Even a count of such hits would say something about the secret."""
    if not found.is_open:
        return False
    start, end = found.place.span
    return any(low < end and start < high for low, high in found.place.document.secrets)
