"""What a project declares, as its own language's compiler reads it. deskmate has no say in what is drawn."""

import ast
import re
from importlib.util import decode_source
from typing import NamedTuple

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)


class Declaration(NamedTuple):
    """Lines and columns are 1-based."""

    kind: str  # function, class, method, attribute, parameter, local or constant
    path: str
    line: int
    column: int
    names: tuple[str, ...]  # of what encloses it, and its own
    foreign: bool = False  # a base class or interface from outside the project dictates the name
    parameters: list | None = None  # of a function outside Python, as rows of `signatures.Item`

    @property
    def name(self):
        return self.names[-1]


def source_of(file):
    """In the encoding that it declares."""
    return decode_source(file.read_bytes())


def python_declarations(path, text, inherited):
    """`inherited` has, for each "path:Class", the names that its bases from outside the project have."""
    lines, found = text.split("\n"), {}
    inherited = {name.replace(".<locals>", ""): members for name, members in inherited.items()}

    def add(kind, name, line, column, outer, foreign=False):
        column = re.compile(rf"\b{name}\b").search(lines[line - 1], len(lines[line - 1].encode()[:column].decode()))
        if column and not name.endswith("__") and name not in ("self", "cls", "_"):
            names = (*outer, name)
            found.setdefault(names, Declaration(kind, path, line, column.start() + 1, names, foreign))

    def is_inherited(owner, name):
        return name in inherited.get(f"{path}:{'.'.join(owner)}", ())

    def visit(node, outer, scope, owner):
        if isinstance(node, ast.ClassDef):
            add("class", node.name, node.lineno, node.col_offset, outer)
            outer = owner = (*outer, node.name)
            scope = "class"
        elif isinstance(node, FUNCTIONS):
            foreign = scope == "class" and is_inherited(owner, node.name)
            add("method" if scope == "class" else "function", node.name, node.lineno, node.col_offset, outer, foreign)
            outer, scope = (*outer, node.name), "function"
            for parameter in ast.iter_child_nodes(node.args):
                if isinstance(parameter, ast.arg):
                    dictated = foreign and not node.name.endswith("__")
                    add("parameter", parameter.arg, parameter.lineno, parameter.col_offset, outer, dictated)
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            kind = {"module": "constant", "class": "attribute", "function": "local"}[scope]
            add(kind, node.id, node.lineno, node.col_offset, outer, scope == "class" and is_inherited(owner, node.id))
        elif isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store):
            if owner and isinstance(node.value, ast.Name) and node.value.id == "self":
                column = node.end_col_offset - len(node.attr.encode())
                add("attribute", node.attr, node.end_lineno, column, owner, is_inherited(owner, node.attr))
        elif isinstance(node, ast.comprehension):
            scope = "function"
        for child in ast.iter_child_nodes(node):
            visit(child, outer, scope, owner)

    visit(ast.parse(text), (), "module", ())
    return list(found.values())
