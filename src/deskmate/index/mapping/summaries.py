"""What a file declares at its top, and which names it takes from other files."""

import re
from sqlite3 import Connection

from msgspec import Struct, msgpack

from deskmate.index.ranking.passages import has_passages
from deskmate.index.ranking.terms import module_parts
from deskmate.index.tables import Table
from deskmate.languages.purposes import Purpose, purpose_of
from deskmate.languages.registry import rules_for
from deskmate.languages.rules import Unimported
from deskmate.syntax.declarations import CALLABLES, TYPES, Declaration, qualified_name
from deskmate.syntax.parsed import Parsed
from deskmate.syntax.table import LanguageEntry
from deskmate.text.positions import Text

ANYWHERE, BESIDE = "", "."
_NAME = re.compile(r"(?<![\w.>])([^\W\d]\w*+)(?:\.([^\W\d]\w*+))?")
_SCOPES = ("Module", "Namespace")
_MEMBERS = ("Method", "Constructor", "Property", "Field")
_MOST_SYMBOLS = 2000


class FileSummary(Struct, array_like=True, frozen=True, gc=False):
    """A use is a name, after a part of the path of the file that it comes from; or `ANYWHERE`, or `BESIDE`."""

    purpose: Purpose
    lines: int
    symbols: list[str]  # qualified: types, then functions, then the rest
    uses: list[tuple[str, str]]
    package: str  # what other files call it, if that is not in its path


class SummaryTable(Table):
    """One summary for each file of code or prose with a grammar."""

    schema = "CREATE TABLE summaries (file INTEGER PRIMARY KEY, summary BLOB);"

    def covers(self, language: LanguageEntry) -> bool:
        return language.is_code or language.any_text_is_valid

    def rows(self, source: Parsed, name: str) -> FileSummary:
        declared = _top_level(source.declarations) if has_passages(source) else []
        declared.sort(key=lambda each: (each.kind not in TYPES, each.kind not in CALLABLES, each.name.startswith("_")))
        symbols = dict.fromkeys(qualified_name(each.path, source.language.separator) for each in declared)
        for meaningless in "_", "__all__":
            symbols.pop(meaningless, None)
        package = source.package if rules_for(source.language.id).unimported is Unimported.FOLDER else ()
        uses = _uses(source, {each.name for each in declared}) if source.language.is_code else set()
        lines = Text(source.text).line_count
        return FileSummary(
            purpose_of(name, source.language), lines, list(symbols)[:_MOST_SYMBOLS], sorted(uses), "".join(package)
        )

    def insert(self, database: Connection, file: int, rows: FileSummary) -> None:
        database.execute("INSERT INTO summaries VALUES (?, ?)", (file, msgpack.encode(rows)))

    def delete(self, database: Connection, file: int) -> None:
        database.execute("DELETE FROM summaries WHERE file = ?", (file,))

    @staticmethod
    def all(database: Connection) -> dict[int, FileSummary]:
        decoder = msgpack.Decoder(FileSummary)
        return {file: decoder.decode(blob) for file, blob in database.execute("SELECT file, summary FROM summaries")}


SUMMARIES = SummaryTable()


def _top_level(declarations: list[Declaration]) -> list[Declaration]:
    """What a namespace holds counts as at the top. A member does not, wherever it is written."""
    found = []
    for each in declarations:
        inner = _top_level(each.children) if each.kind in _SCOPES else []
        if each.kind in _MEMBERS or each.extends or each.is_local:
            continue
        has_members = any(child.kind in _MEMBERS for child in each.children)  # as a mixin has
        if each.kind != "Namespace" and (has_members or not inner):
            found.append(each)
        found += inner
    return found


def _uses(source: Parsed, own: set[str]) -> set[tuple[str, str]]:
    """By the imports where the language has them, and otherwise by the words of the text, which is an estimate."""
    rules = rules_for(source.language.id)
    uses, modules = set(), {}
    for imported in rules.imports(source):
        is_package = rules.unimported is Unimported.FOLDER and not imported.aliased
        module = imported.binding if is_package else _last_part(imported.module)
        if imported.name == "default":
            uses.add((module, imported.binding))
        elif imported.name:
            uses.add((module, imported.name))
        modules[imported.binding] = imported.name if imported.name.isidentifier() else module
    for first, second in set(_NAME.findall(source.text)):
        if second and (first in modules or rules.unimported is not Unimported.NOTHING):
            uses.add((modules.get(first, first), second))
        if rules.unimported is not Unimported.NOTHING and first not in own:
            is_common_word = first.isalpha() and first.islower()
            uses.add((BESIDE if rules.unimported is Unimported.FOLDER or is_common_word else ANYWHERE, first))
    return uses


def _last_part(module: str) -> str:
    """`cart` for `shop.cart`, `../cart.js` and `./cart/index`; empty for `..`."""
    part = module_parts(module)[-1] if "/" in module else module.rpartition(".")[2]
    return "" if part.startswith(".") else part
