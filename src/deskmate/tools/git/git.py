"""`git`."""

from typing import Annotated, Literal

from msgspec import Meta

from deskmate.analysis.targets import Targets
from deskmate.base.activity import remark
from deskmate.base.errors import BadInput
from deskmate.base.tasks import computed
from deskmate.tools.budget import listed, paged
from deskmate.tools.git import listing
from deskmate.tools.git.comparing import Comparer
from deskmate.tools.git.diff_text import FILE_HEADER
from deskmate.tools.git.lines import blame_text, locate
from deskmate.tools.git.status import WorkingTree, note_history
from deskmate.tools.tool import Arguments, Offset, tool
from deskmate.vcs.line_history import FileLines, LineHistory, opaque_filter
from deskmate.vcs.repository import Repositories
from deskmate.vcs.revisions import split_path

Paths = Annotated[tuple[str, ...], Meta(max_length=500)]


class GitArguments(Arguments, frozen=True):
    """The arguments of `git`."""

    op: Literal["status", "diff", "log", "show", "blame", "branches"]
    revision: Annotated[str, Meta(description="A commit, a range such as main...HEAD, or for show REV:path")] = ""
    paths: Paths = ()
    staged: bool = False
    target: Annotated[str, Meta(description="A symbol or path:10-40, for log and blame")] = ""
    offset: Offset = 0


@tool("read")
async def git(
    arguments: GitArguments,
    repositories: Repositories,
    tree: WorkingTree,
    comparer: Comparer,
    lines: LineHistory,
    targets: Targets,
) -> str:
    """Read the repository. Knows unsaved buffers, keeps big diffs short, and follows a symbol's history."""
    op, offset, (revision, file) = arguments.op, arguments.offset, split_path(arguments.revision)
    _check(arguments, file)
    if file is not None:
        return paged(await comparer.file(revision, file), offset)
    if arguments.target:
        target = await locate(arguments.target, targets, repositories)
    else:
        target = FileLines(await repositories.select(arguments.paths))
    selection = target.pathspec
    if revision or op in ("log", "show", "blame"):
        note_history(selection.repository)
    if op == "blame" and len(selection.paths) != 1:
        raise BadInput("`blame` needs a target, such as Till.total or shop.py:10-40, or one file in `paths`")
    follows_lines = op == "blame" or (op == "log" and target.lines)
    if follows_lines and (driver := await opaque_filter(target)):
        remark(f"git stores this file through the filter {driver}, so these are the commits of the whole file")
        return await listing.log(FileLines(selection), revision, offset, lines, tree)
    match op:
        case "status":
            return listed(*await tree.describe(selection), offset)
        case "diff":
            return paged(await comparer.diff(selection, revision, arguments.staged), offset, FILE_HEADER)
        case "log":
            return await listing.log(target, revision, offset, lines, tree)
        case "show" if arguments.target:
            then = await lines.as_of(target, revision or "HEAD")
            return paged(
                await comparer.file(revision or "HEAD", then.repository.absolute(then.path), then.lines), offset
            )
        case "show":
            return paged(await comparer.show(selection, revision or "HEAD"), offset, FILE_HEADER)
        case "blame":
            blame = await lines.blame(target, revision)
            return paged(await computed(len(blame.document.text), lambda: blame_text(blame, revision)), offset)
        case "branches":
            return await listing.branches(selection.repository, offset)


def _check(arguments: GitArguments, file: str | None) -> None:
    """An argument that would be ignored is refused, since the answer would be taken for what was asked."""
    op = arguments.op
    if arguments.revision and op in ("status", "branches"):
        raise BadInput(f"`{op}` takes no revision; `diff` and `log` do")
    if arguments.staged and op not in ("diff", "status"):
        raise BadInput("`staged` goes with `diff`; for a file as it is staged, `show` takes the revision :path")
    if file is not None and (op != "show" or arguments.paths or arguments.target):
        raise BadInput("REV:path goes with `show` alone; here give `revision` and `paths` apart")
    if arguments.paths and arguments.target:
        raise BadInput("give `paths` or `target`, not both")
