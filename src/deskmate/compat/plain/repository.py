"""The types `git` and `filesystem`."""

import os
from typing import Literal

from deskmate.base.activity import remark
from deskmate.base.errors import NotFound
from deskmate.compat.plain.reply import PlainRequest, Text, place, reply
from deskmate.documents.store import Store
from deskmate.settings.paths import PathPolicy
from deskmate.settings.source import Root
from deskmate.tools.explore.folders import FolderLister
from deskmate.tools.tool import Answer, tool
from deskmate.vcs import diffs, history
from deskmate.vcs.repository import Pathspec, Repositories
from deskmate.vcs.status import Statuses


class GitRequest(PlainRequest, frozen=True):
    """A question for git."""

    uri: Text
    method: Literal["status", "diff", "branch", "log"] = "status"


class FilesystemRequest(PlainRequest, frozen=True):
    """A question about a file or a folder."""

    uri: Text
    method: Literal["read", "list"] = "read"


@tool("read")
async def git(
    request: GitRequest, root: Root, policy: PathPolicy, repositories: Repositories, statuses: Statuses
) -> Answer:
    folder = policy.readable(place(request.uri))
    if not os.path.isdir(folder):
        raise NotFound(f"{request.uri} is not a folder; `uri` is the repository's folder, such as {root.path}")
    # An entry of the folder selects the repository that the folder is, where the folder would select its parent.
    inner = [] if folder == root.path else [os.path.join(folder, "entry")]
    repository = (await repositories.select(inner)).repository
    selection = Pathspec(repository, () if folder in (root.path, repository.top) else (repository.path_of(folder),))
    if request.method == "branch":
        if not (branch := await history.current_branch(repository)):
            remark("HEAD is detached")
        return reply({"current_branch": branch})
    if request.method == "diff":
        return reply({"files": (await diffs.compare(selection, diffs.Sides.working())).names})
    status = await statuses.of(repository)
    if request.method == "status":
        return reply({"files": status.names(selection)})
    commits = await history.log(selection, [status.commit], 1) if status.commit else []
    if not commits:
        remark("nothing has been committed here yet")
    return reply({"latest_commit": next((f"{c.short} {c.subject} ({c.author}) {c.date}" for c in commits), None)})


@tool("read", name="read")
async def filesystem(
    request: FilesystemRequest, root: Root, policy: PathPolicy, store: Store, lister: FolderLister
) -> Answer:
    path = policy.readable(place(request.uri))
    if os.path.isdir(path):
        marks = lister.entries(path)
        denied = [name for name, mark in marks.items() if "denied" in mark]
        entries = [name for name, mark in marks.items() if "denied" not in mark]
        folders = [name for name in entries if os.path.isdir(os.path.join(path, name))]
        return reply({"entries": entries, "folders": folders, "denied": denied})
    if request.method == "list":
        raise NotFound(f"{root.relative(path)} is not a folder")
    document = store.get(path)
    return reply({"content": document.text} | ({} if document.state == "saved" else {"state": document.state}))
