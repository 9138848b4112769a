"""One file's text at one moment."""

import re
from functools import cached_property
from typing import Literal

from deskmate.base.request_context import caller_root
from deskmate.documents.revisions import revision_of
from deskmate.masking import remember_keys
from deskmate.settings.source import Root
from deskmate.syntax.parsed import Parsed
from deskmate.syntax.table import language_by_name, language_by_shebang
from deskmate.text.encoding import Decoded
from deskmate.text.positions import Span, Text

State = Literal["saved", "unsaved", "conflict"]


def is_installed(name: str) -> bool:
    """For a path from the root. Go keeps others' packages in the folders below `vendor`."""
    folders = name.split("/")[:-1]
    is_vendored = name.endswith(".go") and "vendor" in folders[:-1]
    return is_vendored or not {"site-packages", "node_modules"}.isdisjoint(folders)


class Document(Text):
    """Immutable. `path` has its links resolved, and `name` is the path as answers show it."""

    def __init__(self, path: str, name: str, content: Decoded, state: State = "saved", note: str = "") -> None:
        super().__init__(content.text)
        self.path, self._name = path, name
        self.encoding, self.bom = content.encoding, content.bom
        self.state, self.note = state, note
        remember_keys(self.text)

    @property
    def name(self) -> str:
        """It is worked out anew for a caller from the root around ours, since all callers share the documents."""
        outer = caller_root()
        return Root(outer).inside(self.path) if outer else self._name

    @cached_property
    def language(self) -> str:
        return language_by_name(self.path) or language_by_shebang(self.text[:100])

    @cached_property
    def syntax(self) -> Parsed:
        return Parsed(self.text, self.language, is_cached=True)

    @property
    def memory(self) -> int:
        """Roughly the bytes that it takes by now."""
        parsed: Parsed | None = vars(self).get("syntax")
        return 1000 + 2 * len(self.text) + (parsed.memory if parsed else 0)

    @property
    def word(self) -> re.Pattern[str]:
        """What an identifier looks like here."""
        return self.syntax.language.word

    @property
    def in_project(self) -> bool:
        """False for a dependency, also one that is installed under the root."""
        return self._name != self.path and not is_installed(self._name)

    @property
    def mark(self) -> str:
        """What follows the name in an answer, if the text is not the disk's."""
        return "" if self.state == "saved" else f" [{self.state}]"

    @cached_property
    def plain(self) -> bool:
        """Whether a program that reads the file as UTF-8, with lines that end in LF, sees just what we do."""
        lone_returns = "\r" in self.text and self.text.count("\r") != self.text.count("\r\n")
        return self.state == "saved" and self.encoding == "utf-8" and not self.bom and not lone_returns

    @cached_property
    def whole_revision(self) -> str:
        return self.revision(Span(0, len(self.text)))

    def revision(self, span: Span) -> str:
        """Names whole lines and their place in the file."""
        return revision_of(self.text, span)
