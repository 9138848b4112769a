"""The workspace's folders and language servers, as tools, resources and events all show them."""

import os
from typing import TypedDict

from deskmate.base.errors import NotFound
from deskmate.editor_link.roster import Editors
from deskmate.lsp.pool import Pool
from deskmate.lsp.server import LanguageServer
from deskmate.settings.paths import PathPolicy
from deskmate.settings.source import Root
from deskmate.text.uris import path_of, uri_of


class NamedFolder(TypedDict):
    """A workspace folder."""

    name: str
    uri: str


class Service(TypedDict):
    """A language server, as coc calls one."""

    id: str
    state: str
    languageIds: list[str]


def service_of(server: LanguageServer) -> Service:
    return Service(id=server.spec.id, state=server.state, languageIds=list(server.spec.languages))


class Overview:
    """Lists the folders and the servers."""

    def __init__(self, root: Root, pool: Pool, editors: Editors, policy: PathPolicy) -> None:
        self._root, self._pool, self._editors, self._policy = root, pool, editors, policy

    def folder_paths(self) -> list[str]:
        """The root, and then the other folders of the attached editors."""
        theirs = {os.path.realpath(path) for folder in self._editors.folders() if (path := path_of(folder.uri))}
        return [self._root.path, *sorted(path for path in theirs - {self._root.path} if not self._policy.denial(path))]

    def folders(self) -> list[NamedFolder]:
        return [NamedFolder(name=os.path.basename(path), uri=uri_of(path)) for path in self.folder_paths()]

    def bufnr(self, path: str) -> int:
        """As in Vim, -1 stands for no buffer."""
        return self._editors.bufnr(path) or -1

    def needed(self) -> list[LanguageServer]:
        return self._pool.in_project()

    def servers(self) -> list[LanguageServer]:
        """Those that the project has files for, that have been started, or that the user configured."""
        languages = self._pool.in_use() + self._pool.for_strays()
        served = {language for server in languages for language in server.spec.languages}
        fixers = [
            server for server in self._pool.servers if server.spec.role.on_demand and served & {*server.spec.languages}
        ]
        return [s for s in self._pool.servers if s in languages + fixers or s.spec.id.startswith("languageserver.")]

    def server(self, ident: str) -> LanguageServer:
        for server in self._pool.servers:
            if server.spec.id in (ident, f"languageserver.{ident}"):
                return server
        known = ", ".join(server.spec.id for server in self.servers())
        raise NotFound(f"no language server has the id {ident[:100]}; this workspace has {known or 'none'}")
