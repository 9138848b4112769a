"""`refactor`."""

import asyncio
from typing import Annotated

from msgspec import Meta

from deskmate.analysis.targets import Targets
from deskmate.base.errors import Ambiguous, BadInput, NotFound
from deskmate.documents.document import Document
from deskmate.documents.store import Store
from deskmate.edits.actions import Actions
from deskmate.edits.choices import Choice, Unconfirmed, Undecided, with_more_left
from deskmate.edits.editing import Editing
from deskmate.edits.entry_points import stale_entry_points
from deskmate.edits.generated_files import generated_files
from deskmate.edits.moves import Mover
from deskmate.edits.rename import Renamer
from deskmate.edits.signatures.planner import SignatureChanger
from deskmate.edits.structure_rewrites import StructureRewriter
from deskmate.edits.symbol_moves import SymbolMoves
from deskmate.index.enclosing import Enclosures
from deskmate.lsp.actions import Action
from deskmate.settings.source import Root
from deskmate.text.positions import Span, check_lines
from deskmate.text.wording import count, some
from deskmate.tools.budget import grouped
from deskmate.tools.change.report import report
from deskmate.tools.tool import Answer, Arguments, CallKind, tool
from deskmate.tools.unconfirmed import unconfirmed_rows

_LISTED = 60


class RefactorArguments(Arguments, frozen=True):
    """The arguments of `refactor`."""

    target: Annotated[str, Meta(description="Class.method, path#Symbol, path:line#name, path:10-40 or path")]
    rename: Annotated[str | None, Meta(description="The symbol's new name")] = None
    move_to: Annotated[str | None, Meta(description="The new path, or a symbol's new file")] = None
    signature: Annotated[str, Meta(max_length=4000, description="New parameters, e.g. (a, *, b=1)")] = ""
    values: Annotated[dict[str, str] | None, Meta(description="Each new parameter's argument in calls")] = None
    pattern: Annotated[str, Meta(max_length=4000, description="ast-grep, e.g. f($A, $$$REST)")] = ""
    rewrite: Annotated[str, Meta(max_length=20_000)] | None = None
    action: Annotated[str | None, Meta(description="format, list, or a code action's title")] = None
    unconfirmed: Annotated[Unconfirmed | None, Meta(description="For hits that cannot be tied to the symbol")] = None
    include: Annotated[tuple[str, ...], Meta(description="Lines, files or folders whose hits also change")] = ()
    dry_run: bool = False


class ActionRunner:
    """Lists and applies a language server's actions for `refactor`."""

    def __init__(self, root: Root, store: Store, targets: Targets, actions: Actions, editing: Editing) -> None:
        self._root, self._store, self._targets, self._actions, self._editing = root, store, targets, actions, editing

    async def run(self, target: str, wanted: str, dry_run: bool) -> str:
        document, span = await self._locate(target)
        if wanted == "format":
            draft = self._editing.draft()
            await self._actions.format(draft, document, span)
            return report(await self._editing.apply(draft.plan(), dry_run=dry_run), self._root)
        offered = await self._actions.offered(document, span or Span(0, len(document.text)))
        listing = some(list(dict.fromkeys(map(_describe, offered))), _LISTED, "\n")
        if wanted == "list":
            return f"{count(len(offered), 'action')}\n{listing}".rstrip()
        found = [action for action in offered if wanted in (action.title, _describe(action))]
        found = found or [action for action in offered if wanted.lower() in action.title.lower()]
        if not found:
            raise NotFound(f"no such action at {target}. " + (f"There are:\n{listing}" if offered else "It has none."))
        if len(choices := list(dict.fromkeys(map(_describe, found)))) > 1:
            raise Ambiguous(f"several actions fit; give one in full:\n{some(choices, _LISTED, chr(10))}")
        return report(await self._actions.apply(found[0], dry_run=dry_run), self._root)

    async def _locate(self, text: str) -> tuple[Document, Span | None]:
        target = await self._targets.resolve(text)
        document = self._store.get(target.path)
        if target.symbols:
            return document, document.span_of(range(target.symbols[0].lines.start, target.symbols[-1].lines.stop))
        if target.place:
            return document, target.place.span
        if target.lines is None:
            return document, None
        return document, document.span_of(check_lines(target.lines, document.name, document.line_count))


def _describe(action: Action) -> str:
    line = "" if action.line is None else f" (line {action.line + 1})"
    return action.title + line + (f" (disabled: {action.disabled})" if action.disabled else "")


def _check_combination(arguments: RefactorArguments) -> None:
    kinds = (arguments.rename, arguments.move_to, arguments.signature, arguments.pattern, arguments.action)
    if sum(map(bool, kinds)) != 1:
        raise BadInput("give exactly one of `rename`, `move_to`, `signature`, `pattern` and `action`")
    if arguments.values and not arguments.signature:
        raise BadInput("`values` goes with `signature`")
    if bool(arguments.pattern) != (arguments.rewrite is not None):
        raise BadInput("`pattern` and `rewrite` go together; to only find matches, use `search` with mode=structure")
    if arguments.pattern and (arguments.include or arguments.unconfirmed):
        raise BadInput("a pattern has no unconfirmed hits; to rewrite only some matches, narrow `target`")


@tool("edit", kind=CallKind.CHANGE, read_only=False, destructive=True)
async def refactor(
    arguments: RefactorArguments,
    root: Root,
    targets: Targets,
    renamer: Renamer,
    mover: Mover,
    symbol_moves: SymbolMoves,
    signatures: SignatureChanger,
    structures: StructureRewriter,
    actions: ActionRunner,
    editing: Editing,
    store: Store,
    enclosures: Enclosures,
) -> str | Answer:
    """Rename a symbol everywhere (overrides too), move a symbol, file or folder and update imports, change a
    signature and its calls, rewrite by pattern, format, or apply a code action. All or nothing; answers like `edit`."""
    _check_combination(arguments)
    if arguments.action:
        return await actions.run(arguments.target, arguments.action.strip(), arguments.dry_run)
    choice = Choice(arguments.unconfirmed, arguments.include)
    try:
        if arguments.signature:
            result = await signatures.plan(arguments.target, arguments.signature, arguments.values or {}, choice)
        elif arguments.pattern:
            result = await structures.plan(arguments.target, arguments.pattern, arguments.rewrite or "")
        elif arguments.move_to and (symbol := await symbol_moves.symbol_at(arguments.target)):
            result = await symbol_moves.plan(symbol, arguments.move_to, choice)
        elif arguments.move_to:
            result = await mover.plan(arguments.target, arguments.move_to, choice)
        else:
            target = await targets.identifier(arguments.target)
            result = await renamer.plan(target, (arguments.rename or "").strip(), choice)
    except Undecided as error:
        return Answer(grouped(str(error), await unconfirmed_rows(error.unconfirmed, enclosures), 0), failed=True)
    outcome = await editing.apply(result.plan, dry_run=arguments.dry_run)
    left = result.left
    if left:
        generated = await asyncio.to_thread(generated_files, outcome.files, root)
        left = with_more_left(left, generated + await stale_entry_points(outcome.files, root, store))
    return "\n".join([report(outcome, root, result.notes), *left])
