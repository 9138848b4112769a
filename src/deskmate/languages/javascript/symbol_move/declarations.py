"""The declarations that leave an ES module, and whether they can."""

from functools import cached_property

from deskmate.languages.javascript.symbol_move import scopes
from deskmate.languages.javascript.symbol_move.module import EsModule, NameUse, is_default
from deskmate.languages.paragraphs import extents, is_inside, shares_line
from deskmate.languages.symbol_moves import SymbolMove
from deskmate.syntax.nodes import Node
from deskmate.text.positions import Span


class MovedDeclarations:
    """The statements of the moved symbols, and the names that they use."""

    def __init__(self, move: SymbolMove, old: EsModule, new: EsModule, *, has_automatic_jsx: bool) -> None:
        self._move, self.module = move, old
        self.jsx_needs_react = not has_automatic_jsx
        self.keeps_default = "default" not in new.exported
        own = {statement for name in move.names for statement in old.declarations[name]}
        if old.default_name in move.names:
            own.update(filter(is_default, old.statements))
        self.statements: list[Node] = []
        follows = False
        for statement in old.statements:
            follows = statement in own or (follows and self._completes(statement))
            if follows:
                self.statements.append(statement)
        self.spans = extents(old.source, self.statements)
        self.items = [i for i in old.export_items if i.children[0].text in move.names and len(i.children) == 1]

    def _completes(self, statement: Node) -> bool:
        """As `Button.displayName = "Button"` does."""
        target = statement.children[0].field("left") if statement.kind == "expression_statement" else None
        first = next(target.descendants("identifier"), None) if target else None
        return bool(first and first.text in self._move.names)

    @cached_property
    def exports(self) -> dict[str, str]:
        """What each was exported as, and will be."""
        old = self.module
        found = {name: name for name in self._move.names if old.export_name(name) == name}
        if old.default_name in self._move.names:
            found["default"] = "default" if self.keeps_default else old.default_name
        return found

    @cached_property
    def needs(self) -> dict[str, list[NameUse]]:
        old = self.module
        words = (word for word in old.words_in(self.spans) if word in old.bindings or word in old.declarations)
        uses = {word: old.uses_in(word, self.spans) for word in words if word not in self._move.names}
        needs = {word: found for word, found in uses.items() if found}
        if self.has_markup and self.jsx_needs_react and "React" in old.bindings:
            needs.setdefault("React", []).append(NameUse(self.spans[0], False, False, False, False))
        return needs

    @cached_property
    def has_markup(self) -> bool:
        return any(map(has_markup, self.statements))

    def uses_elsewhere(self, name: str) -> list[NameUse]:
        going = [*self.spans, *(item.span for item in self.items)]
        return [use for use in self.module.uses(name) if not is_inside(use.span, going)]

    def companions(self) -> list[str]:
        """The values that the module declares and that the code depends on, however indirectly."""
        old = self.module
        found = [name for name, uses in self.needs.items() if name in old.declarations and not are_types(uses)]
        for name in found:
            spans = [statement.span for statement in old.declarations[name]]
            words = (word for word in old.words_in(spans) if word in old.declarations and word not in found)
            found += [word for word in words if not are_types(old.uses_in(word, spans))]
        return found

    def check(self) -> None:
        old, move = self.module, self._move
        for statement in self.statements:
            where = move.label(old.path, old.source, statement.start)
            if shares_line(old.source, statement):
                raise move.refusal(f"{where} has other statements too; put it on a line of its own")
            if others := [name.text for name in scopes.declared_names(statement) if name.text not in move.names]:
                raise move.refusal(f"the statement at {where} also declares {', '.join(others)}", others)
        uses = [(name, use) for name in move.names for use in self.uses_elsewhere(name)]
        for name, use in (*uses, *((name, use) for name, found in self.needs.items() for use in found)):
            if use.assigns:
                writers = (old.path_to(each.span)[1] for each in old.uses(name) if each.assigns)
                raise move.refusal(
                    f"{move.label(old.path, old.source, use.span.start)} assigns {name}, which only its own module "
                    "can do, so the move would split that shared state",
                    [name, *(each.text for writer in writers for each in scopes.declared_names(writer))],
                )
        self._check_order()

    def _check_order(self) -> None:
        """The code will be run after all of its old module, and no longer in the middle of it."""
        old, move = self.module, self._move
        for name, uses in self.needs.items():
            if name not in old.declarations or not (early := [use for use in uses if use.at_load]):
                continue
            changes = old.changes_at_load(name) if any(old.member_after(use.span) for use in early) else []
            if any(use.calls for use in early) and old.assigns_own_variable(name):  # as a counter does
                changes += (use.span for use in old.uses(name) if use.at_load and use.calls)
            for span in changes:
                if span > early[0].span and not is_inside(span, self.spans):
                    where = move.label(old.path, old.source, span.start)
                    raise move.refusal(f"it has to be defined before {where} changes {name}")

    def preparations(self) -> list[Span]:
        """Where the rest of the module changes an imported object that the code uses, while it is evaluated."""
        imported = (name for name in self.needs if name in self.module.bindings)
        changes = (span for name in imported for span in self.module.changes_at_load(name))
        return [span for span in changes if not is_inside(span, self.spans)]

    def changes_elsewhere(self) -> list[Span]:
        """Where the rest of the module fills a moved object while it is evaluated."""
        changes = (span for name in self._move.names for span in self.module.changes_at_load(name))
        return [span for span in changes if not is_inside(span, self.spans)]


def has_markup(statement: Node) -> bool:
    text = statement.text
    return ("/>" in text or "</" in text) and any(statement.descendants("jsx_element", "jsx_self_closing_element"))


def are_types(uses: list[NameUse]) -> bool:
    return all(use.is_type for use in uses)
