"""Whether an object of unknown type can be one of some modules."""

import re
from collections.abc import Collection

from deskmate.analysis.ledger.lookups import Lookups
from deskmate.analysis.ledger.sources import mentions_in
from deskmate.analysis.places import Place
from deskmate.documents.document import Document
from deskmate.languages.mentions import Role, Use
from deskmate.languages.rules import LanguageRules

_MODULES = 10


def imports_by_name(document: Document, rules: LanguageRules) -> bool:
    return any(sign in document.text for sign in rules.importing_signs)


async def any_imports_by_name(rules: LanguageRules, lookups: Lookups) -> bool:
    holders = await lookups.matching("|".join(map(re.escape, rules.importing_signs)))
    return any(imports_by_name(document, rules) for document in holders)


async def is_passed_around(modules: Collection[Document], rules: LanguageRules, lookups: Lookups) -> bool:
    """False if the project only ever writes these modules before a dot."""
    words = {rules.module_word(module.path) for module in modules}
    if len(words) > _MODULES:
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
