"""What a change of signature does with each use of the function."""

from dataclasses import dataclass, field, replace

from deskmate.analysis.ledger.lookups import Lookups
from deskmate.analysis.ledger.occurrences import Occurrence, Suspicion, Verdict, suspect, unconfirmed
from deskmate.analysis.ledger.sources import mention_at, mentions_in
from deskmate.analysis.places import Place
from deskmate.edits.signatures.arguments import CallRewrite, Misfit, MissingValue, NewArguments
from deskmate.edits.signatures.declarations import Declared
from deskmate.edits.signatures.parameters import Doubt
from deskmate.edits.signatures.relays import relays
from deskmate.edits.signatures.rewrites import ListRewrite
from deskmate.languages.mentions import STRINGS, Role
from deskmate.languages.registry import rules_for
from deskmate.languages.signatures import CallSite, Handling, Usage
from deskmate.syntax.parsed import Parsed

_QUOTED_REACH = 1000
_QUOTED_TRIES = 12
_ALIAS_DEPTH = 4


@dataclass
class UseOutcome:
    """With no `doubt` the rewrite is made. With one, only if the caller picks it."""

    rewrite: ListRewrite | None = None
    doubt: Occurrence | None = None
    call: Place | None = None  # its list of arguments
    dropped: list[Place] = field(default_factory=list)
    defaulted: list[str] = field(default_factory=list)
    missing: str = ""  # the parameter that it needs a value for


class UseJudge:
    """The target is the first of the declarations."""

    def __init__(self, declarations: list[Declared], lookups: Lookups) -> None:
        self._declarations, self._lookups = declarations, lookups
        self._target, self._syntax = declarations[0], declarations[0].syntax
        self._spares_calls = self._target.change.spares_calls
        keeps_type = self._target.change.keeps_type or not self._syntax.types_functions
        self._spares_values = self._spares_calls and keeps_type
        shapes = {(each.change.old, each.change.new): each for each in reversed(declarations)}
        self._shapes = [each for each in declarations if each in shapes.values() and not each.change.absorbed]

    async def judge(self, use: Occurrence) -> UseOutcome:
        place = use.place
        is_code = place.document.language in self._lookups.languages and use.verdict is not Verdict.TEXT
        mention = mention_at(place) if is_code else None
        if not mention or mention.quoted or mention.role in (*STRINGS, Role.COMMENT):
            return await self._in_text(use)
        is_declaration = mention.binds and bool(self._target.head.constructs)
        if mention.role in (Role.IMPORT, Role.MODULE) or (is_declaration and use.verdict is Verdict.CONFIRMED):
            return UseOutcome()
        usage = self._syntax.usage_at(place.document.syntax, place.span)
        if isinstance(usage, CallSite):
            return await self._call(use, usage, can_ask=True)
        if self._spares_values or (usage is Handling.NAMED and not mention.unparsed):
            return UseOutcome()
        reason = "it is used as a value" if usage is Handling.VALUE else "a subclass may inherit the constructor"
        return UseOutcome(doubt=unconfirmed(place, use.reason or reason))

    async def _in_text(self, use: Occurrence) -> UseOutcome:
        """In a doctest, a notebook, a string, a comment or a document."""
        place, document = use.place, use.place.document
        is_text = use.verdict is Verdict.TEXT
        if isinstance(site := self._quoted_usage(place), CallSite):
            outcome = await self._call(suspect(place, "a call in text") if is_text else use, site, can_ask=False)
            written = "".join(item.prefix for item in outcome.rewrite.items) if outcome.rewrite else ""
            if (string := document.syntax.prose_at(place.span.start)) and document.syntax.region_at(
                string.start
            ).kind != "comment":
                closer = document.text[string.end - 1]
                is_long = document.text.endswith(closer * 3, 0, string.end)
                if any(sign in written for sign in ("\\", "\n", closer * 3 if is_long else closer)):
                    return UseOutcome(doubt=_doubted(use, "the new argument cannot stand in this string"))
            return outcome
        rules = rules_for(self._target.document.language)
        mention = mentions_in(document, place.text).get(place.span.start) if document.syntax.language.is_code else None
        is_exported = rules_for(document.language) is rules and any(
            span.holds(place.span.start) for _, span in rules.exports(document.syntax).listed
        )
        is_phrase = bool(mention and mention.role in (Role.PHRASE, Role.COMMENT, Role.IMPORT, Role.MODULE))
        if self._spares_values or is_exported or (is_phrase and use.is_counted and place.after(1) != "("):
            return UseOutcome()
        if is_text:
            is_likely = use.suspicion is Suspicion.STRING or place.after(1) == "("
            return UseOutcome(doubt=suspect(place, use.reason or "a call in text") if is_likely else None)
        if mention and mention.role is Role.VARIABLE and self._target.head.constructs and place.after(1) != "(":
            return UseOutcome()
        return UseOutcome(
            doubt=unconfirmed(place, use.reason or "it is named in a string, so it may be called or replaced")
        )

    def _quoted_usage(self, place: Place) -> Usage | None:
        """The text from the name to a closing bracket is parsed by itself, at the same offsets."""
        text, (start, end) = place.document.text, place.span
        if place.after(1) != "(" or place.before().rstrip().endswith(("def", "func", "function", "class")):
            return None
        while start and (text[start - 1].isalnum() or text[start - 1] in "._"):
            start -= 1
        start += text[start] == "."
        for _ in range(_QUOTED_TRIES):
            if not (end := text.find(")", end, start + _QUOTED_REACH) + 1) or "..." in text[start:end]:
                break
            if not Parsed(text[start:end], self._target.document.language).errors:
                source = Parsed("".ljust(start, "\n") + text[start:end], self._target.document.language)
                return self._syntax.usage_at(source, place.span)
        return None

    async def _call(self, use: Occurrence, site: CallSite, *, can_ask: bool) -> UseOutcome:
        place = use.place
        outcome = UseOutcome(call=Place(place.document, site.listed.span))
        skipped = site.skipped + await self._gives_receiver(place, site, can_ask)
        around = next((each for each in self._declarations if each.holds(place)), None)
        if around and not around.rewrite() and relays(place.document.syntax, around.head, site, self._syntax):
            return outcome
        rewrite = CallRewrite(site.arguments, skipped, self._syntax)
        forwarded = self._forwarded(around) if around and (site.is_super or skipped > site.skipped) else {}
        try:
            result = await self._arguments(place, rewrite, forwarded, can_ask)
        except Doubt as doubt:
            is_other = isinstance(doubt, Misfit) and use.verdict is not Verdict.CONFIRMED
            if isinstance(doubt, MissingValue) and use.verdict is Verdict.CONFIRMED:
                outcome.missing = doubt.name
            outcome.doubt = None if is_other or self._spares_calls else _doubted(use, str(doubt))
            return outcome
        if use.verdict is Verdict.CONFIRMED:
            outcome.defaulted = result.defaulted
        if not rewrite.is_same(result.items):
            outcome.rewrite = ListRewrite(place.document, site.listed, result.items)
            outcome.dropped = [Place(place.document, span) for span in result.dropped]
            outcome.doubt = use if use.is_open else None
        return outcome

    async def _arguments(
        self, place: Place, rewrite: CallRewrite, forwarded: dict[str, str], can_ask: bool
    ) -> NewArguments:
        """For the declaration that the call names, if they would differ."""
        results: dict[Declared, NewArguments | Doubt] = {}
        for each in self._shapes:
            try:
                results[each] = rewrite.to(each.change, forwarded)
            except Doubt as doubt:
                results[each] = doubt
        fitting = [each for each, result in results.items() if not isinstance(result, Misfit)] or self._shapes
        chosen = fitting[0]
        if any(results[each] != results[chosen] for each in fitting) and can_ask:
            homes = await self._lookups.related("definition", place)
            named = [(each.change.old, each.change.new) for each in self._declarations if each.place in homes]
            chosen = next((each for each in fitting if (each.change.old, each.change.new) in named), chosen)
        if isinstance(result := results[chosen], Doubt):
            raise result
        self._check_keywords(result, chosen)
        return result

    def _check_keywords(self, result: NewArguments, chosen: Declared) -> None:
        """An argument that gets a keyword has to reach every override by it."""
        keywords = {item.prefix.partition("=")[0] for item in result.items if item.origin is not None}
        for each in self._declarations if not chosen.change.renamed else ():
            if name := next((name for name in each.change.renamed if name in keywords), None):
                raise Doubt(f"it would need the keyword {name}, which {each.place.label} spells otherwise")

    def _forwarded(self, override: Declared) -> dict[str, str]:
        """An override hands its base the new parameters that it gets."""
        added = (each.name for each in self._target.change.added if not each.is_rest)
        own = {each.name for each in override.change.added}
        absorbed = override.change.absorbed
        return {name: name if name in own else "" for name in added if name in own or name in absorbed}

    async def _gives_receiver(self, place: Place, site: CallSite, can_ask: bool) -> bool:
        """Whether the first argument is the instance, as in `Till.total(till)`."""
        head = self._target.head
        if head.constructs:
            return site.receiver == place.span
        if not head.is_method or not site.receiver:
            return head.is_method and site.is_unbound
        receiver = Place(place.document, site.receiver)
        if not can_ask:
            around = (each.document.syntax.enclosing(each.head.name.start) for each in self._declarations)
            return any(each and each.path[-2:-1] == (receiver.text,) for each in around)
        for _ in range(_ALIAS_DEPTH):
            homes = await self._lookups.related("definition", receiver)
            if any(self._syntax.may_be_type(home.document.syntax, home.span) for home in homes):
                return True
            values = (rules_for(h.document.language).results(h.document.syntax, h.span) for h in homes[:1])
            if not (span := next((span for spans in values for span in spans), None)):
                break
            if (receiver := Place(homes[0].document, span)).after(1) == "(" or self._syntax.head_at(
                homes[0].document.syntax, homes[0].span
            ):
                break
        return False


def _doubted(use: Occurrence, reason: str) -> Occurrence:
    return replace(use, reason=reason) if use.verdict is Verdict.TEXT else unconfirmed(use.place, reason)
