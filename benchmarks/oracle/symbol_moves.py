"""Drawing the move of a top-level symbol, and saying, with no help from deskmate, when a refusal would be right."""

import ast
import os

from benchmarks.oracle.declarations import source_of


def draw(subjects, random, popular):
    """The declaration and its destination: as often a new file beside its own as another of the project's."""
    kinds = ("function", "class", "constant")
    choices = [found for found in subjects.declarations if found.kind in kinds and len(found.names) == 1]
    if popular:
        choices = sorted(choices, key=subjects.of_symbol, reverse=True)[: max(5, len(choices) // 4)]
    found = random.choice(choices)
    others = [path for path in subjects.modules if path != found.path and (subjects.root / path).is_file()]
    new = os.path.join(os.path.dirname(found.path), f"moved_zq{os.path.splitext(found.path)[1]}")
    return found, random.choice([new, random.choice(others or [new])])


def obstacle(root, found, destination):
    """Only the plainest reasons, and only in Python."""
    if not found.path.endswith(".py"):
        return ""
    statements = ast.parse(source_of(root / found.path)).body
    own = [each for each in statements if found.name in _defined([each])]
    rest = [each for each in statements if each not in own]
    if (root / destination).exists():
        theirs = _defined(ast.parse(source_of(root / destination)).body)
        if theirs & ({found.name} | (_read(own) & _defined(rest))):
            return "the destination has another thing of a name that it needs"
    if _read(own) & _defined(rest) and found.name in _read(rest):
        return "it and the rest of its module need each other"
    return ""


def _defined(statements):
    names = set()
    for statement in statements:
        if isinstance(statement, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            names.add(statement.name)
        elif isinstance(statement, ast.Assign | ast.AnnAssign):
            names.update(node.id for node in _names([statement]) if isinstance(node.ctx, ast.Store))
    return names


def _read(statements):
    return {node.id for node in _names(statements) if isinstance(node.ctx, ast.Load)}


def _names(statements):
    return (node for statement in statements for node in ast.walk(statement) if isinstance(node, ast.Name))
