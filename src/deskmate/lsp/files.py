"""The workspace's files, as the language servers' side needs them."""

from deskmate.documents.overlays import Overlays
from deskmate.documents.project import ProjectFiles
from deskmate.documents.store import Store
from deskmate.index.finder import Finder
from deskmate.index.ripgrep import Ripgrep
from deskmate.lsp.environments.current import PythonEnvironment
from deskmate.lsp.set_aside import SetAsideFiles


class WorkspaceFiles:
    """The ways to list, read and search what a language server reads."""

    def __init__(
        self,
        store: Store,
        project: ProjectFiles,
        overlays: Overlays,
        ripgrep: Ripgrep,
        finder: Finder,
        environment: PythonEnvironment,
    ) -> None:
        self.store, self.tree, self.policy, self.overlays = store, project.tree, project.policy, overlays
        self.ripgrep, self.finder, self.environment = ripgrep, finder, environment
        self.set_aside = SetAsideFiles(store, project.tree)
