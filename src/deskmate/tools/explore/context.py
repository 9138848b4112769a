"""`context`."""

from itertools import chain
from typing import Annotated

from msgspec import Meta

from deskmate.analysis.editor_problems import EditorProblems
from deskmate.analysis.missing_packages import MissingPackages
from deskmate.analysis.navigation import Navigator
from deskmate.analysis.problems import Problems
from deskmate.analysis.targets import Targets
from deskmate.base.errors import NotOffered, ServerFailed, Unsupported
from deskmate.base.tasks import gather
from deskmate.documents.document import Document
from deskmate.documents.store import Store
from deskmate.lsp.pool import Pool
from deskmate.settings.access import Client
from deskmate.settings.source import Root
from deskmate.text.wording import count
from deskmate.tools.budget import paged
from deskmate.tools.caller import ToolCaller
from deskmate.tools.editor.state import EditorState
from deskmate.tools.explore.overview import ProjectOverview
from deskmate.tools.explore.rules import Rules
from deskmate.tools.git.file_state import GitState
from deskmate.tools.source import outline_lines, problem_text, unchecked_lines
from deskmate.tools.tool import Arguments, Offset, tool


class ContextArguments(Arguments, frozen=True):
    """The arguments of `context`."""

    target: Annotated[str, Meta(description="A file, for its outline, diagnostics and git state too")] = ""
    offset: Offset = 0


class CodeSummary:
    """A file's outline and diagnostics."""

    def __init__(
        self,
        root: Root,
        navigator: Navigator,
        problems: Problems,
        in_editors: EditorProblems,
        packages: MissingPackages,
    ) -> None:
        self._root, self._navigator, self._problems = root, navigator, problems
        self._in_editors, self._packages = in_editors, packages

    async def lines(self, document: Document) -> list[str]:
        try:
            symbols = outline_lines((await self._navigator.outline(document)).top, 1)
            outline = ["outline:", *symbols] if symbols else ["outline: no symbols"]
        except NotOffered as error:
            outline = [f"no outline: {error}"]
        except (Unsupported, ServerFailed) as error:
            return [f"no outline or diagnostics: {error}"]
        checkup = await self._in_editors.added_to(await self._problems.in_paths([document.path]), [document.path])
        found = [problem for problem in checkup.problems if problem.severity != "hint"]
        cause, rest = self._packages.fold(found)
        gaps = unchecked_lines(checkup, self._root)
        verdict = [f"diagnostics: {len(found) or 'none'}"] if found or not gaps else []
        return [*outline, *cause, *verdict, *(f"  {p.line + 1}: {problem_text(p)}" for p in rest), *gaps]


class FileContext:
    """What `context` adds about one file."""

    def __init__(self, store: Store, targets: Targets, code: CodeSummary, rules: Rules) -> None:
        self._store, self._targets, self._code, self._rules = store, targets, code, rules

    async def describe(self, text: str, git: GitState, client: Client, caller: ToolCaller) -> list[str]:
        document = self._store.get((await self._targets.resolve(text)).path)
        sections = await gather(
            [self._code.lines(document), git.of_file(document.path), self._rules.additions(document, client, caller)]
        )
        head = f"{document.name}{document.mark} ({count(document.line_count, 'line')})"
        return ["", head, *([f"({document.note})"] if document.note else []), *chain(*sections)]


@tool("read")
async def context(
    arguments: ContextArguments,
    root: Root,
    editor: EditorState,
    pool: Pool,
    file: FileContext,
    packages: MissingPackages,
    git: GitState,
    client: Client,
    caller: ToolCaller,
    overview: ProjectOverview,
) -> str:
    """The project (languages, packages, test command) and where the user is: branch, active file, cursor, selection,
    unsaved buffers. Call it first, and when they say "this" or "here"."""
    lines = [f"root: {root.path}"]
    if not arguments.target:
        lines += [*await overview.lines(), *packages.environment_line()]
    lines += [f"branch: {await git.branch()}", *await editor.describe()]
    about = await file.describe(arguments.target, git, client, caller) if arguments.target else []
    lines.append(f"language servers: {'; '.join(server.summary for server in pool.in_use()) or 'none needed'}")
    lines += packages.environment_line() if arguments.target else []
    return paged("\n".join(lines + about), arguments.offset)
