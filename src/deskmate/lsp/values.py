"""What language servers have said, in the form in which it leaves this package."""

from dataclasses import dataclass
from typing import NamedTuple

import msgspec

from deskmate.lsp.protocol import CompactRange, LspDiagnostic
from deskmate.text.positions import Range, Span, Units

SEVERITIES = ("error", "error", "warning", "information", "hint")  # by LSP's number, where none means an error
_UNNECESSARY = 1


class Location(NamedTuple):
    """As a server gave it. The file may be one that we must not show."""

    path: str
    range: Range
    units: Units


class SymbolMatch(NamedTuple):
    """A declaration that a server found for a query."""

    name: str
    kind: str
    container: str
    location: Location


class HoverText(NamedTuple):
    """A server's paragraphs about a name, and the text that they are about, if it says."""

    paragraphs: list[str]
    span: Span | None


class CallParameter(NamedTuple):
    """One parameter of a `CallSignature`."""

    label: str
    documentation: str


class CallSignature(NamedTuple):
    """One way to call a function."""

    label: str
    documentation: str
    parameters: list[CallParameter]


class SignatureHelp(NamedTuple):
    """The signatures of the call around a position, and the indexes of those that apply there."""

    signatures: list[CallSignature]
    active_signature: int
    active_parameter: int | None


@dataclass(frozen=True, slots=True)
class Problem:
    """One diagnostic in one file."""

    path: str
    diagnostic: LspDiagnostic  # for this package; the properties are for the others
    units: Units
    source: str

    @classmethod
    def at(
        cls, path: str, where: Range, message: str, source: str, *, severity: int = 1, code: int | str | None = None
    ) -> "Problem":
        """One that no language server of ours reported. `where` is in UTF-16 units."""
        return cls(path, LspDiagnostic(msgspec.convert(where, CompactRange), message, severity, code), "utf-16", source)

    @property
    def range(self) -> Range:
        """With columns in `units`."""
        return self.diagnostic.range.plain()

    @property
    def line(self) -> int:
        return int(self.diagnostic.range.start.line)

    @property
    def severity(self) -> str:
        return SEVERITIES[self.diagnostic.severity or 1]

    @property
    def code(self) -> str:
        return str(self.diagnostic.code or "")

    @property
    def full_message(self) -> str:
        return self.diagnostic.message

    @property
    def message(self) -> str:
        """The first paragraph. What follows it is background."""
        return " ".join(self.full_message.split("\n\n")[0].split())

    @property
    def only_dims(self) -> bool:
        """Whether it is a hint that only has an editor dim a name, such as an unused parameter."""
        return self.severity == "hint" and _UNNECESSARY in (self.diagnostic.tags or ())
