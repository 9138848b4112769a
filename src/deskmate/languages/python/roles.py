"""The role of each mention of a name in Python source."""

from dataclasses import replace

from deskmate.languages.mentions import Mention, Role, Use, is_dotted
from deskmate.languages.python.calls import call_of, mapping_flow, use_of
from deskmate.languages.python.embedded import Excerpt, code_cells, doctest_in, outputs_in
from deskmate.languages.python.imports import bound_path, path_within, read_imports
from deskmate.languages.python.scopes import (
    Path,
    Variables,
    assigner,
    binder,
    class_of_instance,
    ending_with,
    parameter_owner,
    qualified,
    value_name,
)
from deskmate.languages.python.strings import content_of, is_docstring, object_behind, place_member, string_mention
from deskmate.syntax.nodes import Node
from deskmate.syntax.parsed import Parsed
from deskmate.text.positions import Span
from deskmate.text.words import occurrences

_STAND_INS = ("SimpleNamespace", "Mock", "MagicMock", "NonCallableMock")
_PATCHERS = ("multiple", "create_autospec")  # their keywords name members of their first argument
_OTHER_TOKENS = {"format_specifier": Role.PHRASE, "string_start": Role.SIGN, "type_conversion": Role.SIGN}
_STRING_PARTS = ("string_content", "escape_sequence", "escape_interpolation")


def mentions_in(source: Parsed, name: str) -> list[Mention]:
    tree = source.tree
    assert tree
    found: dict[Span, Mention] = {}
    variables: list[tuple[Mention, Path]] = []
    docstrings: set[Span] = set()
    for span in occurrences(source.text, name):
        path = tree.path_to(span)
        while path[-1].kind in _STRING_PARTS:
            path.pop()
        kind = path[-1].kind
        if kind == "comment":
            mention = Mention(span, Role.COMMENT)
        elif len(path) < 2 or (tree.root.has_error and any(node.is_error for node in path)):
            mention = Mention(span, Role.CODE, unparsed=True)
        elif kind == "string" and is_docstring(path):
            mention = Mention(span, Role.COMMENT)
            docstrings.add(content_of(path[-1]))
        elif kind == "string":
            mention = string_mention(source, span, path)
        elif kind == "identifier":
            mention = _code_mention(span, path)
        else:  # one that is not named is a keyword, such as `type` or `match`
            mention = Mention(span, _OTHER_TOKENS.get(kind, Role.CODE if path[-1].is_named else Role.SIGN))
        found[span] = mention
        if mention.role in (Role.VARIABLE, Role.IMPORT, Role.MODULE) and not mention.scope:
            variables.append((mention, path))
    _give_scopes(variables, name)
    for docstring in docstrings:
        found |= _in_outputs(source.text, docstring, name)
        examples = _embedded(doctest_in(source.text, docstring), name, docstring, source)
        found |= {mention.span: mention for mention in examples}
    return list(found.values())


def _in_outputs(text: str, examples: Span, name: str) -> dict[Span, Mention]:
    """Those that read as part of a `repr`."""
    words = (span for output in outputs_in(text, examples) for span in occurrences(text, name, output))
    printed = (span for span in words if name[0].isupper() or text.startswith(("=", "("), span.end))
    return {span: Mention(span, Role.PHRASE, quoted=True, expected=True) for span in printed}


def notebook_mentions(text: str, name: str) -> list[Mention]:
    """An escape such as `\\t` may join a name to a letter, so there may be more of these than whole words."""
    if excerpt := code_cells(text):
        return _in_prose(text, excerpt, name)
    return [Mention(span, Role.CODE) for span in occurrences(text, name)]


def doctest_mentions(text: str, name: str) -> list[Mention]:
    whole = Span(0, len(text))
    printed = _in_outputs(text, whole, name)
    return [printed.get(each.span, each) for each in _in_prose(text, doctest_in(text, whole), name)]


def _in_prose(text: str, excerpt: Excerpt, name: str) -> list[Mention]:
    found = {span: Mention(span, Role.COMMENT) for span in occurrences(text, name)}
    found |= {mention.span: mention for mention in _embedded(excerpt, name, Span(0, len(text)))}
    return sorted(found.values(), key=lambda mention: mention.span)


def _embedded(excerpt: Excerpt, name: str, whole: Span, host: Parsed | None = None) -> list[Mention]:
    """Once the excerpt has bound a name at its top level, its scope is `whole`. Until then it is that of the
    module, which is `host`."""
    code = "".join(excerpt.pieces)
    if name not in code:
        return []
    source = Parsed(code, "python")
    mentions = mentions_in(source, name)
    for mention in mentions if source.root and not source.root.has_error else ():
        if mention.role is Role.CODE:  # it is read before the excerpt binds it
            mention.role = Role.VARIABLE
    bindings = (mention.span.start for mention in mentions if mention.binds and not mention.scope)
    bound = min(bindings, default=len(code))
    return [
        replace(
            mention,
            span=excerpt.origin(mention.span),
            scope=excerpt.origin(mention.scope) if mention.scope else whole if mention.span.start >= bound else None,
            module=mention.module or module_of_receiver(source, mention, host),
            placeholder=_placeholder(source, mention),
            alias=excerpt.origin(mention.alias) if mention.alias else None,
            call=mention.call._replace(span=excerpt.origin(mention.call.span)) if mention.call else None,
            role=Role.SIGN if _is_asked_of_a_literal(source, mention) else mention.role,
            owner=None,
            receiver=None,
            path=(),
            quoted=True,
        )
        for mention in mentions
    ]


def _receiver_of(source: Parsed, mention: Mention) -> Node | None:
    node = source.node_at(mention.span) if mention.role is Role.MEMBER else None
    if node and node.kind == "string_content" and mention.receiver:  # as in `getattr(shop, "total")`
        return ending_with(source.node_at(mention.receiver))
    return node.parent.field("object") if node and node.parent else None


def _is_asked_of_a_literal(source: Parsed, mention: Mention) -> bool:
    """As `join` is in `"".join`, so that it is the language's own."""
    receiver = _receiver_of(source, mention)
    return bool(receiver and receiver.kind in ("string", "list", "dictionary", "set", "tuple"))


def _placeholder(source: Parsed, mention: Mention) -> str:
    dotted, bindings = _named_receiver(source, mention)
    return "" if bindings else dotted


def _named_receiver(source: Parsed, mention: Mention) -> tuple[str, list[Mention]]:
    """If that is a dotted name, with where its first part is bound."""
    receiver = _receiver_of(source, mention)
    dotted = receiver.text if receiver and is_dotted(receiver.text) else ""
    first = dotted.partition(".")[0]
    is_variable = first.isidentifier() and first not in ("self", "cls")  # which a file has hundreds of times
    return dotted, [found for found in mentions_in(source, first) if found.binds] if is_variable else []


def module_of_receiver(source: Parsed, mention: Mention, host: Parsed | None = None) -> str:
    """`pkg.shop`, for `s.total` after `import pkg.shop as s`. An example also sees the imports of its `host`."""
    dotted, bindings = _named_receiver(source, mention)
    first, dot, rest = dotted.partition(".")
    if first and host and not bindings:
        imports = [each for each in read_imports(host) if each.binding == first and not each.deferred]
        modules = {bound_path(each) for each in imports}
        return modules.pop() + dot + rest if len(modules) == 1 else ""
    if not bindings or len({found.module for found in bindings}) > 1 or not bindings[0].module:
        return ""
    module = bindings[0].module
    package, _, taken = (module, "", first) if bindings[0].role is Role.IMPORT else module.rpartition(".")
    return (path_within(package, taken) if package else module) + dot + rest


def _code_mention(span: Span, path: Path) -> Mention:
    node, parent = path[-1], path[-2]
    kind = parent.kind
    if kind == "attribute" and parent.field("attribute") == node:
        return _attribute(span, path)
    if kind == "keyword_argument" and parent.start == span.start:
        return _keyword(span, path)
    if kind == "dotted_name" and path[-3].kind.endswith(("import", "import_statement", "import_from_statement")):
        return _imported(span, path)
    if kind == "aliased_import":
        statement = path[-3].field("module_name")
        taken = parent.children[0].text
        return Mention(span, Role.VARIABLE, module=f"{statement.text}.{taken}" if statement else taken)
    if kind == "keyword_pattern" and parent.start == span.start:
        pattern = parent.closest("class_pattern")
        class_name = pattern.children[0].children[-1] if pattern else None
        return Mention(span, Role.MEMBER, receiver=class_name.span if class_name else None, quoted=True)
    if kind in ("dotted_name", "member_type") and parent.start != span.start:
        return Mention(span, Role.MEMBER)
    return Mention(span, Role.VARIABLE, use=use_of(path))


def _attribute(span: Span, path: Path) -> Mention:
    receiver = path[-2].children[0]
    name = value_name(receiver)
    mention = Mention(span, Role.MEMBER, receiver=name.span if name else None, use=use_of(path[:-1]))
    holder = assigner(path[:-1])
    if holder:
        mention.use, mention.is_stored = Use.NONE, holder.kind != "delete_statement"
    if (owner := class_of_instance(receiver, path)) and (owner_name := owner.field("name")):
        mention.owner = owner_name.span
        if holder and holder.kind not in ("augmented_assignment", "delete_statement"):
            mention.binds = True
            mention.path = (*qualified([*path[: path.index(owner) + 1], owner_name], owner_name.text), path[-1].text)
    return mention


def _keyword(span: Span, path: Path) -> Mention:
    call = call_of(path[-3])
    callee = path[-4].field("function")
    if call and callee and call.name == "dict":
        return Mention(span, Role.STRING_KEY, flow=mapping_flow(path[-4]))
    if call and call.name in _STAND_INS:
        return Mention(span, Role.KEY)
    mapping = callee.field("object") if call and callee and call.name == "update" else None
    patched = path[-3].children[0] if call and call.name in _PATCHERS else mapping and object_behind(mapping)
    if patched:
        mention = Mention(span, Role.MEMBER, is_stored=True, quoted=True)
        place_member(mention, patched, path)
        return mention
    if mapping and mapping.kind == "identifier" and (flow := mapping_flow(mapping)).calls:
        return Mention(span, Role.STRING_KEY, flow=flow)
    return Mention(span, Role.KEYWORD, call=call)


def _imported(span: Span, path: Path) -> Mention:
    dotted, holder = path[-2], path[-3]
    alias = holder.field("alias")
    statement = path[-4] if alias else holder
    module = statement.field("module_name")
    if module and module != dotted:
        return Mention(span, Role.IMPORT, binds=not alias, alias=alias.span if alias else None, module=module.text)
    binds = statement.kind == "import_statement" and not alias and dotted.start == span.start
    is_last = dotted.end == span.end
    return Mention(span, Role.MODULE, binds, module=path[-1].text, alias=alias.span if alias and is_last else None)


def _give_scopes(mentions: list[tuple[Mention, Path]], name: str) -> None:
    bare = [(mention, path) for mention, path in mentions if mention.role is Role.VARIABLE or mention.binds]
    variables = Variables(path for mention, path in bare if not mention.quoted)
    for mention, path in bare:
        scope = variables.scope_of(path)
        holder = None if mention.quoted else binder(path)
        if holder:
            mention.binds, mention.use = True, Use.NONE
            mention.path = qualified(path, name) if scope else (name,)
            mention.is_parameter = bool(parameter_owner(path))
            mention.value = _assigned_name(holder)
        if not scope:
            if mention.role is Role.VARIABLE and variables.is_read_early(path):
                mention.role = Role.CODE
            continue
        mention.scope = scope.span
        owner = scope.field("name") if scope.kind == "class_definition" and not variables.is_generic(scope) else None
        if owner and mention.role is Role.VARIABLE:
            mention.role, mention.owner = Role.MEMBER, owner.span


def _assigned_name(holder: Node) -> str:
    value: Node | None = holder
    while value and value.kind == "assignment":
        value = value.field("right")
    return value.text if value and value != holder and value.kind == "identifier" else ""
