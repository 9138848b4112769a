"""The surface of a Python file."""

import os
from bisect import bisect_left
from collections.abc import Iterator, Sequence, Set

from deskmate.languages.files import FileSet
from deskmate.languages.python.imports import STATEMENTS, imports_at, read_exports, read_imports
from deskmate.languages.python.modules import key_of
from deskmate.languages.surfaces.outline import ImportClue, SurfaceReader
from deskmate.languages.surfaces.parts import ANY_NAME, UNKNOWN_PART, EditedSource, PureMove, SurfacePart, words_in
from deskmate.languages.surfaces.python_moves import PythonMove
from deskmate.languages.surfaces.python_parameters import aliases_of, is_only_called, new_parameters
from deskmate.syntax.nodes import Node
from deskmate.syntax.parsed import Parsed
from deskmate.text.words import occurrences

_COMPOUND = ("if_statement", "try_statement", "with_statement", "for_statement", "while_statement", "match_statement")
_DEFINITIONS = ("function_definition", "class_definition")
_PLACEHOLDERS = ("pass_statement", "raise_statement", "ellipsis", "string")
_NOTHING: frozenset[str] = frozenset()


class PythonSurfaces(SurfaceReader):
    """Every name at the top is shared, also one that an import binds."""

    settings_files = ("pyproject.toml", "ty.toml", "py.typed")

    def read(self, source: Parsed, path: str, *, infers_returns: bool) -> list[SurfacePart]:
        if not source.root or source.root.has_error:  # the checker may make something else of it
            return [UNKNOWN_PART._replace(text=source.text, words=words_in(source.text))]
        parts = list(_Module(source, path, infers_returns).parts(source.root, ""))
        return list(dict.fromkeys(part for part in parts if not part.words)) + [part for part in parts if part.words]

    def pure_move(self, edited: Sequence[EditedSource], files: FileSet) -> PureMove | None:
        return PythonMove.recognise(edited, files) if all(self.import_clues(each.path) for each in edited) else None

    def new_parameters(self, edited: Sequence[EditedSource], *, infers_returns: bool) -> str:
        return new_parameters(edited, infers_returns=infers_returns)

    def function_aliases(self, source: Parsed, path: str, name: str, *, infers_returns: bool) -> set[str] | None:
        aliases = aliases_of(source, name)
        parts = [] if is_only_called(source, name) else self.read(source, path, infers_returns=infers_returns)
        for part in parts:
            is_import = part.names <= {name, *aliases} and "(" not in part.text and "=" not in part.text
            if not is_import and not all(part.text.startswith("(", at.end) for at in occurrences(part.text, name)):
                return None
        return aliases

    def file_words(self, path: str) -> set[str]:
        return {os.path.basename(key_of(path)).removesuffix("-stubs")}

    def import_clues(self, path: str) -> list[ImportClue]:
        """A checker may give any file the names of `builtins`, and any test those of `conftest`."""
        key = key_of(path)
        folder, name = os.path.split(key)
        if name in ("builtins", "__builtins__", "conftest") or name.endswith("-stubs"):
            return []
        clues = [ImportClue(name, key)]
        if os.path.basename(folder).isidentifier() and os.path.exists(os.path.join(folder, "__init__.py")):
            clues.insert(0, ImportClue(os.path.basename(folder), folder))
        return clues

    def gives_names_by_import(self, path: str) -> bool:
        return bool(self.import_clues(path))

    def module_word(self, module: str, importer: str) -> str:
        if module.strip("."):
            return module.rpartition(".")[2]
        return os.path.basename(os.path.normpath(os.path.join(importer, *[os.pardir] * len(module))))

    def module_keys(self, path: str) -> set[str]:
        """Its name after its folder's, or alone, since any folder may be on `sys.path`."""
        folder, name = os.path.split(key_of(path))
        return {name, f"{os.path.basename(folder).removesuffix('-stubs')}.{name}"}

    def import_keys(self, source: Parsed, path: str) -> Set[str] | None:
        """A star import brings the submodules that `__all__` lists, and a checker follows `import_module("a")`."""
        if not source.root or source.root.has_error or "import_module" in source.text or "__import__" in source.text:
            return None
        folders = os.path.dirname(path).split(os.sep)
        keys = {f"{folders[-1]}.{export.name}" for export in read_exports(source).listed}
        for imported in read_imports(source):
            dotted = imported.module.lstrip(".")
            dots = len(imported.module) - len(dotted)
            parts = [*(folders[: len(folders) - dots + 1] if dots else ()), *filter(None, dotted.split("."))]
            keys.add(".".join(parts[-2:]))
            if imported.name:
                keys.add(".".join([*parts[-1:], imported.name]))
            elif not imported.aliased:  # the packages around it come too
                keys.update(".".join(parts[:end][-2:]) for end in range(1, len(parts)))
        return keys


class _Module:
    def __init__(self, source: Parsed, path: str, infers_returns: bool) -> None:
        self._source, self._infers_returns = source, infers_returns
        is_package = os.path.basename(path).startswith("__init__.")
        self._package = os.path.basename(key_of(path)) if is_package else ""
        captures = source.captures("surface")
        self._marks = {kind: (nodes, [node.start for node in nodes]) for kind, nodes in captures.items()}
        self._variables: set[str] = set()

    def parts(self, block: Node, conditions: str) -> Iterator[SurfacePart]:
        """`conditions` are the heads of the statements around the block."""
        for node in block.children:
            if node.kind in _COMPOUND:
                yield from self._compound(node, conditions)
            elif node.kind in STATEMENTS:
                yield from self._imports(node, conditions)
            elif _kind(node) not in ("string", "pass_statement", "ellipsis"):
                yield self._statement(node, conditions)

    def _compound(self, node: Node, conditions: str) -> Iterator[SurfacePart]:
        blocks = list(_blocks(node))
        starts, ends = [node.start, *(block.end for block in blocks)], [block.start for block in blocks]
        heads = conditions + "".join(self._source.text[start:end] for start, end in zip(starts, ends, strict=False))
        targets = [each for each in self._marked("target", node) if not any(b.span.holds(each.start) for b in blocks)]
        bound = words_in(heads) if node.kind == "match_statement" else self._bound(targets)
        yield SurfacePart(heads, bound, words_in(heads))
        for number, block in enumerate(blocks):
            yield from self.parts(block, f"{heads}{' ' * number}|")

    def _imports(self, node: Node, conditions: str) -> Iterator[SurfacePart]:
        around = words_in(conditions)
        for imported in imports_at(self._source, [node.all_children[0].span]):
            text = f"{conditions}{imported.module} {imported.name} {imported.binding}"
            names = frozenset([imported.binding or ANY_NAME])
            words = around | words_in(f"{imported.module} {imported.name}")
            yield SurfacePart(text, names, words, steers=imported.module == "__future__")
            if self._package:  # loading a submodule makes it an attribute of its package
                dotted = [self._package if imported.module.startswith(".") else "", *imported.module.split(".")]
                dotted = list(filter(None, dotted))
                if self._package in dotted[:-1]:
                    submodule = dotted[dotted.index(self._package) + 1]
                    yield SurfacePart(f"{conditions}{submodule}", frozenset([submodule]), _NOTHING)

    def _statement(self, node: Node, conditions: str) -> SurfacePart:
        text = conditions + self._shown(node)
        words, definition = words_in(text), node.field("definition") or node
        if definition.kind in _DEFINITIONS:
            name = definition.field("name")
            names = self._bound(self._marked("global", node)) | {name.text if name else ANY_NAME}
            return SurfacePart(text, names | {ANY_NAME} if "__getattr__" in names else names, words)
        if "__all__" in words:
            return SurfacePart(text, words - {"__all__", "extend", "append"}, _NOTHING, steers=True)
        if _kind(node) in ("assignment", "augmented_assignment", "type_alias_statement", "delete_statement"):
            names = self._bound(self._marked("target", node))
            self._variables |= names
            return SurfacePart(text, names | {ANY_NAME} if "__getattr__" in names else names, words)
        # It may narrow a variable, say what a list holds, or end the module.
        self._variables |= self._bound(self._marked("target", node))
        return SurfacePart(text, words & self._variables, words, steers=True)

    def _shown(self, node: Node) -> str:
        """A statement without the docstrings in it, and the parts of functions that bear on nothing outside them."""
        definition = node.field("definition") or node
        body = definition.field("body")
        if definition.kind not in _DEFINITIONS or not body:
            return node.text
        colon = next(child for child in reversed(definition.all_children) if child.kind == ":")
        statements = [child for child in body.children if _kind(child) != "string"]
        if definition.kind == "class_definition":
            lines = list(map(self._shown, statements))
        else:
            lines = self._telling_lines(definition, body, statements)
        return "\n".join([self._source.text[node.start : colon.end], *lines, ";"])

    def _telling_lines(self, function: Node, body: Node, statements: list[Node]) -> list[str]:
        """Of a function's body, all that can bear on its type, on a global, or on an attribute of its class."""
        is_inferred = self._infers_returns and not function.field("return_type")
        is_placeholder = all(_kind(statement) in _PLACEHOLDERS for statement in statements)
        if is_inferred or is_placeholder or self._marked("global", body):
            return [statement.text for statement in statements]
        yields = (node.closest("function_definition", "lambda") for node in self._marked("yield", body))
        lines = ["yield"] if function in yields else []
        words, end = set[str](), 0
        for target in filter(_sets_attribute, self._marked("target", body)):
            assignment = target.parent or target
            if assignment.kind == "assignment" and (annotation := assignment.field("type")):
                lines.append(f"{target.text}: {annotation.text}")
            else:
                words |= words_in(assignment.text)
                end = max(end, target.end)
        words -= {"self", "cls", "None", "True", "False"}
        # What comes later can still say what a list holds, as in `self.rows = rows; rows.append(1)`.
        for statement in statements if words else ():
            if not words.isdisjoint(words_in(statement.text)):
                end = max(end, statement.end)
        return lines + [statement.text for statement in statements if statement.start < end]

    def _marked(self, kind: str, within: Node) -> list[Node]:
        nodes, starts = self._marks.get(kind, ([], []))
        return nodes[bisect_left(starts, within.start) : bisect_left(starts, within.end)]

    def _bound(self, targets: list[Node]) -> frozenset[str]:
        return words_in(" ".join(target.text for target in targets)) - {"global", "del"}


def _kind(statement: Node) -> str:
    """For an expression that stands alone, its own kind."""
    inner = statement.children if statement.kind == "expression_statement" else []
    return inner[0].kind if len(inner) == 1 else statement.kind


def _blocks(node: Node) -> Iterator[Node]:
    for child in node.children:
        if child.kind == "block" and node.kind != "match_statement":
            yield child
        elif child.kind == "block" or child.kind.endswith("_clause"):
            yield from _blocks(child)


def _sets_attribute(target: Node) -> bool:
    """Whether it is, or unpacks into, an attribute of a method's first parameter."""
    if target.kind != "attribute":
        return target.kind not in ("identifier", "subscript") and any(map(_sets_attribute, target.children))
    owner = target.field("object")
    if not owner or owner.kind != "identifier":
        return False
    for outer in target.ancestors():
        parameters = outer.field("parameters") if outer.kind == "function_definition" else None
        if parameters and parameters.children and owner.text in words_in(parameters.children[0].text):
            return True
    return False
