"""Verdicts on the hits in docstrings' examples that nothing else has settled."""

from deskmate.analysis.ledger.book import Book
from deskmate.analysis.ledger.lookups import Lookups
from deskmate.analysis.ledger.occurrences import Verdict, confirmed, suspect
from deskmate.analysis.ledger.sources import mention_at, mentions_in
from deskmate.analysis.ledger.subjects import Subject
from deskmate.analysis.places import Place
from deskmate.languages.expressions import ExpressionKind
from deskmate.languages.mentions import STRINGS, Kind, Role


async def settle_examples(subject: Subject, lookups: Lookups, book: Book) -> None:
    """If the project runs none, they are pointed out as those in documents are, and not asked about."""
    doubted = (place for place in book if book.has(place, Verdict.UNCONFIRMED) and place.text == subject.name)
    sources = (place for place in doubted if place.document.language in lookups.languages)
    quoted = (place for place in sources if (mention := mention_at(place)).quoted or mention.role in STRINGS)
    examples = [each for each in quoted if each.document.syntax.region_at(each.span.start).kind == "docstring"]
    if not examples or not lookups.served or not (runners := subject.rules.example_runners):
        return
    are_run = any([await lookups.is_written(word) for word in runners])
    for place in examples:
        if _shows_its_own_use(subject, place):
            book[place] = confirmed(place)
        elif not are_run:
            book[place] = suspect(place, "in an example")


def _shows_its_own_use(subject: Subject, place: Place) -> bool:
    """As `>>> till.total()` does in the docstring of `total`, where nothing says what `till` is."""
    document, mention = place.document, mention_at(place)
    around = document.syntax.enclosing(place.span.start)
    documented = Place(document, around.name_span) if around else None
    if mention.call:
        callee = Place(document, mention.call.span)
        is_its_call = documented and documented in subject.family.owners and callee.text == documented.text
        return bool(is_its_call) and mention.call.is_member and _is_asked_of_a_placeholder(subject, callee)
    if documented not in subject.family.members:
        return False
    if subject.kind is Kind.GLOBAL:
        return mention.role is Role.CODE and not place.before().endswith(".")
    return mention.role is Role.MEMBER and _is_asked_of_a_placeholder(subject, place)


def _is_asked_of_a_placeholder(subject: Subject, member: Place) -> bool:
    receiver = subject.rules.values.receiver(member.document.syntax, member.span)
    if receiver.kind is not ExpressionKind.NAME or not receiver.name.islower():
        return False
    mentions = mentions_in(member.document, receiver.name).values()
    return not any(each.binds and not each.scope and not each.owner for each in mentions)
