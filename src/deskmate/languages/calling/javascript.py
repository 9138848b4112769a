"""JavaScript and TypeScript, with Jest, Vitest and the runners that look like them."""

import re
import shlex
from collections.abc import Iterator, Sequence

from deskmate.languages.calling.customs import CallingCustoms
from deskmate.languages.calling.units import DEFAULT_EXPORT, Sort, Trigger, Unit
from deskmate.languages.javascript.aliases import is_the_module
from deskmate.languages.mentions import word_set
from deskmate.syntax.declarations import CALLABLES, DATA, Declaration
from deskmate.syntax.nodes import Node
from deskmate.syntax.parsed import Parsed
from deskmate.text.words import occurrences

_HOOKS = word_set("toString toJSON valueOf then next return throw handleEvent")
_NOT_A_TEST = word_set("describe step extend use beforeEach afterEach beforeAll afterAll")
_PATTERN_SIGNS = re.compile(r"[\\^$.*+?()[\]{}|]")
_TEST_FILE = re.compile(r"[._-](?:test|spec|cy)\.\w+\Z|(?:\A|/)(?:__tests__|tests?|spec)/")


class JavaScriptCustoms(CallingCustoms):
    """A test is a call of `test` or `it`, and is selected by its title."""

    imports_names = True
    plain_bases = word_set("extends implements Error")

    def is_test(self, source: Parsed, declaration: Declaration, in_test_file: bool) -> bool:
        return False

    def trigger(self, source: Parsed, declaration: Declaration) -> Trigger:
        if declaration.kind == "Constructor":
            return Trigger.CREATION
        if declaration.kind in CALLABLES and _is_the_module(source, declaration):  # any file may pass it on
            return Trigger.LOAD
        if declaration.parent and (declaration.name in _HOOKS or declaration.name.startswith("[")):
            return Trigger.INSTANCE
        if declaration.kind == "Method" and len(declaration.path) == 1:  # of an object that is passed to something
            return Trigger.REGISTRY
        return Trigger.REGISTRY if self.marks(source, declaration) else Trigger.NOTHING

    def known_as(self, source: Parsed, declaration: Declaration) -> str:
        is_default = "default" in (declaration.name, *_head(source, declaration)) or _is_the_module(source, declaration)
        return DEFAULT_EXPORT if is_default else ""

    def unnamed_units(self, source: Parsed, in_test_file: bool) -> Iterator[Unit]:
        for word in ("test", "it") if in_test_file else ():
            for span in occurrences(source.text, word):
                node = source.node_at(span)
                call = _outermost_call(node) if node and node.kind == "identifier" else None
                callee, listed = (call.field("function"), call.field("arguments")) if call else (None, None)
                if not call or not callee or not listed or len(listed.children) < 2:
                    continue
                if callee.text.rpartition(".")[2] not in _NOT_A_TEST:
                    title = listed.children[0]
                    is_plain = title.kind == "string" and "\\" not in title.text and "(" not in callee.text
                    yield Unit((title.text[1:-1],) if is_plain else (), Sort.TEST, *call.span)

    def is_collected(self, name: str, holder: Unit | None) -> bool:
        return bool(_TEST_FILE.search(name))

    def is_private(self, source: Parsed, declaration: Declaration) -> bool:
        if declaration.parent:
            return super().is_private(source, declaration)
        return not any(word.startswith(("export", "module.exports")) for word in _head(source, declaration))

    def is_entry(self, source: Parsed, declaration: Declaration) -> bool:
        """A function that is put in an object goes wherever that object does."""
        head, parent = _head(source, declaration), declaration.parent
        name = source.node_at(declaration.name_span)
        if name and name.closest("ambient_declaration"):  # it may add to a library's types
            return True
        if len(declaration.path) > 1 and (not parent or parent.kind in DATA):
            return True
        return declaration.name == "default" or not {"default", "declare", "override"}.isdisjoint(head)

    def selector(self, name: str, path: Sequence[str]) -> str:
        if not path:
            return name
        pattern = _PATTERN_SIGNS.sub(r"\\\g<0>", path[-1])
        return f"{name} -t {shlex.quote(pattern)}"


def _head(source: Parsed, declaration: Declaration) -> list[str]:
    return source.text[(declaration.statement or declaration.span).start : declaration.name_span.start].split()


def _is_the_module(source: Parsed, declaration: Declaration) -> bool:
    """Whether it is what `require` gives for its file."""
    if declaration.parent or "module.exports" not in source.text:
        return False
    names = (source.node_at(span) for span in occurrences(source.text, declaration.name))
    values = (
        each.parent if each.parent and each.parent.field("name") == each else each for each in filter(None, names)
    )
    return source.text.startswith("module.exports =", declaration.span.start) or any(map(is_the_module, values))


def _outermost_call(node: Node) -> Node | None:
    """Of a chain that starts at the node, such as `test.each(rows)("title", run)`."""
    call = None
    while (parent := node.parent) and parent.start == node.start:
        if parent.kind not in ("call_expression", "member_expression"):
            break
        node = parent
        call = parent if parent.kind == "call_expression" else call
    return call
