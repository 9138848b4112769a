"""What many coc tools take and give."""

from collections.abc import Callable, Sized
from typing import Annotated, Any, TypedDict

from msgspec import UNSET, Meta, Struct, UnsetType

from deskmate.edits.editing import Outcome
from deskmate.settings.source import Root
from deskmate.text.positions import Position, Range
from deskmate.tools.tool import Arguments, CallKind, Handler, Tool, tool

Uri = Annotated[str, Meta(description="A file URI or a path. Left out: the active document.")]
Path = Annotated[str, Meta(min_length=1, description="A path or a file URI")]
Point = Annotated[Position, Meta(description="0-based; characters are UTF-16 units")]
Extent = Annotated[Range, Meta(description="0-based, in UTF-16 units, end exclusive. Left out: the whole document.")]
Limit = Annotated[int, Meta(ge=1, le=1000)]
Json = dict[str, Any]


class Given(Arguments, frozen=True, rename="camel"):
    """Arguments, with coc's spelling."""


class InDocument(Given, frozen=True, kw_only=True):
    """Arguments that name a document."""

    uri: Uri = ""


class AtPosition(InDocument, frozen=True, kw_only=True):
    """Arguments that name a position in a document."""

    position: Point


class InRange(InDocument, frozen=True, kw_only=True):
    """Arguments that name a document or a part of it."""

    range: Extent | None = None


class Result(Struct, kw_only=True, rename="camel"):
    """What every result has."""

    notes: list[str] | UnsetType = UNSET  # the runner fills it in


class Counted(Result, kw_only=True):
    """A result with a list that may be cut short."""

    count: Annotated[int, Meta(description="All that were found")]
    returned: int
    truncated: bool


class ChangeResult(Result, kw_only=True):
    """The result of a tool that changes files."""

    saved: Annotated[bool, Meta(description="Whether the disk has the change")]
    save_error: str | UnsetType = UNSET
    edit_id: Annotated[str, Meta(description="For the tool `undo`")] | UnsetType = UNSET


class Counts(TypedDict):
    """The fields of `Counted`, as keyword arguments."""

    count: int
    returned: int
    truncated: bool


class Saving(TypedDict):
    """The fields of `ChangeResult`, as keyword arguments."""

    saved: bool
    save_error: str | UnsetType
    edit_id: str | UnsetType


def counts(found: Sized | int, limit: int) -> Counts:
    total = found if isinstance(found, int) else len(found)
    return Counts(count=total, returned=min(total, limit), truncated=total > limit)


def saving(outcome: Outcome, root: Root) -> Saving:
    names = ", ".join(map(root.relative, outcome.unsaved))
    error = f"{names}: the change is in the editor's buffer only, which has unsaved text; document/write saves it"
    return Saving(saved=not names, save_error=unicode(error) if names else UNSET, edit_id=outcome.id or UNSET)


def unicode(name: str) -> str:
    """A file's name need not be Unicode, and JSON must be."""
    return name.encode(errors="replace").decode()


def query(name: str, output: type[Result]) -> Callable[[Handler], Tool]:
    return tool("", name=name, output=output)


def change(name: str, output: type[Result]) -> Callable[[Handler], Tool]:
    return tool("", name=name, output=output, kind=CallKind.CHANGE, read_only=False, destructive=True)
