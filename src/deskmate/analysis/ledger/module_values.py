"""Modules that are kept in variables and passed around, as any other value is."""

import re
from collections.abc import Collection, Iterable

from deskmate.analysis.ledger.lookups import Lookups
from deskmate.analysis.ledger.occurrences import Occurrence, unconfirmed
from deskmate.analysis.ledger.sources import mention_at, mentions_in, read_mentions
from deskmate.analysis.places import Place
from deskmate.base.tasks import gather
from deskmate.documents.document import Document
from deskmate.languages.mentions import Role, Use
from deskmate.languages.rules import LanguageRules

_MODULES = 10


async def may_be_passed_around(modules: Collection[Document], rules: LanguageRules, lookups: Lookups) -> bool:
    """False if nothing imports by a computed name, and the project only ever writes these modules before a dot."""
    words = {rules.module_word(module.path) for module in modules}
    if len(words) > _MODULES or await lookups.matching("|".join(map(re.escape, rules.importing_signs))):
        return True
    pending = sorted(words)
    for word in pending:
        for document in await lookups.documents(word):
            if await _is_a_value_in(document, word, lookups):
                return True
            starred = (module.rpartition(".")[2] for module in rules.starred_modules(document.syntax))
            if word in starred and (heir := rules.module_word(document.path)) not in pending:
                pending.append(heir)
    return False


async def _is_a_value_in(document: Document, word: str, lookups: Lookups) -> bool:
    aliases = {document.slice(each.alias) for each in mentions_in(document, word).values() if each.alias}
    for mention in (each for name in {word, *aliases} for each in mentions_in(document, name).values()):
        if mention.use is Use.VALUE and mention.role in (Role.VARIABLE, Role.MEMBER):
            targets = [] if mention.quoted else await lookups.related("definition", Place(document, mention.span))
            # A module's place has no text. Under an alias, a server may stop at the import.
            if not targets or any(not target.text or target.text in aliases for target in targets):
                return True
    return False


async def uses_of_either_module(
    uses: Iterable[Place], rivals: Collection[Place], rules: LanguageRules, lookups: Lookups
) -> list[Occurrence]:
    """The uses whose object is one of several modules. A server lists each among the references of them all."""
    uses = [place for place in uses if place.before().endswith(".")]
    await read_mentions({place.document for place in uses}, next(iter(rivals)).text, rules)
    asked = [place for place in uses if not rules.module_of_receiver(place.document.syntax, mention_at(place))]
    doubts = []
    for place, locations in zip(asked, await gather(map(lookups.locate_definition, asked)), strict=True):
        targets = lookups.navigator.places(where for where in locations if lookups.may_hold(where.path))
        if others := [target.label for target in targets if target in rivals]:
            doubts.append(unconfirmed(place, f"it may also mean the one at {', '.join(others)}"))
    return doubts
