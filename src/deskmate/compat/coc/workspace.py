"""`workspace/info`, `workspace/configuration`, `workspace/search` and `workspace/files`."""

import os
import re
from collections.abc import Callable
from typing import Annotated, Any, TypedDict

from msgspec import Meta

from deskmate import __version__
from deskmate.base.activity import remark
from deskmate.base.errors import BadInput
from deskmate.compat.coc.overview import NamedFolder, Overview, Service, service_of
from deskmate.compat.coc.shapes import Counted, Given, Limit, Result, counts, query, unicode
from deskmate.compat.coc.subjects import Subjects
from deskmate.documents.overlays import Overlays
from deskmate.documents.store import Store
from deskmate.index.finder import Finder, Query
from deskmate.index.matches import LineMatch
from deskmate.settings.display import redacted
from deskmate.settings.globs import FileFilter
from deskmate.settings.model import Settings
from deskmate.settings.paths import PathPolicy
from deskmate.settings.source import Config, Root
from deskmate.text.positions import width
from deskmate.text.uris import uri_of
from deskmate.text.wording import clip
from deskmate.wire.roots import within

Glob = Annotated[str, Meta(max_length=1000, description="A glob, such as *.py or src/**")]
_LINE_LIMIT = 2000


class DocumentInfo(TypedDict):
    """A document that an editor has open."""

    uri: str
    languageId: str
    version: int


class Info(Result):
    """The result of `workspace/info`."""

    version: str
    cwd: str
    root: str
    folders: list[NamedFolder]
    documents: list[DocumentInfo]
    services: list[Service]


@query("workspace/info", Info)
async def info(
    arguments: Given, root: Root, overview: Overview, overlays: Overlays, store: Store, subjects: Subjects
) -> Info:
    """The workspace's root and folders, the documents open in the editor, and the language servers."""
    documents = [
        DocumentInfo(uri=uri_of(path), languageId=subjects.language(document), version=subjects.version(path))
        for path in overlays.open_paths()
        if (document := store.find(path))
    ]
    return Info(
        __version__, root.path, root.path, overview.folders(), documents, [*map(service_of, overview.servers())]
    )


class ConfigurationArguments(Given, frozen=True):
    """The arguments of `workspace/configuration`."""

    key: Annotated[str, Meta(max_length=1000, description="Dotted, such as mcp.timeout. Left out: all.")] = ""


class Inspected(TypedDict):
    """A setting's default, and the user's value."""

    key: str
    defaultValue: Any
    globalValue: Any


class Configuration(Result):
    """The result of `workspace/configuration`."""

    key: str
    value: Any
    inspect: Inspected


@query("workspace/configuration", Configuration)
async def configuration(arguments: ConfigurationArguments, config: Config) -> Configuration:
    """One of deskmate's settings, or all: the value in force, the default and the user's. Credentials are redacted."""
    key = arguments.key
    value, default, own = (_setting(redacted(tree), key) for tree in (config.current, Settings(), config.user))
    if not value:
        remark(f"{key} is not set, or is not one of deskmate's settings")
    inspected = Inspected(key=key, defaultValue=next(iter(default), None), globalValue=next(iter(own), None))
    return Configuration(key, next(iter(value), None), inspected)


def _setting(tree: Any, key: str) -> list[Any]:
    """The value, if there is one. The names inside a map may hold dots."""
    if not key:
        return [tree]
    names = (name for name in tree if f"{key}.".startswith(f"{name}.")) if isinstance(tree, dict) else ()
    return [value for name in names for value in _setting(tree[name], key[len(name) + 1 :])]


class WorkspaceSearchArguments(Given, frozen=True):
    """The arguments of `workspace/search`."""

    pattern: Annotated[str, Meta(min_length=1, max_length=4000)]
    regex: bool = False
    include: Glob = ""
    exclude: Glob = ""
    case_sensitive: Annotated[bool, Meta(description="Left out: only if the pattern has a capital")] | None = None
    root: Annotated[str, Meta(description="Only this folder of the workspace")] = ""
    max_results: Limit = 100


class MatchingLine(TypedDict):
    """One matching line."""

    file: str
    line: int
    column: int
    text: Annotated[str, Meta(description=f"The line; of one over {_LINE_LIMIT} characters, the part around the match")]


class Matches(Counted):
    """The result of `workspace/search`."""

    engine: str
    matches: list[MatchingLine]


@query("workspace/search", Matches)
async def search(arguments: WorkspaceSearchArguments, root: Root, policy: PathPolicy, finder: Finder) -> Matches:
    """Matching lines, on disk and in unsaved buffers, respecting ignore files. Lines and columns are 0-based."""
    folder = policy.readable(arguments.root or root.path)
    if not within(folder, root.path) or not os.path.isdir(folder):
        raise BadInput(f"root must be a folder in the workspace {root.path}")
    sensitive = arguments.case_sensitive
    if sensitive is None:
        letters = re.sub(r"\\[pP]\{\w*\}|\\.", "", arguments.pattern) if arguments.regex else arguments.pattern
        sensitive = letters != letters.lower()
    wanted = _chooser(root, folder, arguments.include, arguments.exclude)
    hits = await finder.lines(
        Query(arguments.pattern, arguments.regex, not sensitive), wanted, 0, arguments.max_results
    )
    if not hits.total and (arguments.root or arguments.include) and not await finder.files(wanted):
        remark("no file was searched: root, include and exclude leave none, and ignored files are left out")
    return Matches("rg", list(map(_match, hits.page)), **counts(hits.total, arguments.max_results))


def _match(hit: LineMatch) -> MatchingLine:
    column = hit.cut + width(hit.text[: hit.column], "utf-16")
    return MatchingLine(
        file=unicode(hit.path), line=hit.line, column=column, text=clip(hit.text, _LINE_LIMIT, hit.column)
    )


class FilesArguments(Given, frozen=True):
    """The arguments of `workspace/files`."""

    include: Glob = ""
    exclude: Glob = ""
    max_results: Limit = 200


class ListedFile(TypedDict):
    """One file that matches."""

    uri: str
    filepath: str


class FileList(Counted):
    """The result of `workspace/files`."""

    files: list[ListedFile]


@query("workspace/files", FileList)
async def files(arguments: FilesArguments, root: Root, finder: Finder) -> FileList:
    """The workspace's files, respecting ignore files."""
    paths = await finder.files(_chooser(root, root.path, arguments.include, arguments.exclude))
    shown = [ListedFile(uri=uri_of(path), filepath=unicode(path)) for path in paths[: arguments.max_results]]
    return FileList(shown, **counts(paths, arguments.max_results))


def _chooser(root: Root, folder: str, include: str, exclude: str) -> Callable[[str], bool]:
    """A glob may start at the workspace's root or at the folder."""
    taken, left = (FileFilter(root.relative(glob)) if glob else None for glob in (include, exclude))

    def chosen(path: str) -> bool:
        names = {root.relative(path), Root(folder).relative(path)}
        included = not taken or taken.match_one_of(names)
        return within(path, folder) and included and not (left and left.match_one_of(names))

    return chosen


TOOLS = (info, configuration, search, files)
