"""`lsp/rename`."""

from typing import Annotated

from msgspec import UNSET, Meta, UnsetType

from deskmate.analysis.places import Place
from deskmate.analysis.targets import Targets
from deskmate.base.activity import remark
from deskmate.base.errors import BadInput, Refused
from deskmate.compat.coc.edits import uris_in
from deskmate.compat.coc.shapes import AtPosition, ChangeResult, Json, change, saving
from deskmate.compat.coc.subjects import Subjects
from deskmate.edits.choices import Choice, Unconfirmed, Undecided
from deskmate.edits.editing import Editing
from deskmate.edits.rename import Renamer
from deskmate.lsp.preview import text_edits, workspace_edit
from deskmate.settings.source import Root
from deskmate.text.uris import uri_of
from deskmate.text.wording import some
from deskmate.text.words import word_at

_LISTED = 50


class RenameArguments(AtPosition, frozen=True, kw_only=True):
    """The arguments of `lsp/rename`."""

    new_name: Annotated[str, Meta(min_length=1, max_length=1000)]
    preview: Annotated[bool, Meta(description="Give the edit, and change nothing")] = False
    unconfirmed: Annotated[Unconfirmed, Meta(description="For hits that cannot be tied to the symbol")] | None = None
    include: Annotated[tuple[str, ...], Meta(description="Those to rename: path:line (1-based), file or folder")] = ()


class Renamed(ChangeResult):
    """The result of `lsp/rename`."""

    uri: str
    preview: bool
    applied: bool
    new_name: str
    files: list[str]
    edit_count: int
    edit: Json | UnsetType = UNSET


@change("lsp/rename", Renamed)
async def rename(
    arguments: RenameArguments, root: Root, subjects: Subjects, targets: Targets, renamer: Renamer, editing: Editing
) -> Renamed:
    """Rename the symbol at a position everywhere, overrides too, in all files or none. If the name is also used where
    the language server cannot resolve it, nothing changes until `unconfirmed` says what to do there."""
    point = subjects.place(arguments)
    if not (word := word_at(point.document.text, point.span.start)):
        raise BadInput("there is no name at that position")
    target = await targets.at(Place(point.document, word))
    try:
        found = await renamer.plan(target, arguments.new_name, Choice(arguments.unconfirmed, arguments.include))
    except Undecided as error:
        places = some([hit.place.label for hit in error.unconfirmed], _LISTED)
        if not arguments.preview:
            raise Refused(f"{error}. Unconfirmed, with 1-based lines: {places}") from None
        remark(f"the edit leaves out unconfirmed uses, with 1-based lines: {places}; applying it needs `unconfirmed`")
        found = await renamer.plan(target, arguments.new_name, Choice("skip"))
    outcome = await editing.apply(found.plan, dry_run=arguments.preview, check=False)
    total = sum(len(text_edits(file.before or "", file.after or "")) for file in outcome.files if file.new_path)
    about = uri_of(point.document.path), arguments.preview, not arguments.preview, arguments.new_name
    if arguments.preview:
        return Renamed(*about, uris_in(outcome), total, workspace_edit(outcome.files), saved=False)
    for note in (*found.notes, *found.left):
        remark(note)
    return Renamed(*about, uris_in(outcome), total, **saving(outcome, root))


TOOLS = (rename,)
