"""A way round an import cycle: a name is imported from the module that defines it, not one that passes it on."""

from deskmate.languages.python.loading import CircularImport
from deskmate.languages.python.modules import PythonModules, key_of
from deskmate.languages.python.symbol_move.namespace import Namespace
from deskmate.languages.python.symbol_move.naming import ModuleNames
from deskmate.languages.python.symbol_move.users import ModuleUser, UserEdits
from deskmate.languages.rewrites import Rewrites


def take_shortcut(rewrites: Rewrites, failure: CircularImport) -> bool:
    """Whether the import that fails has been pointed elsewhere."""
    names, between = ModuleNames(PythonModules(rewrites.files())), key_of(failure.module)
    home, name = names.origin(between, failure.name)
    importer, definer = Namespace(rewrites.source(failure.importer), failure.importer), names.namespace(home)
    if name != failure.name or home in (between, key_of(failure.importer)) or not definer:
        return False
    if len(definer.bindings(name)) != 1:  # the one in between may have taken an earlier value
        return False
    if not (imports := [i for i in ModuleUser(names, importer).imports_from(between, [name]) if not i.deferred]):
        return False
    edits = UserEdits(names, importer, home)
    edits.repoint(imports)
    rewrites.apply(failure.importer, edits.edits())
    return True
