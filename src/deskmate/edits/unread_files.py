"""The files that a ledger does not read, and that a refactor may still break: denied, too large or binary."""

import re
from collections.abc import Collection, Iterable, Sequence

from deskmate.analysis.ledger.ledgers import Ledger
from deskmate.base.errors import Denied, Refused
from deskmate.documents.tree import Tree
from deskmate.edits.choices import Choice
from deskmate.index.finder import Finder
from deskmate.index.ripgrep import Ripgrep
from deskmate.languages.files import FileSet, relative_path
from deskmate.languages.registry import rules_for
from deskmate.settings.paths import PathPolicy
from deskmate.syntax.table import language_by_name
from deskmate.text.wording import some


class UnreadFiles:
    """Language servers are not shown them either."""

    def __init__(self, tree: Tree, policy: PathPolicy, ripgrep: Ripgrep, finder: Finder) -> None:
        self._tree, self._policy, self._ripgrep, self._finder = tree, policy, ripgrep, finder

    async def check_denied(self, name: str, languages: Collection[str]) -> None:
        """Only an import, a call or a member access counts, and no file is named, so that no value can be probed."""
        denied = [
            path for path in self._tree.files_in(languages) - self._tree.links.keys() if self._policy.denial(path)
        ]
        word = re.escape(name)
        pattern = rf"^\s*(from|import|use)\b.*\b{word}\b|(\.|::|->){word}\b|\b{word}\(|^\s+{word},\s*$"
        if denied and await self._ripgrep.matching(["-e", pattern], denied):
            raise Denied(
                f"nothing was changed: a file that is denied (mcp.deniedPaths or mcp.secretPaths) seems to use {name}, "
                "and would break. Ask the user to make this change"
            )

    async def stored_under(self, files: FileSet, path: str, names: Sequence[str] = ()) -> list[str]:
        """A line about the pickles that name the module or package at `path`, and one of `names` if any are given."""
        languages = sorted({language_by_name(each) for each in files.under(path)})
        patterns = next(filter(None, (rules_for(name).stored_patterns(files, path, names) for name in languages)), [])
        found = sorted(await self._finder.binaries_matching(patterns)) if patterns else []
        shown = [f"{relative_path(each, files.root)}:1" for each in found]
        return [f"{some(shown, 3)} (binary data that may load it by its old name)"] if shown else []


def check_covered(ledger: Ledger, choice: Choice) -> None:
    """A caller who has made a choice does without the files that cannot be read, but not one that is changing."""
    if ledger.changed or (ledger.uncovered and not choice.is_made):
        advice = "" if ledger.changed else '. To change the other files, give unconfirmed="skip"'
        name, gaps = ledger.subject.name, "; ".join(ledger.gaps[:3])
        raise Refused(f"nothing was changed, since not every use of {name} can be found: {gaps}{advice}")


def not_looked_in(ledgers: Iterable[Ledger]) -> list[str]:
    """As a `left:` line without that word."""
    places = sorted({f"{name}:1" for ledger in ledgers for name in ledger.uncovered})
    return [f"{some(places, 5)} (not looked in)"] if places else []
