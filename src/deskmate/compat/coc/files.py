"""`workspace/create_file`, `workspace/rename_file` and `workspace/delete_file`."""

from deskmate.compat.coc.shapes import ChangeResult, Given, Path, Saving, change, saving, unicode
from deskmate.documents.draft import Draft
from deskmate.edits.editing import Editing
from deskmate.lsp.edits import local_path
from deskmate.settings.paths import PathPolicy
from deskmate.settings.source import Root
from deskmate.text.uris import uri_of


class CreateArguments(Given, frozen=True):
    """The arguments of `workspace/create_file`."""

    filepath: Path
    overwrite: bool = False
    ignore_if_exists: bool = False


class Created(ChangeResult):
    """The result of `workspace/create_file`."""

    uri: str
    filepath: str
    created: bool


@change("workspace/create_file", Created)
async def create_file(arguments: CreateArguments, root: Root, policy: PathPolicy, editing: Editing) -> Created:
    """Create an empty file, and any folders that it needs. With overwrite, an existing file is emptied."""
    path, draft = policy.absolute(local_path(arguments.filepath)), editing.draft()
    if wanted := arguments.overwrite or not (arguments.ignore_if_exists and draft.exists(path)):
        draft.create(path, overwrite=arguments.overwrite)
    return Created(uri_of(path), unicode(path), wanted, **await _commit(draft, editing, root))


class RenameFileArguments(Given, frozen=True):
    """The arguments of `workspace/rename_file`."""

    old_path: Path
    new_path: Path
    overwrite: bool = False
    ignore_if_exists: bool = False


class FileRenamed(ChangeResult):
    """The result of `workspace/rename_file`."""

    old_path: str
    new_path: str
    renamed: bool


@change("workspace/rename_file", FileRenamed)
async def rename_file(arguments: RenameFileArguments, root: Root, policy: PathPolicy, editing: Editing) -> FileRenamed:
    """Move a file or a folder. Imports are not updated."""
    old, new = (policy.absolute(local_path(given)) for given in (arguments.old_path, arguments.new_path))
    draft = editing.draft()
    if wanted := arguments.overwrite or not (arguments.ignore_if_exists and draft.exists(new)):
        draft.move(old, new, overwrite=arguments.overwrite)
    return FileRenamed(unicode(old), unicode(new), wanted, **await _commit(draft, editing, root))


class DeleteArguments(Given, frozen=True):
    """The arguments of `workspace/delete_file`."""

    filepath: Path
    recursive: bool = False
    ignore_if_not_exists: bool = False


class Deleted(ChangeResult):
    """The result of `workspace/delete_file`."""

    filepath: str
    deleted: bool


@change("workspace/delete_file", Deleted)
async def delete_file(arguments: DeleteArguments, root: Root, policy: PathPolicy, editing: Editing) -> Deleted:
    """Delete a file or a folder. One that is not empty needs recursive."""
    path, draft = policy.absolute(local_path(arguments.filepath)), editing.draft()
    if wanted := not arguments.ignore_if_not_exists or draft.exists(path):
        draft.delete(path, recursive=arguments.recursive)
    return Deleted(unicode(path), wanted, **await _commit(draft, editing, root))


async def _commit(draft: Draft, editing: Editing, root: Root) -> Saving:
    return saving(await editing.apply(draft.plan(), check=False), root)


TOOLS = (create_file, rename_file, delete_file)
