"""The workspace's files, as the language servers' side needs them."""

from deskmate.documents.overlays import Overlays
from deskmate.documents.store import Store
from deskmate.documents.tree import Tree
from deskmate.index.finder import Finder
from deskmate.index.ripgrep import Ripgrep
from deskmate.settings.paths import PathPolicy


class WorkspaceFiles:
    def __init__(
        self, store: Store, tree: Tree, policy: PathPolicy, overlays: Overlays, ripgrep: Ripgrep, finder: Finder
    ) -> None:
        self.store, self.tree, self.policy, self.overlays = store, tree, policy, overlays
        self.ripgrep, self.finder = ripgrep, finder
