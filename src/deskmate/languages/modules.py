"""Which files a module's name means."""

from deskmate.languages.files import FileSet
from deskmate.languages.imports import Import


class Modules:
    """One language's modules in a project. It caches, so it lasts only as long as its files stay the same."""

    def __init__(self, files: FileSet) -> None:
        self.files = files

    def resolve(self, module: str, importer: str) -> tuple[str, ...]:
        """The files of a module as `importer` names it, a source before its stubs. None if it is not the project's."""
        return ()

    def targets(self, imported: Import, importer: str) -> tuple[str, ...]:
        """Every file whose content an import can give access to."""
        return self.resolve(imported.module, importer)

    def neighbours(self, path: str) -> tuple[str, ...]:
        """The files whose declarations a file sees with no import."""
        return ()

    def name_of(self, path: str, importer: str = "") -> str:
        """What `importer`, or any file, writes to import a file. Empty if it cannot."""
        return ""

    def split(self, dotted: str, importer: str = "") -> tuple[tuple[str, ...], tuple[str, ...]]:
        """For a path such as `app.cli.main` or `app.cli:main`: the files of its module, and the names after that."""
        return (), ()
