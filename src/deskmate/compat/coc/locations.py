"""The five tools that answer with locations."""

from deskmate.analysis.navigation import Navigator
from deskmate.compat.coc.shapes import AtPosition, Counted, Limit, counts, query
from deskmate.compat.coc.subjects import Subjects
from deskmate.lsp.export import ExportedLocation, LspExporter
from deskmate.lsp.requests import Relation
from deskmate.text.positions import Position
from deskmate.text.uris import uri_of
from deskmate.tools.tool import Tool


class LocationArguments(AtPosition, frozen=True):
    """A position, and how many locations to give."""

    max_results: Limit = 200


class ReferenceArguments(LocationArguments, frozen=True):
    """The arguments of `lsp/references`."""

    include_declaration: bool = True


class Locations(Counted):
    """The result of each of these tools."""

    uri: str
    position: Position
    locations: list[ExportedLocation]


class Locator:
    """Asks for one relation, and shapes the answer."""

    def __init__(self, subjects: Subjects, navigator: Navigator, exporter: LspExporter) -> None:
        self._subjects, self._navigator, self._exporter = subjects, navigator, exporter

    async def find(self, relation: Relation, given: LocationArguments, *, declaration: bool = True) -> Locations:
        place = self._subjects.place(given)
        answer = await self._navigator.locate(relation, place, declaration=declaration)
        found = self._exporter.locations(answer, defining=relation not in ("references", "implementation"))
        uri, limit = uri_of(place.document.path), given.max_results
        return Locations(uri, given.position, found[:limit], **counts(found, limit))


def _locating(name: str, relation: Relation, description: str) -> Tool:
    async def locate(arguments: LocationArguments, locator: Locator) -> Locations:
        return await locator.find(relation, arguments)

    locate.__doc__ = description
    return query(name, Locations)(locate)


@query("lsp/references", Locations)
async def references(arguments: ReferenceArguments, locator: Locator) -> Locations:
    """The references that the language server can tie to the symbol at a position. In dynamic code there may be more;
    workspace/search finds the name."""
    return await locator.find("references", arguments, declaration=arguments.include_declaration)


TOOLS = (
    _locating("lsp/definition", "definition", "Where the symbol at a position is defined."),
    _locating("lsp/declaration", "declaration", "Where the symbol at a position is declared."),
    _locating("lsp/type_definition", "typeDefinition", "Where the type of the symbol at a position is defined."),
    _locating("lsp/implementation", "implementation", "What implements or overrides the symbol at a position."),
    references,
)
