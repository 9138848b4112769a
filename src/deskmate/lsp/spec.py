"""How to run one language server, and the ways in which it departs from an ideal one."""

from collections.abc import Awaitable, Callable, Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal, Protocol

from deskmate.documents.changes import Changes
from deskmate.documents.document import Document
from deskmate.lsp.connection import Connection
from deskmate.lsp.launch_context import LaunchContext
from deskmate.lsp.protocol import LspDiagnostic

# Sends a method with its params, about a document that is held open meanwhile, and gives the result.
SendRequest = Callable[[str, object, Document], Awaitable[Any]]


class Readiness(Protocol):
    """The part of a session that a server's own signals of readiness act on."""

    connection: Connection
    projects: list[str]
    indexing: dict[str | int, str]
    trouble: str

    def begin_work(self, token: str | int, title: str) -> None: ...

    def end_work(self, token: str | int) -> None: ...


async def locate(spec: "Spec", context: LaunchContext) -> "Spec":
    """The usual way to prepare a launch."""
    return replace(spec, command=context.require(spec.command, spec.install))


def merged(base: Any, over: Any) -> Any:
    """Settings laid over others, map by map."""
    if not isinstance(base, Mapping) or not isinstance(over, Mapping):
        return base if over is None else over
    return {**base, **{key: merged(base.get(key), value) for key, value in over.items()}}


def _checks_everything(root: str) -> Callable[[str], bool]:
    return lambda path: False


@dataclass(frozen=True)
class ServerRole:
    """When a server is used."""

    # Only when the settings name it.
    standby: bool = False
    # Only for formatting and fixes.
    on_demand: bool = False
    # It adds to a language's main server, and so does not take its place.
    companion: bool = False
    # Also where its files are few beside the rest of the project.
    always: bool = False
    # It runs the project's build files to load it, with no switch to stop that.
    needs_trust: bool = False
    # Nobody has run it with deskmate.
    untested: bool = False


@dataclass(frozen=True)
class Startup:
    """How a server is started and greeted, and how it shows that it is ready."""

    # It finds the projects under the root by itself. Otherwise each is given to it as a workspace folder.
    finds_projects: bool = False
    # A folder of ours that describes the project, and is its one workspace folder.
    own_project: str = ""
    # It is started in the root. Otherwise only in a trusted one, where a version manager may obey the repository.
    starts_in_root: bool = True
    # It may not ask for its settings, so they are sent.
    pushes_settings: bool = True
    # It offers pull diagnostics only by registering them later. Others would too if we let them, and too late.
    registers_pull: bool = False
    # While it reports progress of its own, its answers may be partial.
    progress_is_indexing: bool = True
    # Adds handlers for its own signals of readiness, before the handshake.
    listen: Callable[[Readiness], None] | None = None
    # As plain text, its hover runs the signature and the documentation together.
    hovers_in_markdown: bool = False


@dataclass(frozen=True)
class RestartRules:
    """The changes that a running server cannot take in."""

    # Files that it reads once, so that a change calls for a restart. They need not be watched.
    inputs: tuple[str, ...] = ()
    # Any other change that calls for a restart.
    outdated_by: Callable[[Changes], bool] | None = None
    # It starts so fast, and notices so little inside installed packages, that an install calls for a restart.
    on_install: bool = False


@dataclass(frozen=True)
class FileSync:
    """What a server must be shown for its answers to be fresh, and what it must not see."""

    # It answers about a file only while that file is open.
    needs_open: bool = True
    # It overlooks a disk change that keeps the modification time, until the file is opened and closed.
    trusts_mtime: bool = False
    # It takes in a disk change some time after the notice, but an opened file at once.
    lags: bool = True
    # Other files see an open file's new text only after a pause, or once it has answered this method about the file.
    catches_up_by: str = ""
    # Given a URI: the request to use instead while the file is open, for a server that may drop that work.
    rereads_by: Callable[[str], tuple[str, object]] | None = None
    # It searches only the projects of open files, so the files that mention a name are opened first.
    opens_mentions: bool = True
    # Given the file of a declaration: other text that its users may hold in place of its name.
    other_clues: Callable[[Document], tuple[str, ...]] | None = None
    # It knows only the files that it has opened, each as it and its includes were then. See `parsed_files.py`.
    parses_on_open: bool = False
    # What it is shown in place of a denied file, so that no type or value from there reaches an answer.
    stand_in: str = ""
    # Kinds of file that it does not serve but can import, which need a stand-in too.
    imports: tuple[str, ...] = ()


@dataclass(frozen=True)
class NavigationTraits:
    """What a server's answers about symbols mean."""

    # `workspace/symbol` leaves nothing out, so a name can be resolved without a text search.
    lists_all_symbols: bool = False
    # `implementation` on a class gives every subclass, in far less time than a walk of the type hierarchy.
    implementations_are_subtypes: bool = False
    # Its references to a method leave out overrides. This is how to find them.
    overrides_by: Literal["types", "implementation"] | None = None


@dataclass(frozen=True)
class CheckingTraits:
    """How to get a server's diagnostics, and how far they can be trusted."""

    # Given the root: a test for the files that its own configuration keeps it from checking.
    exclusions: Callable[[str], Callable[[str], bool]] = _checks_everything
    # Given files to check: whether we told it to leave one out, so that it has to start again to take that in.
    must_readmit: Callable[[Collection[str]], bool] | None = None
    # Its `workspace/diagnostic` is known to come to an end, with every file checked.
    pulls_project: bool = False
    # It takes the type of a function's result from its body if none is written, so that a body bears on callers.
    infers_returns: bool = True
    # A file's diagnostics, where it has a better way than LSP's.
    diagnose: Callable[[SendRequest, Document], Awaitable[list[LspDiagnostic]]] | None = None
    # Given a file's URI: the method and params of a request that has it push that file's diagnostics, and then answer.
    push_request: Callable[[str], tuple[str, object]] | None = None
    # It pushes nothing if a file's diagnostics are those that it last gave, or at first if there are none.
    pushes_only_changes: bool = False
    # It pushes a file's diagnostics at once when told that it was saved, though with no version.
    pushes_on_save: bool = False
    # Given a file and its diagnostics: those that are the project's own fault, or why none can be trusted.
    sift: Callable[[Document, list[LspDiagnostic]], list[LspDiagnostic] | str] | None = None
    # Whether the project's own compiler is never given a file, though the server checks it all the same.
    is_outside_build: Callable[[SendRequest, Document], Awaitable[bool]] | None = None
    # A diagnostic's code that means that the file was not checked, and why.
    unchecked_codes: Mapping[str, str] = field(default_factory=dict)
    # A word in a diagnostic's message that marks it as one that may come or go between checks of the same code.
    unsteady_word: str = ""
    # If it reads the project's Python environment: its message for an import that is not found, with the package.
    missing_module: str = ""
    # Given a file's folder and a message about it: the npm package, declared but not installed, that is its cause.
    uninstalled_package: Callable[[str, str], str | None] | None = None
    # What its diagnostics leave out.
    caveat: str = ""


@dataclass(frozen=True)
class CommandRules:
    """Which of a server's commands are safe, and in what way."""

    # Its commands that change nothing, and so may be sent again.
    queries: tuple[str, ...] = ()
    # If some of its commands build or run the project: those that do not. The rest need trust.
    harmless: tuple[str, ...] = ()


@dataclass(frozen=True)
class Spec:
    """One language server: its command and settings, and its traits by subject."""

    id: str
    command: str
    args: tuple[str, ...]
    languages: tuple[str, ...]
    install: str = ""  # the command that installs it, or else the address of its page
    root_patterns: tuple[str, ...] = ()  # names that mark the folder of one project
    initialization_options: Any = None
    settings: Mapping[str, Any] = field(default_factory=dict)
    env: Mapping[str, str] = field(default_factory=dict)
    # Finds the program and fits the rest to one workspace. The result is the spec of that run.
    prepare: Callable[["Spec", LaunchContext], Awaitable["Spec"]] = locate
    # The server that checks and fixes this run's files, where that is nearer to the project's own compiler.
    checked_by: "Spec | None" = None
    # What this run cannot do. Every answer that rests on it says so.
    caveats: tuple[str, ...] = ()

    role: ServerRole = field(default_factory=ServerRole)
    startup: Startup = field(default_factory=Startup)
    restart: RestartRules = field(default_factory=RestartRules)
    sync: FileSync = field(default_factory=FileSync)
    navigation: NavigationTraits = field(default_factory=NavigationTraits)
    checking: CheckingTraits = field(default_factory=CheckingTraits)
    commands: CommandRules = field(default_factory=CommandRules)
