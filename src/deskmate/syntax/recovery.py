"""The declarations of a text that has a half-typed line, after which the parser may lose its way."""

from itertools import islice

from deskmate.syntax.declarations import Declaration, walk
from deskmate.syntax.nodes import Node
from deskmate.syntax.outlining import find_declarations
from deskmate.syntax.parsing import SyntaxTree
from deskmate.text.positions import Text

_ATTEMPTS = 8
_BUDGET = 1_000_000  # characters to parse in all


def recovered_declarations(tree: SyntaxTree) -> list[Declaration]:
    """If the text parses without one of its lines, and declares no less that way, it is read without it."""
    declarations = find_declarations(tree)
    if not tree.root.has_error or tree.language.misparses_silently or tree.language.any_text_is_valid:
        return declarations
    text = Text(tree.text)
    for line in islice(_suspects(tree.root, text), min(_ATTEMPTS, _BUDGET // (len(tree.text) + 1))):
        start, length = text.start_of(line), len(text.line(line))
        without = SyntaxTree(tree.text[:start] + " " * length + tree.text[start + length :], tree.language)
        if not without.root.has_error:
            found = find_declarations(without)
            return found if len(list(walk(found))) >= len(list(walk(declarations))) else declarations
    return declarations


def _suspects(root: Node, text: Text) -> list[int]:
    """The lines around the first faulty node of each level, innermost first, and those of the signs left open."""
    lines: list[int] = []
    node = root
    while True:
        children = node.all_children
        faulty = next((child for child in children if child.has_error), None)
        if node.is_error:
            loose = [child for child in children if not child.is_named and (not faulty or child.start <= faulty.start)]
            lines += (text.line_of(child.start) for child in loose[-_ATTEMPTS:])
        if not faulty:
            break
        if faulty.previous:
            lines.append(text.line_of(max(faulty.previous.start, faulty.previous.end - 1)))
        lines.append(text.line_of(faulty.start))
        node = faulty
    return list(dict.fromkeys(reversed(lines)))
