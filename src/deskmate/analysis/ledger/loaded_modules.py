"""A module that no code imports is there for a framework or a tool, which takes from it by name."""

import os

from deskmate.analysis.ledger.ledgers import Ledger
from deskmate.analysis.ledger.occurrences import Occurrence, Verdict, hint
from deskmate.analysis.places import Place
from deskmate.documents.document import Document
from deskmate.languages.mentions import Kind

_STARS = 2  # in a row
_OTHER_MODULES = 2


async def taken_by_a_loader(ledger: Ledger) -> list[Occurrence]:
    """For a setting, a command or a hook: a public name in such a module, which is a variable or is never used."""
    subject, home = ledger.subject, ledger.subject.place.document
    if subject.kind not in (Kind.GLOBAL, Kind.MEMBER) or subject.name.startswith("_") or not subject.place.text:
        return []
    if subject.rules.objects:  # `member_readers` follows the exports of such a language
        return []
    is_a_variable = subject.kind is Kind.GLOBAL and not (subject.definition.is_callable or subject.definition.is_type)
    if any(not is_a_variable or use.document.path != home.path for use in ledger.uses()):
        return []
    if not subject.rules.may_be_loaded(home.name, home.syntax) or await _is_imported(home, ledger):
        return called_by_a_loader(ledger)
    reason = f"no code takes a name from this module, so whatever loads it may look for {subject.name}"
    return [hint(Place(home, subject.place.span), reason)]


def called_by_a_loader(ledger: Ledger) -> list[Occurrence]:
    """For a function that nothing uses, and that several modules of one folder have."""
    subject, folder = ledger.subject, os.path.dirname(ledger.subject.place.document.path)
    if subject.kind is not Kind.GLOBAL or not subject.definition.is_callable or ledger.uses():
        return []
    near = {each.document for each in ledger.places(Verdict.UNRELATED) if os.path.dirname(each.document.path) == folder}
    others = [each for each in near if any(top.name == subject.name for top in each.syntax.declarations)]
    reason = f"other modules have a {subject.name} too, so a loader may call it in each"
    return [hint(subject.place, reason)] if len(others) >= _OTHER_MODULES else []


async def _is_imported(module: Document, ledger: Ledger, depth: int = 0) -> bool:
    """A star import only passes the names on, as one file of settings does another's."""
    rules, modules = ledger.subject.rules, ledger.origins.modules
    word = rules.module_word(module.path)
    for document in await ledger.lookups.matching(rf"^\s*(?:(?:from|import) .*\b{word}\b|{word}\b[\w ]*[,)])"):
        imports = [
            each for each in rules.imports(document.syntax) if module.path in modules.targets(each, document.path)
        ]
        passes_on = all(each.name == "*" for each in imports) and rules.may_be_loaded(document.name, document.syntax)
        if imports and (not passes_on or depth == _STARS or await _is_imported(document, ledger, depth + 1)):
            return True
    return False
