"""What changed between two barriers."""

from dataclasses import dataclass, field, replace


@dataclass
class Changes:
    """Absolute paths, by what happened to them."""

    created: set[str] = field(default_factory=set)
    changed: set[str] = field(default_factory=set)
    deleted: set[str] = field(default_factory=set)
    # Of `changed`, those whose modification time stayed, which fools some language servers.
    disguised: set[str] = field(default_factory=set)
    # Of those, the ones whose status shows no write: an event came late, or they were too new to rule one out.
    presumed: set[str] = field(default_factory=set)
    # Paths whose text changed without a change on disk.
    buffers: set[str] = field(default_factory=set)
    # Folders that came or went. ty finds no module in a new folder until it is told of the folder itself.
    created_folders: set[str] = field(default_factory=set)
    deleted_folders: set[str] = field(default_factory=set)
    # Whether packages were installed or removed.
    libraries: bool = False
    # Whether the files behind links to folders are others than before.
    behind_links: bool = False
    # Files that may have joined or left the project without a change on disk, as by `git add --force`.
    regrouped: set[str] = field(default_factory=set)
    # Whether that may be so of any file.
    ignore_rules: bool = False
    # Whether the folders that the project leaves out are others than before.
    omissions: bool = False

    @property
    def paths(self) -> set[str]:
        return self.created | self.changed | self.deleted | self.buffers

    def __bool__(self) -> bool:
        files = self.created or self.changed or self.deleted or self.buffers
        folders = self.created_folders or self.deleted_folders or self.behind_links or self.omissions
        return bool(files or folders or self.regrouped or self.ignore_rules or self.libraries)

    def plus(self, other: "Changes") -> "Changes":
        """With those of another watcher. A path that passed from one to the other counts as changed."""
        created, deleted = self.created | other.created, self.deleted | other.deleted
        created_folders = self.created_folders | other.created_folders
        return replace(
            self,
            created=created - deleted,
            changed=self.changed | other.changed | (created & deleted),
            deleted=deleted - created,
            disguised=self.disguised | other.disguised,
            presumed=self.presumed | other.presumed,
            created_folders=created_folders,
            deleted_folders=(self.deleted_folders | other.deleted_folders) - created_folders,
            libraries=self.libraries or other.libraries,
        )
