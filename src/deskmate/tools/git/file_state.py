"""What git knows of the branch and of one file, in a few lines, for `context` and the prompts."""

from deskmate.base.errors import DeskmateError
from deskmate.tools.git.diff_text import VERBS
from deskmate.tools.git.lines import commit_row
from deskmate.vcs import history
from deskmate.vcs.repository import NotARepository, Repositories
from deskmate.vcs.status import Statuses

_RECENT = 5


class GitState:
    """Words what git knows. A failure of git is part of the text."""

    def __init__(self, repositories: Repositories, statuses: Statuses) -> None:
        self._repositories, self._statuses = repositories, statuses

    async def branch(self) -> str:
        try:
            return await history.current_branch(await self._repositories.main()) or "detached HEAD"
        except NotARepository:
            return "none (not a git repository)"
        except DeskmateError as error:
            return f"unknown ({error})"

    async def of_file(self, path: str) -> list[str]:
        try:
            selection = await self._repositories.select([path])
            status = await self._statuses.of(selection.repository)
            found = [
                (title, e) for title, entries in status.sections.items() for e in entries if selection.holds(e.path)
            ]
            states = [title if entry.code == "?" else f"{VERBS[entry.code]} ({title})" for title, entry in found]
            if not states and not await selection.repository.read("ls-files", "--", *selection.pathspec):
                states = ["not tracked (ignored, or never saved)"]
            origins = tuple(e.origin for _, e in found if e.origin and selection.repository.access(e.origin) == "open")
            past = selection._replace(paths=origins[:1] or selection.paths)
            commits = await history.log(past, [status.commit], _RECENT, follow=True) if status.commit else []
        except DeskmateError as error:
            return [f"git: {error}"]
        recent = ["recent commits:", *(f"  {commit_row(commit)}" for commit in commits)] if commits else []
        return [f"git: {', '.join(states) or 'unchanged since the last commit'}", *recent]
