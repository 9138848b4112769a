"""Where `from module import *` would carry a new name, in files that a rename need not touch."""

from deskmate.analysis.ledger.ledgers import Ledger
from deskmate.analysis.ledger.sources import mentions_in
from deskmate.analysis.places import Place
from deskmate.documents.document import Document
from deskmate.documents.plan import FileChange, Plan
from deskmate.languages.mentions import Mention, Role
from deskmate.syntax.parsed import Parsed


async def star_clash(plan: Plan, ledger: Ledger, new: str) -> Place | None:
    """A mention of the name in a module that has it already, and that would now import it too."""
    changes = {file.path: file for file in plan.files}
    for document in await ledger.lookups.documents(new):
        own = [mention for mention in mentions_in(document, new).values() if _is_the_modules(mention)]
        if own and _gets(document, new, ledger, changes):
            return Place(document, own[0].span)
    return None


def _gets(importer: Document, name: str, ledger: Ledger, changes: dict[str, FileChange]) -> bool:
    """Whether its `import *`, or a chain of them, leads to a module that gains the name."""
    rules, pending = ledger.subject.rules, [importer]
    for document in pending:
        for module in ledger.origins.starred_by(document):
            change = changes.get(module.path)
            source = Parsed(change.after or "", module.language) if change else module.syntax
            if any(module.path == seen.path for seen in pending) or not rules.exports(source).passes_on(name):
                continue
            if _binds(rules.mentions(source, name)) and not _binds(rules.mentions(module.syntax, name)):
                return True
            pending.append(module)
    return False


def _is_the_modules(mention: Mention) -> bool:
    is_bare = mention.role in (Role.VARIABLE, Role.CODE) or (mention.binds and not mention.owner)
    return is_bare and not mention.scope and not mention.quoted


def _binds(mentions: list[Mention]) -> bool:
    return any(mention.binds and _is_the_modules(mention) for mention in mentions)
