"""The declarations that get the new parameters, and whether their bodies can do with those."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from deskmate.analysis.ledger.lookups import Lookups
from deskmate.analysis.ledger.occurrences import Occurrence, suspect, unconfirmed
from deskmate.analysis.places import Place
from deskmate.base.errors import Refused
from deskmate.documents.document import Document
from deskmate.edits.choices import excerpt
from deskmate.edits.signatures.parameters import Reshaping, WrittenList, named
from deskmate.edits.signatures.rewrites import ListRewrite
from deskmate.languages.item_lists import NewItem
from deskmate.languages.signatures import FunctionHead, Param, SignatureSyntax
from deskmate.syntax.comments import attached_comment_line
from deskmate.text.positions import Span
from deskmate.text.words import occurrences


@dataclass(frozen=True, eq=False)
class ChangedFunction:
    """One declaration of the function, and what becomes of its parameters."""

    document: Document
    head: FunctionHead
    change: Reshaping
    syntax: SignatureSyntax

    @property
    def place(self) -> Place:
        return Place(self.document, self.head.name)

    def holds(self, place: Place) -> bool:
        return place.document.path == self.document.path and self.head.span.holds(place.span.start)

    def uses_of(self, variable: str) -> list[Place]:
        spans = self.syntax.variable_uses(self.document.syntax, self.head, variable)
        return [Place(self.document, span) for span in spans]

    def rewrite(self) -> ListRewrite | None:
        """None if it stays as it is."""
        receiver = [self.head.receiver] if self.head.receiver else []
        old, new = [*receiver, *self.change.old], [*receiver, *self.change.new]
        if receiver and self.change.new:  # it can be given by name only if all after it can
            new[0] = replace(new[0], passing=min(new[0].passing, new[1].passing))
        items = self.syntax.items(new, old)
        return None if items == self.syntax.items(old, old) else ListRewrite(self.document, self.head.listed, items)

    def rewrite_as(self, written: WrittenList) -> ListRewrite:
        """In the caller's own words."""
        receiver, old = self.head.receiver, self.change.old
        lacks_receiver = receiver and not named(written.parameters, receiver.name)
        if written.is_laid_out and not lacks_receiver:
            return ListRewrite(self.document, self.head.listed, [], written.text)
        origins = {self.document.slice(item.span): at for at, item in enumerate(self.head.listed.items)}
        numbers: dict[int | None, int | None] = {at: origins.get(text) for at, text in enumerate(written.items)}
        for each in reversed(self.change.new):
            was = named(old, each.name)
            numbers[each.origin] = was.origin if was else None
        items = [NewItem(receiver.origin, receiver.text)] if receiver and lacks_receiver else []
        finals = {each.origin for each in written.parameters if each.is_rest and self.syntax.is_lenient}
        for at, text in enumerate(written.items):
            is_taken = any(item.origin == numbers[at] for item in items)
            items.append(NewItem(None if is_taken else numbers[at], text, is_final=at in finals))
        return ListRewrite(self.document, self.head.listed, items)

    def check_removed(self, dropped: Sequence[Place]) -> None:
        """`dropped` are the arguments that go, so a use in one of those goes too."""
        kept = {name for each in self.change.new for name in each.variables}
        gone = [each.span for each in dropped if self.holds(each)]
        for parameter in self.change.removed:
            if parameter.is_field:
                raise Refused(f"nothing was changed: {parameter.name} also declares a member, at {self.place.label}")
            for use in (use for name in parameter.variables if name not in kept for use in self.uses_of(name)):
                if not any(span.holds(use.span.start) for span in gone) and not self._is_in_list(use.span):
                    advice = ". Parameters match by name; to rename one, use `rename`" if self.change.added else ""
                    raise Refused(f"nothing was changed: {use.text} is used at {use.label} {excerpt(use)}{advice}")

    async def check_added(self, lookups: Lookups) -> None:
        """A name that the body uses must not come to mean the new parameter, unless it meant nothing or the same."""
        for parameter in self.change.added:
            same = (self.change.values.get(parameter.name), parameter.default)
            for use in (use for name in parameter.variables for use in self.uses_of(name)[:1] if name not in same):
                if not lookups.served or await lookups.locate_definition(use):
                    raise Refused(
                        f"nothing was changed: the new parameter would hide the {use.text} that is used at "
                        f"{use.label} {excerpt(use)}"
                    )

    async def doubts(self, lookups: Lookups, relayed: Sequence[Place]) -> list[Occurrence]:
        """What may depend on the old parameters without being a call. `relayed` are the calls of the function."""
        found = [unconfirmed(self.place, reason) for reason in self._indirect_reads(relayed)]
        for wrapper in (Place(self.document, span) for span in self.head.wrappers):
            homes = await lookups.related("definition", wrapper)
            is_called = wrapper.after(1) == "("  # and so it makes the decorator
            if not any(self.syntax.passes_calls_on(at.document.syntax, at.span, is_called=is_called) for at in homes):
                found.append(unconfirmed(wrapper, "this decorator may call it in its own way"))
        return found

    def stale_comments(self) -> Iterator[Occurrence]:
        """Where its own documentation describes a parameter that goes."""
        source, document = self.document.syntax, self.document
        first = document.start_of(attached_comment_line(source, document, self.place.line))
        for name in (name for each in self.change.removed for name in each.variables):
            for span in occurrences(document.text, name, Span(first, self.head.span.end)):
                place = Place(document, span)
                lead = place.before().strip(" \t*-#/`")
                is_entry = (not lead and place.after(2).startswith((":", " :", " (", "`"))) or "param" in lead.lower()
                if is_entry and source.region_at(span.start).kind in ("comment", "docstring"):
                    yield suspect(place, "it describes a parameter that goes")

    def _indirect_reads(self, relayed: Sequence[Place]) -> Iterator[str]:
        if self.syntax.reads_all_arguments(self.document.syntax, self.head):
            yield "it reads its arguments without their names"
        calls = [each.span for each in relayed if self.holds(each)]
        rests: list[Param] = [each for each in self.change.old if each.is_rest and self.change.absorbed]
        for use in (use for rest in rests for use in self.uses_of(rest.name)):
            if not any(span.holds(use.span.start) for span in calls):
                yield f"it takes them in {use.text}, and does more than pass that on"
                return

    def _is_in_list(self, span: Span) -> bool:
        """Whether a use is in the default of another parameter that goes, or changes."""
        items = self.head.listed.items
        holders = (each for each in self.change.old if items[each.origin or 0].span.holds(span.start))
        return any(not (new := named(self.change.new, each.name)) or new.text != each.text for each in holders)
