"""Language servers are not shown denied files, so a refactor has to find out for itself whether it would break one."""

import re
from collections.abc import Collection

from deskmate.base.errors import Denied
from deskmate.documents.tree import Tree
from deskmate.index.ripgrep import Ripgrep
from deskmate.settings.paths import PathPolicy


class DeniedUses:
    """Refuses a refactor of a name that a denied file uses."""

    def __init__(self, tree: Tree, policy: PathPolicy, ripgrep: Ripgrep) -> None:
        self._tree, self._policy, self._ripgrep = tree, policy, ripgrep

    async def check(self, name: str, languages: Collection[str]) -> None:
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
