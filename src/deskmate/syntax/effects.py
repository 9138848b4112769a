"""Whether evaluating some code may do more than give a value. A language's `effects.scm` says so."""

from deskmate.syntax.parsed import Parsed
from deskmate.text.positions import Span


def first_effect(source: Parsed, span: Span) -> Span | None:
    """A call, an assignment or the like. One inside a function that the span only declares does not count."""
    found = source.captures("effects", span)

    def inside(capture: str) -> list[Span]:
        return [node.span for node in found.get(capture, ()) if span.start <= node.start and node.end <= span.end]

    inert, deferred = set(inside("inert")), inside("deferred")
    acting = (each for each in inside("effect") if each not in inert)
    return next((each for each in acting if not any(later.holds(each.start) for later in deferred)), None)
