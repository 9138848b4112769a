"""`document/format`, `lsp/code_actions` and `lsp/apply_code_action`."""

from typing import Annotated, Literal, TypedDict

from msgspec import Meta

from deskmate.base.errors import Ambiguous, BadInput, NotFound
from deskmate.compat.coc.edits import uris_in
from deskmate.compat.coc.shapes import ChangeResult, Counted, InRange, Limit, change, counts, query, saving
from deskmate.compat.coc.subjects import Subjects, span_in
from deskmate.edits.actions import Actions
from deskmate.edits.editing import Editing
from deskmate.lsp.actions import Action
from deskmate.settings.source import Root
from deskmate.text.uris import uri_of
from deskmate.text.wording import some

_LISTED = 30


class Formatted(ChangeResult):
    """The result of `document/format`."""

    uri: str
    formatted: Annotated[bool, Meta(description="False if it was in order already")]
    edit_count: int
    version: int


@change("document/format", Formatted)
async def format_document(
    arguments: InRange, root: Root, subjects: Subjects, actions: Actions, editing: Editing
) -> Formatted:
    """Format a document or a range. A buffer with the user's unsaved text stays unsaved."""
    document, draft = subjects.document(arguments.uri), editing.draft()
    edits = await actions.format(draft, document, span_in(document, arguments.range) if arguments.range else None)
    outcome = await editing.apply(draft.plan(), check=False)
    changed, version = bool(outcome.id), subjects.version(document.path)
    return Formatted(uri_of(document.path), changed, edits * changed, version, **saving(outcome, root))


class OfKind(InRange, frozen=True):
    """A range, and the kind of code action that is wanted there."""

    kind: Annotated[str, Meta(description="Only these, such as quickfix or source.organizeImports")] = ""


class ListArguments(OfKind, frozen=True):
    """The arguments of `lsp/code_actions`."""

    max_results: Limit = 100


class Disabled(TypedDict):
    """Why an action cannot be applied."""

    reason: str


class CodeAction(TypedDict):
    """One action on offer."""

    title: str
    kind: str
    isPreferred: bool
    disabled: Disabled | None
    hasEdit: bool
    command: str | None


class CodeActions(Counted):
    """The result of `lsp/code_actions`."""

    uri: str
    actions: list[CodeAction]


@query("lsp/code_actions", CodeActions)
async def code_actions(arguments: ListArguments, subjects: Subjects, actions: Actions) -> CodeActions:
    """The quick fixes and refactors on offer in a document or a range."""
    document, limit = subjects.document(arguments.uri), arguments.max_results
    found = await actions.offered(document, span_in(document, arguments.range), arguments.kind)
    return CodeActions(uri_of(document.path), list(map(_describe, found[:limit])), **counts(found, limit))


class ApplyActionArguments(OfKind, frozen=True):
    """The arguments of `lsp/apply_code_action`."""

    title: str = ""
    index: Annotated[int, Meta(ge=0, description="In lsp/code_actions' list for the same arguments")] | None = None


class ActionApplied(ChangeResult):
    """The result of `lsp/apply_code_action`."""

    uri: str
    title: str
    applied: Annotated[bool, Meta(description="False if there was nothing for it to do")]
    actions: list[Literal["edit", "command"]]
    files: list[str]


@change("lsp/apply_code_action", ActionApplied)
async def apply_code_action(
    arguments: ApplyActionArguments, root: Root, subjects: Subjects, actions: Actions
) -> ActionApplied:
    """Apply a code action, chosen by title or index. A buffer with the user's unsaved text stays unsaved."""
    if not arguments.title and arguments.index is None:
        raise BadInput("give the action's title or its index; lsp/code_actions lists them")
    document = subjects.document(arguments.uri)
    action = _choose(await actions.offered(document, span_in(document, arguments.range), arguments.kind), arguments)
    outcome, described = await actions.apply(action), _describe(action)
    done: list[Literal["edit", "command"]] = ["edit"] if outcome.id and described["hasEdit"] else []
    if described["command"]:
        done.append("command")
    return ActionApplied(
        uri_of(document.path), action.title, bool(done), done, uris_in(outcome), **saving(outcome, root)
    )


def _choose(offered: list[Action], wanted: ApplyActionArguments) -> Action:
    numbered = [(index, action) for index, action in enumerate(offered) if wanted.index in (None, index)]
    found = [(index, action) for index, action in numbered if wanted.title in ("", action.title)]
    if len(found) == 1:
        return found[0][1]
    listing = some([f"{index}: {action.title}" for index, action in found or enumerate(offered)], _LISTED, "; ")
    if found:
        raise Ambiguous(f"several actions have that title, so give an index or a narrower range. {listing}")
    raise NotFound(f"no such action. On offer: {listing or 'none'}")


def _describe(action: Action) -> CodeAction:
    return CodeAction(
        title=action.title,
        kind=action.kind,
        isPreferred=action.preferred,
        disabled=Disabled(reason=action.disabled) if action.disabled else None,
        hasEdit=action.has_edit or not action.command,  # many servers work one out only when it is applied
        command=action.command,
    )


TOOLS = (format_document, code_actions, apply_code_action)
