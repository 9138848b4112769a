"""The language servers of one workspace."""

from collections.abc import Mapping

from deskmate.base.activity import remark
from deskmate.base.errors import NotOffered, ServerFailed, Unsupported
from deskmate.base.signal import Signal
from deskmate.base.tasks import gather
from deskmate.documents.changes import Changes
from deskmate.documents.document import Document
from deskmate.lsp.health import are_computing
from deskmate.lsp.launch import Launcher
from deskmate.lsp.launch_context import marked_folders
from deskmate.lsp.registry import specs
from deskmate.lsp.server import LanguageServer
from deskmate.lsp.session import Session
from deskmate.lsp.spec import Spec
from deskmate.settings import model
from deskmate.settings.source import Config
from deskmate.syntax.table import language_named

_LARGE = 50  # files in one language. A smaller project is served in full.


class Pool:
    """Chooses the servers for a language or the project, and follows the settings."""

    def __init__(self, config: Config, launcher: Launcher) -> None:
        self._config, self._launcher, self._tree = config, launcher, launcher.files.tree
        self.servers: list[LanguageServer] = []
        self.state_changed: Signal[[LanguageServer]] = Signal()
        self._offers: dict[object, Mapping[str, model.LanguageServerSettings]] = {}
        self._marked: dict[tuple[str, ...], bool] = {}  # whether the root has a file with one of these names
        self._terms: object = None
        self._configure()
        config.changed.connect(self._configure)

    def for_language(self, language: str) -> list[LanguageServer]:
        servers = [s for s in self.servers if language in s.spec.languages and not s.spec.role.on_demand]
        choices = self._config.current.mcp.language_service_map
        if chosen := next((ident for name, ident in choices.items() if language_named(name) == language), None):
            servers = [server for server in servers if server.spec.id in (chosen, f"languageserver.{chosen}")]
            if not servers:
                raise Unsupported(f"mcp.languageServiceMap names {chosen} for {language}, but there is no such server")
        return servers

    def fixers(self, document: Document) -> list[LanguageServer]:
        """The servers that are started only to format or fix such a file."""
        return [s for s in self.servers if s.spec.role.on_demand and document.language in s.spec.languages]

    async def checker_for(self, server: LanguageServer) -> LanguageServer:
        """The server that gives the diagnostics and fixes for this one's files. Usually itself."""
        if not (spec := (await server.ready()).spec.checked_by):
            return server
        if not (checker := next((each for each in self.servers if each.spec.id == spec.id), None)):
            self.servers.append(checker := self._supervise(spec))
        return checker

    def in_project(self) -> list[LanguageServer]:
        """The servers for the languages that the project is written in."""
        return self._split()[0]

    def for_strays(self) -> list[LanguageServer]:
        """The servers for languages that a large one has few files in. They start when those are asked about."""
        return self._split()[1]

    def in_use(self) -> list[LanguageServer]:
        """The project's servers, and any other that has been started or tried."""
        return list(dict.fromkeys(self.in_project() + [s for s in self.servers if s.state != "stopped"]))

    def offer(self, source: object, servers: Mapping[str, model.LanguageServerSettings]) -> None:
        """An editor's own servers, for languages that have no first-class one. An empty map withdraws them."""
        if servers:
            self._offers[source] = servers
        else:
            self._offers.pop(source, None)
        self._configure()

    async def offering(self, capability: str, document: Document) -> list[LanguageServer]:
        """The ready servers that can answer this kind of question about a document. Never empty."""
        servers = self.for_language(document.language)
        if not servers:
            raise Unsupported(
                f"no language server handles {document.name}. `read` and `search` work on it; "
                "the user can add a server under languageserver.NAME in the settings"
            )
        outcomes = [await _attempt(servers[0])] if len(servers) == 1 else await gather(map(_attempt, servers))
        failures = [outcome for outcome in outcomes if isinstance(outcome, Exception)]
        able = [s for s, o in zip(servers, outcomes, strict=True) if isinstance(o, Session) and o.offers(capability)]
        if not able:
            names = ", ".join(server.spec.id for server in servers)
            feature = capability.removesuffix("Provider")
            raise failures[0] if failures else NotOffered(f"{names} does not support {feature}")
        for failure in failures:
            remark(f"one of the servers for {document.language} is left out: {failure}")
        return able

    async def is_computing(self) -> bool:
        """Whether any server is at work. It takes a moment to tell."""
        return await are_computing([server.session.connection.pid for server in self.servers if server.session])

    def review(self) -> None:
        """Stop the servers that trust, or a change to a file that nobody watches, has put out of date."""
        if running := [server for server in self.servers if server.session]:
            trusted = self._launcher.trust.granted
            for server in running:
                server.review(trusted)

    async def sync(self, changes: Changes) -> None:
        if moved := changes.created | changes.deleted:
            self._marked = {names: was for names, was in self._marked.items() if not marked_folders(moved, names)}
        await gather(server.sync(changes) for server in self.servers if server.state not in ("stopped", "failed"))

    async def aclose(self) -> None:
        for server in self.servers:
            server.retire()

    def _split(self) -> tuple[list[LanguageServer], list[LanguageServer]]:
        found: set[LanguageServer] = set()
        for language in self._tree.languages():
            try:
                found.update(self.for_language(language))
            except Unsupported as error:  # one wrong entry must not cost the other languages their answers
                remark(str(error))
        servers = [server for server in self.servers if server in found]
        sizes = {server: self._tree.count_in(server.spec.languages) for server in servers}
        largest = max(sizes.values(), default=0)
        few = (server for server in servers if largest >= _LARGE and sizes[server] <= largest / 5)
        strays = [server for server in few if not server.spec.role.always and not self._has_project(server.spec)]
        return [server for server in servers if server not in strays], strays

    def _has_project(self, spec: Spec) -> bool:
        if spec.root_patterns not in self._marked:
            self._marked[spec.root_patterns] = bool(marked_folders(self._tree.files(), spec.root_patterns))
        return self._marked[spec.root_patterns]

    def _configure(self) -> None:
        """A change to what is denied needs new processes, since the old ones have read those files."""
        settings = self._config.current
        mcp = settings.mcp
        terms = (mcp.denied_paths, mcp.secret_paths, mcp.allowed_paths, mcp.max_concurrent_requests)
        offered = {name: entry for servers in self._offers.values() for name, entry in servers.items()}
        wanted = specs(settings.languageserver, mcp.language_service_map, offered)
        kept = {s.spec.id: s for s in self.servers if terms == self._terms and s.spec in wanted}
        for server in self.servers:
            if server.spec.id not in kept:
                server.retire()
        self._terms = terms
        self.servers = [kept.get(spec.id) or self._supervise(spec) for spec in wanted]

    def _supervise(self, spec: Spec) -> LanguageServer:
        server = LanguageServer(spec, self._launcher, self._config)
        server.state_changed.connect(lambda: self.state_changed.emit(server))
        return server


async def _attempt(server: LanguageServer) -> Session | Unsupported | ServerFailed:
    try:
        return await server.ready()
    except (Unsupported, ServerFailed) as error:
        return error
