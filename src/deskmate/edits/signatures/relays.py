"""A function that hands its arguments on as they came needs no change, whatever they are."""

from deskmate.languages.signatures import CallSite, FunctionHead, Passing, SignatureSyntax, Usage
from deskmate.syntax.parsed import Parsed


def relays(source: Parsed, head: FunctionHead, call: Usage, syntax: SignatureSyntax) -> bool:
    """Whether a call in the function gives all its parameters in order, and nothing else looks at its rests."""
    kinds = {each.passing for each in head.parameters}
    if not isinstance(call, CallSite) or Passing.REST not in kinds:
        return False
    if Passing.KEYWORD_REST not in kinds and not syntax.is_lenient:
        return False
    given = [source.text[slice(*each.value)].lstrip("*.") for each in call.arguments]
    if head.receiver and given[:1] == [head.receiver.name]:
        given.pop(0)
    if given != [each.name for each in head.parameters]:
        return False
    uses = (span for each in head.parameters if each.is_rest for span in syntax.variable_uses(source, head, each.name))
    return all(call.listed.span.holds(span.start) for span in uses)
