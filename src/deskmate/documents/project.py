"""The one definition of the project's files."""

from collections.abc import Callable, Mapping

from deskmate.base.activity import remark
from deskmate.documents.overlays import Overlays
from deskmate.documents.tree import Tree
from deskmate.settings.paths import PathPolicy
from deskmate.settings.source import Root
from deskmate.text.wording import count, some

Wanted = Callable[[str], bool]

SPARSE = "outside the sparse checkout"
UNREADABLE = "no permission to read"
UNREADABLE_FOLDER = "no permission to list"
TOO_LARGE = "over 8 MiB"


class ProjectFiles:
    """What git tracks, whatever the ignore files say; what is untracked and not ignored; and unsaved buffers.

    Paths are absolute, and current as of the last barrier.
    """

    def __init__(self, root: Root, tree: Tree, overlays: Overlays, policy: PathPolicy) -> None:
        self._root, self.tree, self._overlays, self.policy = root, tree, overlays, policy

    def __contains__(self, path: str) -> bool:
        return path in self.tree.project or bool(self._overlays.modified(path))

    def paths(self) -> set[str]:
        """All that are present. Denied ones are among them, so narrow first and then ask the store or the policy."""
        return self.tree.project.union(self.unsaved())

    def unsaved(self) -> list[str]:
        return self._overlays.unsaved_paths()

    def uncovered(self, wanted: Wanted | None = None) -> dict[str, str]:
        """The files that no answer can cover, each with the reason. A folder that cannot be listed counts as one."""
        tree = self.tree
        reasons = dict.fromkeys(tree.absent, SPARSE) | dict.fromkeys(tree.unreadable & tree.project, UNREADABLE)
        for path in self.unsaved() if reasons else ():
            reasons.pop(path, None)
        if wanted:
            reasons = {path: reason for path, reason in reasons.items() if wanted(path)}
        return reasons | dict.fromkeys(filter(tree.has_folder, tree.unreadable), UNREADABLE_FOLDER)

    def describe(self, uncovered: Mapping[str, str]) -> list[str]:
        """A line for each reason, with the count and a few of the names."""
        by_reason: dict[str, list[str]] = {}
        for path, reason in uncovered.items():
            by_reason.setdefault(reason, []).append(path)
        lines = []
        for reason, paths in sorted(by_reason.items()):
            paths.sort()
            names = [self._shown(path) for path in paths[:3]] + paths[3:]
            what = count(len(paths), "folder" if reason == UNREADABLE_FOLDER else "file")
            lines.append(f"{what} not covered ({some(names, 3)}): {reason}")
        return lines

    def remark_uncovered(self, wanted: Wanted) -> None:
        """Have the call's answer count them."""
        for line in self.describe(self.uncovered(wanted)):
            remark(line)

    def _shown(self, path: str) -> str:
        return "a denied file" if self.policy.denial(path) else self._root.relative(path)
