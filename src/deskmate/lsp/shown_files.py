"""Which of the files that a language server names may be shown."""

import os

from deskmate.documents.document import Document
from deskmate.documents.links import holds_packages
from deskmate.documents.store import Store
from deskmate.documents.tree import Tree
from deskmate.settings.paths import PathPolicy
from deskmate.settings.source import Root
from deskmate.wire.home import home
from deskmate.wire.roots import within


class ShownFiles:
    """The path policy, as it applies to servers' answers: a definition makes a dependency's file readable."""

    def __init__(self, root: Root, store: Store, policy: PathPolicy, tree: Tree) -> None:
        self._root, self._store, self._policy, self._tree = root, store, policy, tree
        self._home = home()

    def in_project(self, path: str) -> bool:
        return not self._tree.is_foreign(path) and within(path, self._root.path) and not self._policy.denial(path)

    def document(self, path: str, *, defining: bool) -> Document | None:
        if not os.path.isabs(path) or self._tree.is_foreign(path):
            return None
        if within(path, self._home):  # a server's folder there may hold links to a library
            path = os.path.realpath(path)
        if defining and not within(path, self._root.path) and not self._behind_link(path):
            self._policy.admit_dependency(path)
        return self._store.find(path)

    def _behind_link(self, path: str) -> bool:
        """A link in the repository must not be able to make a file outside it pass for a dependency."""
        real = os.path.realpath(path)
        return any(within(real, target) for target in self._tree.links.values() if not holds_packages(target))
