"""The questions that one ledger puts to the language server and to the search. Each is asked once."""

import contextlib
import math
from collections.abc import Collection, Iterable

from deskmate.analysis.hierarchy import Hierarchy
from deskmate.analysis.ledger.candidates import HitFinder
from deskmate.analysis.ledger.sources import matches_in, mention_at, read_mentions, type_at
from deskmate.analysis.navigation import Navigator
from deskmate.analysis.places import Place
from deskmate.base.errors import NotOffered, Unsupported
from deskmate.base.tasks import gather
from deskmate.documents.document import Document
from deskmate.languages.mentions import STRINGS, Role
from deskmate.languages.registry import rules_for
from deskmate.lsp.requests import Direction, Relation, TypeSteps
from deskmate.lsp.values import Location
from deskmate.text.words import occurrences

LOOKUP_LIMIT = 20_000  # hits whose definition is asked for
_FEW_HOLDERS = 8


class Lookups:
    """With no server, every answer about code is empty."""

    def __init__(
        self, navigator: Navigator, hierarchy: Hierarchy, finder: HitFinder, languages: Collection[str], *, served: bool
    ) -> None:
        self.navigator, self._hierarchy, self._finder = navigator, hierarchy, finder
        self.languages, self.served = languages, served
        self.paths: set[str] = set()
        self.is_brief = False  # the ledger is only to be listed
        self._related: dict[tuple[Relation, Place], list[Place]] = {}
        self._types: dict[tuple[Direction, Place], list[Place]] = {}
        self._steps: TypeSteps = {}
        self._documents: dict[str, list[Document]] = {}
        self._matches: dict[str, list[Place]] = {}

    async def related(self, relation: Relation, place: Place) -> list[Place]:
        if (relation, place) not in self._related:
            found: list[Place] = []
            with contextlib.suppress(NotOffered):
                found = await self.navigator.related(relation, place) if self.served else []
            self._related[relation, place] = found
        return self._related[relation, place]

    async def locate_definition(self, place: Place) -> list[Location]:
        """For the many hits whose definition matters only if it is another hit. It loads no file."""
        with contextlib.suppress(NotOffered):
            return await self.navigator.locate("definition", place)
        return []

    async def is_partly_unknown(self, place: Place) -> bool:
        """Whether the server's type for a name is a union of what it knows and what it does not."""
        return rules_for(place.document.language).values.is_partly_unknown(await self.type_text(place))

    async def type_text(self, place: Place) -> str:
        """As the server shows it. Empty if it does not."""
        with contextlib.suppress(NotOffered):
            return next(iter(await self.navigator.hover(place) if self.served else ()), "")
        return ""

    def held(self, locations: Iterable[Location]) -> list[Place]:
        """Those in files that have hits or declarations."""
        return self.navigator.places(where for where in locations if where.path in self.paths)

    async def types(self, direction: Direction, owners: Iterable[Place]) -> list[Place]:
        """Direct and indirect, nearest first."""
        answers = await gather(self._types_of(direction, owner) for owner in owners)
        return list(dict.fromkeys(place for found in answers for place in found))

    async def documents(self, word: str, *, at_most: float = math.inf) -> list[Document]:
        """The source files that hold a word. Empty if there are more than `at_most`."""
        if at_most < math.inf and len(await self._finder.paths(word, self.languages)) > at_most:
            return []
        if word not in self._documents:
            holders = await self._finder.sources(word, self.languages)
            documents = [document for document in holders if any(occurrences(document.text, word))]
            await read_mentions(documents, word, rules_for(documents[0].language if documents else ""))
            self._documents[word] = documents
        return self._documents[word]

    async def written_in(self, text: str, languages: Collection[str]) -> list[Document]:
        """At least the files of other languages that hold some text."""
        return await self._finder.sources(text, languages)

    async def search(self, pattern: str) -> set[str]:
        """As `matching`, without loading them."""
        return await self._finder.paths(pattern, self.languages, regex=True)

    async def matching(self, pattern: str) -> list[Document]:
        """At least the source files in which a regular expression matches."""
        return await self._finder.sources(pattern, self.languages, regex=True)

    async def matches(self, pattern: str) -> list[Place]:
        """Of a regular expression in the source files, or of its last group."""
        if pattern not in self._matches:
            holders = await self.matching(pattern)
            self._matches[pattern] = [Place(each, span) for each in holders for span in matches_in(each, pattern)]
        return self._matches[pattern]

    async def is_written(self, word: str) -> bool:
        """In any of the project's files."""
        files = await self._finder.load(await self._finder.search(word, {}))
        return any(word in document.text for document in files.documents)

    async def _types_of(self, direction: Direction, owner: Place) -> list[Place]:
        if (direction, owner) not in self._types:
            found: list[Place] = []
            if self.served and (direction == "supertypes" or await self._may_be_a_base(owner)):
                with contextlib.suppress(Unsupported):  # a class that the server cannot make out, say for its decorator
                    found = await self._hierarchy.types(direction, owner, self._steps)
            self._types[direction, owner] = found
            if direction == "supertypes" and (made_of := await self._ingredients([owner, *found])):
                self._types[direction, owner] = list(dict.fromkeys([*found, *made_of]))
        return self._types[direction, owner]

    async def _ingredients(self, classes: list[Place]) -> list[Place]:
        """A server sees no further than a computed base. A class that goes into one is a base, unless a metaclass."""
        names = (
            Place(each.document, span) for each in classes if (shape := type_at(each)) for span in shape.ingredients
        )
        found: list[Place] = []
        for name in names:
            for base in filter(type_at, await self.related("definition", name)):
                lineage = [base, *await self._types_of("supertypes", base)]
                found += () if any(each.text == "type" for each in lineage) else lineage
        return found

    async def _may_be_a_base(self, owner: Place) -> bool:
        """A server reads every module to find subclasses, which takes longer than the rest of most ledgers."""
        if not rules_for(owner.document.language).knows_scopes or not owner.document.in_project:
            return True
        if len(await self._finder.paths(owner.text, self.languages)) > _FEW_HOLDERS:
            return True
        holders = await self._finder.sources(owner.text, self.languages)
        places = (Place(each, span) for each in holders for span in occurrences(each.text, owner.text))
        mentions = (mention_at(place) for place in places if place.after(1) not in ("(", "."))
        return any(each.alias or not (each.binds or each.role in (Role.COMMENT, *STRINGS)) for each in mentions)
