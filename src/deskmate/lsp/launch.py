"""Starting a language server's process."""

import os
import shutil
from collections.abc import Mapping
from dataclasses import replace
from urllib.parse import quote

from deskmate.base.errors import ServerFailed, Unsupported
from deskmate.base.processes import Child
from deskmate.lsp.connection import Connection
from deskmate.lsp.files import WorkspaceFiles
from deskmate.lsp.launch_context import TRUST, LaunchContext, marked_folders, outermost
from deskmate.lsp.session import Session
from deskmate.lsp.spec import Spec
from deskmate.settings.source import Root
from deskmate.settings.trust import Trust
from deskmate.wire.home import state_folder
from deskmate.wire.roots import within


class Launcher:
    """Prepares a spec for this workspace, and starts it."""

    def __init__(self, root: Root, trust: Trust, files: WorkspaceFiles) -> None:
        self._root, self.trust, self.files = root.path, trust, files

    async def launch(self, spec: Spec, env: Mapping[str, str]) -> Session:
        """The process, before the handshake."""
        if self._root.encode(errors="replace").decode() != self._root:
            raise Unsupported(f"the workspace's path is not valid UTF-8, which {spec.id} needs; rename that folder")
        folder = os.path.join(state_folder(self._root), "servers", quote(spec.id, safe=""))
        scratch = os.path.join(folder, "tmp")  # a killed server leaves its temporary files behind
        shutil.rmtree(scratch, ignore_errors=True)
        os.makedirs(scratch, exist_ok=True)
        await self.files.tree.dependencies.activate()
        context = LaunchContext(self._root, self.trust.granted, {**env, **spec.env}, folder, self.files)
        spec = await spec.prepare(replace(spec, env={}), context)
        if spec.role.needs_trust and not context.trusted:
            raise Unsupported(f"{spec.id} runs this repository's build files, so it was not started; {TRUST}")
        env = {**context.env, **({"TMPDIR": scratch} if spec.sync.parses_on_open else {}), **spec.env}
        projects = self.projects(spec)
        cwd = folder if not spec.startup.starts_in_root and not context.trusted else self._root
        try:
            child = await Child.start([spec.command, *spec.args], cwd=cwd, env=env)
        except OSError as error:
            raise ServerFailed(f"{spec.id} could not start: {error}") from None
        return Session(spec, self._root, projects, context.trusted, Connection(spec.id, child), self.files)

    def projects(self, spec: Spec) -> list[str]:
        """Its workspace folders: the outermost marked ones, and the root if that leaves any of its files out."""
        if spec.startup.finds_projects or not spec.root_patterns:
            return [spec.startup.own_project or self._root]
        sources = self.files.tree.files_in(spec.languages)
        folders = outermost(marked_folders(self.files.tree.files(), spec.root_patterns))
        used = [folder for folder in folders if any(within(path, folder) for path in sources)]
        covered = used and all(any(within(path, folder) for folder in used) for path in sources)
        return used if covered else [self._root, *used]
