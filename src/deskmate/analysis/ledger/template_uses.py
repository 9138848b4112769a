"""A member that a template asks of its parameter is another member with each type that the template is given."""

from collections.abc import Collection, Mapping

from deskmate.analysis.ledger.book import Book
from deskmate.analysis.ledger.occurrences import Verdict, unconfirmed
from deskmate.analysis.ledger.sources import mention_at
from deskmate.analysis.ledger.subjects import Subject
from deskmate.analysis.places import Place
from deskmate.languages.mentions import Kind


def doubt_template_uses(
    subject: Subject, book: Book, asked: Collection[Place], follows: Mapping[Place, list[Place]]
) -> None:
    """A server ties such a use to one member or overload. `asked` are the hits that it did not list among ours."""
    rules = subject.rules
    if not rules.has_templates or not (subject.kind is Kind.MEMBER or subject.definition.is_callable):
        return
    others = (place for place in asked if place not in book)
    rivals = [each for each in others if rules.definition(each.document.syntax, mention_at(each)).kind is subject.kind]
    ours = [place for place in book if book.has(place, Verdict.CONFIRMED)] if rivals else []
    theirs = [place for place in asked if place not in book and not set(follows.get(place, ())).isdisjoint(rivals)]
    uses = [place for place in (*ours, *theirs) if rules.depends_on_a_template(place.document.syntax, place.span)]
    for place in (*rivals, *(use for use in uses if use in theirs)) if uses else ():
        book[place] = unconfirmed(place, f"the template at {uses[0].label} may mean either one")
