"""From the matches of `outline.scm` to declarations. docs/internals/adding-a-language.md lists the captures."""

from collections import Counter
from dataclasses import dataclass

from deskmate.syntax.declarations import CALLABLES, CONTENT, DATA, TYPES, Declaration
from deskmate.syntax.nodes import Node
from deskmate.syntax.parsing import NODE_DEPTH_LIMIT, Match, SyntaxTree
from deskmate.text.positions import Span

DEPTH_LIMIT = 50  # what is nested deeper is part of the declaration around it
_BLOCK = "block"
_KINDS = {*CALLABLES, *TYPES, *DATA, *CONTENT, "Module", "Namespace", "EnumMember", "Event", _BLOCK}
_NOT_IN_BLOCKS = {*DATA, "Section"}
_MEMBER_KINDS = {"Function": "Method", "Variable": "Field"}


@dataclass(slots=True)
class _Found:
    """A match, on its way to being a declaration."""

    kind: str
    node: Node
    span: Span
    match: Match
    names: list[Node]


def find_declarations(tree: SyntaxTree) -> list[Declaration]:
    """Those at the top, each with its children."""
    found = _best_matches(tree)
    found.sort(key=_order)
    if headings := _headings(found):
        _extend_sections(tree, headings)
        found.sort(key=_order)
    top, nodes = _nest(tree, found)
    _widen(tree, nodes)
    _tell_overloads_apart(tree, found, nodes)
    if any("gathers" in item.match.settings for item in found):
        return _gathered(top)
    return top


def _best_matches(tree: SyntaxTree) -> list[_Found]:
    """Of the patterns that match one name, the first in the query counts."""
    best: dict[object, _Found] = {}
    for match in sorted(tree.matches("outline", depth=NODE_DEPTH_LIMIT), key=lambda match: match.pattern):
        kind = next(capture for capture in match.nodes if capture in _KINDS)
        node = match.nodes[kind]
        names = tree.name_parts(match.nodes["name"]) if "name" in match.nodes else []
        if "name" in match.nodes and (not names or names[-1].start == names[-1].end):
            continue  # the parser made the name up
        key = names[-1] if names else (node, kind == _BLOCK)
        if key not in best:
            best[key] = _Found(kind, node, node.span, match, names)
    return [item for item in best.values() if "skip" not in item.match.settings]


def _order(item: _Found) -> tuple[int, int, bool]:
    """As in the text, and what is around before what is inside."""
    return item.span.start, -item.span.end, item.kind == _BLOCK


def _headings(found: list[_Found]) -> list[_Found]:
    headings, block_end = [], 0
    for item in found:
        if item.kind == _BLOCK:
            block_end = max(block_end, item.span.end)
        elif "level" in item.match.settings and item.span.start >= block_end:
            headings.append(item)
    return headings


def _extend_sections(tree: SyntaxTree, headings: list[_Found]) -> None:
    """A section runs up to the next heading that is not below it."""
    next_starts: dict[int, int] = {}
    for heading in reversed(headings):
        level = int(heading.match.settings["level"] or 1)
        end = min((start for other, start in next_starts.items() if other <= level), default=len(tree.text))
        if closer := heading.match.settings.get("closed_by"):
            last = heading.node
            while (sibling := last.next) and sibling.end <= end and sibling.kind != closer:
                last = sibling
            end = last.end
        next_starts[level] = start = heading.span.start
        heading.span = Span(start, start + len(tree.text[start:end].rstrip()))


def _nest(tree: SyntaxTree, found: list[_Found]) -> tuple[list[Declaration], dict[Declaration, Node]]:
    top: list[Declaration] = []
    nodes: dict[Declaration, Node] = {}
    indexes: dict[Node, int] = {}  # of the items of lists
    around: list[tuple[_Found, Declaration | None]] = []  # what is open, each with the innermost declaration
    for item in found:
        while around and not _holds(around[-1][0], item):
            around.pop()
        holder, parent = around[-1] if around else (None, None)
        if item.kind == _BLOCK:
            around.append((item, parent))
            continue
        if "member" in item.match.settings and parent:  # a constructor's parameter that declares a field
            holder, parent = None, parent.parent
        in_block = holder is not None and (holder.kind == _BLOCK or holder.kind in CALLABLES)
        if (in_block and item.kind in _NOT_IN_BLOCKS) or len(around) >= DEPTH_LIMIT:
            continue
        if item.kind == "Item" and item.node not in indexes and (sequence := item.node.parent):
            indexes.update((node, index) for index, node in enumerate(sequence.children))
        declaration = _declaration(tree, item, parent, indexes.get(item.node, 0))
        (parent.children if parent else top).append(declaration)
        nodes[declaration] = item.node
        around.append((item, declaration))
    return top, nodes


def _holds(outer: _Found, inner: _Found) -> bool:
    if outer.node == inner.node and outer.span == inner.span:
        return inner.kind == _BLOCK
    return inner.span.end <= outer.span.end


def _declaration(tree: SyntaxTree, item: _Found, parent: Declaration | None, index: int) -> Declaration:
    nodes, settings = item.match.nodes, item.match.settings
    scopes = tree.name_parts(nodes["scope"]) if "scope" in nodes else []
    parts = [_name(tree, node, settings)[0] for node in (*scopes, *item.names[:-1])]
    if item.names:
        name, name_span = _name(tree, item.names[-1], settings)
    elif "body" in nodes and "name" not in settings:
        name_span = Span(item.span.start, nodes["body"].start)
        name = " ".join(tree.text[name_span.start : name_span.end].split())
    else:
        name, name_span = settings.get("name") or f"[{index}]", Span(item.span.start, item.span.start)
    in_type = parent is not None and (parent.kind in TYPES or parent.extends)
    in_function = parent is not None and (parent.kind in CALLABLES or parent.is_local)
    return Declaration(
        path=(*(parent.path if parent else ()), *parts, name),
        kind=_MEMBER_KINDS.get(item.kind, item.kind) if in_type else item.kind,
        name_span=name_span,
        span=item.span if "level" in settings else Span(item.span.start, item.node.code_end),
        body_start=nodes["body"].start if "body" in nodes else None,
        is_local=in_function or "local" in settings,
        is_secondary="secondary" in settings,
        extends="extends" in settings,
        parent=parent,
    )


def _name(tree: SyntaxTree, node: Node, settings: dict[str, str | None]) -> tuple[str, Span]:
    """On one line, and without its quotes."""
    start, end = node.span
    text = tree.text[start:end]
    if text.isidentifier():
        return text, Span(start, end)
    if len(text) > 2 and text[0] == text[-1] and text[0] in "'\"" and text[1:-1].strip():
        start, text = start + 1, text[1:-1]
    elif (prefix := settings.get("prefix")) and text.startswith(prefix):
        start, text = start + len(prefix), text[len(prefix) :]
    words = text.split()
    if "level" in settings and len(words) > 1 and not words[-1].strip("#"):
        words.pop()  # as in `## Title ##`
    return " ".join(words), Span(start, start + len(text.rstrip()))


def _widen(tree: SyntaxTree, nodes: dict[Declaration, Node]) -> None:
    """Give each declaration the wrappers, attributes and trailers that are its alone."""
    language = tree.language
    chains = {declaration: _with_wrappers(node, language.wrappers) for declaration, node in nodes.items()}
    users = Counter(node for chain in chains.values() for node in chain)
    for declaration, chain in chains.items():
        if users[chain[-1]] > 1 and declaration.kind not in CONTENT:
            declaration.statement = chain[-1].span
        outermost = next((node for node in reversed(chain) if users[node] == 1), chain[0])
        start, end = declaration.span if outermost is chain[0] else (outermost.start, outermost.code_end)
        before = outermost.previous if language.attributes else None
        while before and (before.kind in language.attributes or before.is_comment):
            start = start if before.is_comment else before.start
            before = before.previous
        after = outermost.next if language.trailers else None
        while after and (after.kind in language.trailers or after.is_comment):
            end = end if after.is_comment else after.end
            after = after.next
        declaration.span = Span(start, end)


def _tell_overloads_apart(tree: SyntaxTree, found: list[_Found], nodes: dict[Declaration, Node]) -> None:
    lists = {item.node: item.match.nodes["overload"] for item in found if "overload" in item.match.nodes}
    namesakes = Counter((each.parent, each.name) for each in nodes) if lists else Counter()
    for declaration, node in nodes.items() if lists else ():
        if node in lists and namesakes[declaration.parent, declaration.name] > 1:
            types = ("".join(_type_tokens(each, tree.language.not_names)) for each in lists[node].children)
            declaration.overload = f"({','.join(types)})"


def _type_tokens(parameter: Node, unwanted: tuple[str, ...]) -> list[str]:
    tokens, pending, name = [], [parameter], parameter.field("name")
    while pending:
        if (node := pending.pop()) != name and node.kind not in unwanted and not node.is_comment:
            children = node.all_children
            tokens += [] if children else [node.text]
            pending += reversed(children)
    return tokens


def _with_wrappers(node: Node, kinds: tuple[str, ...]) -> list[Node]:
    chain = [node]
    while kinds and (parent := chain[-1].parent) and parent.kind in kinds:
        chain.append(parent)
    return chain


def _gathered(top: list[Declaration]) -> list[Declaration]:
    """A table takes in the tables right after it whose names extend its own: `[a.b]` after `[a]`."""
    gathered: list[Declaration] = []
    around: list[Declaration] = []
    for table in top:
        while around and table.path[:-1][: len(around[-1].path)] != around[-1].path:
            around.pop()
        for outer in around:
            outer.span = Span(outer.span.start, table.span.end)
        table.parent = around[-1] if around else None
        (around[-1].children if around else gathered).append(table)
        around.append(table)
    return gathered
