"""`diagnostics`."""

from collections import Counter
from typing import Annotated

from msgspec import Meta

from deskmate.analysis.editor_problems import EditorProblems
from deskmate.analysis.missing_packages import MissingPackages
from deskmate.analysis.problems import CheckProgress, Checkup, Problems
from deskmate.analysis.targets import Targets
from deskmate.base.activity import Interim, offering
from deskmate.documents.overlays import Overlays
from deskmate.lsp.values import SEVERITIES
from deskmate.settings.source import Root
from deskmate.text.wording import count, some
from deskmate.tools.budget import Row, detailed
from deskmate.tools.source import problem_text, unchecked_lines
from deskmate.tools.tool import Answer, Arguments, Offset, tool

_MANY = 40


class DiagnosticsArguments(Arguments, frozen=True):
    """The arguments of `diagnostics`."""

    paths: Annotated[
        tuple[str, ...], Meta(max_length=1000, description="Files or folders; none for the whole project")
    ] = ()
    offset: Offset = 0


@tool("read")
async def diagnostics(
    arguments: DiagnosticsArguments,
    root: Root,
    targets: Targets,
    problems: Problems,
    overlays: Overlays,
    in_editors: EditorProblems,
    packages: MissingPackages,
) -> Answer:
    """Current errors and warnings from the language servers, for unopened and unsaved files too."""
    paths = {targets.file(path) for path in arguments.paths}
    progress = CheckProgress()

    def answer(checkup: Checkup, total: int | None = None) -> Answer:
        return _answer(checkup, total, arguments.offset, root, overlays, packages)

    if paths and root.path not in paths:
        checkup = await problems.in_paths(paths)
    else:
        with offering(Interim(progress.is_advancing, lambda: answer(*problems.so_far(progress)))):
            checkup = await problems.in_project(progress)
    return answer(await in_editors.added_to(checkup, paths))


def _answer(
    checkup: Checkup, total: int | None, offset: int, root: Root, overlays: Overlays, packages: MissingPackages
) -> Answer:
    """With a `total` of files, the check is still going on."""
    found = sorted((p for p in checkup.problems if p.severity != "hint"), key=lambda p: SEVERITIES.index(p.severity))
    gaps = unchecked_lines(checkup, root)
    if not checkup.checked and not found and total is None:
        return Answer(
            "\n".join(["nothing was checked", *(gaps or ["no file there has a language server"])]), failed=True
        )

    levels = Counter(problem.severity for problem in found)
    totals = [count(levels["error"], "error"), count(levels["warning"], "warning")]
    if levels["information"]:
        totals.append(count(levels["information"], "note"))
    cause, found = packages.fold(found)
    if total is None:
        lines = [*cause, f"{', '.join(totals)}; {count(checkup.checked, 'file')} checked", *gaps]
    else:
        lines = [f"unfinished: {checkup.checked} of {count(total, 'file')} checked. It goes on; ask again for the rest"]
        lines += [*cause, f"{', '.join(totals)} so far", *gaps]
    if len(found) > _MANY:
        kinds = Counter(problem.code or problem.source for problem in found).most_common()
        lines.append(f"by kind: {some([f'{kind} {number}' for kind, number in kinds], 8)}")
    marks = dict.fromkeys(overlays.unsaved_paths(), " [unsaved]")
    rows = [Row(root.relative(p.path) + marks.get(p.path, ""), p.line + 1, problem_text(p)) for p in found]
    return Answer(detailed("\n".join(lines), rows, offset))
