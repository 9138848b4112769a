"""What a change of signature does with each use of the function."""

import contextlib
from collections.abc import Set
from dataclasses import dataclass, field, replace

from deskmate.analysis.ledger.lookups import Lookups
from deskmate.analysis.ledger.occurrences import Occurrence, Suspicion, Verdict, hint, suspect, unconfirmed
from deskmate.analysis.ledger.sources import mention_at, mentions_in
from deskmate.analysis.places import Place
from deskmate.edits.signatures.arguments import CallRewrite, KeywordTaken, Misfit, MissingValue, NewArguments
from deskmate.edits.signatures.declarations import ChangedFunction
from deskmate.edits.signatures.getters import GetterFinder
from deskmate.edits.signatures.parameters import Doubt, Reshaping, named
from deskmate.edits.signatures.quoted import quoted_call, replace_quotes
from deskmate.edits.signatures.receivers import is_a_type
from deskmate.edits.signatures.relays import relays
from deskmate.edits.signatures.rewrites import ListRewrite
from deskmate.edits.signatures.spreads import SPREADS
from deskmate.languages.documents import document_mention
from deskmate.languages.item_lists import NewItem
from deskmate.languages.mentions import STRINGS, Mention, Role, Use
from deskmate.languages.registry import rules_for
from deskmate.languages.signatures import CallSite, Handling
from deskmate.text.words import WORD, word_at

_A_VALUE = "it is used as a value"
_MOCKED = "a mock stands in for it, and a test may expect the old arguments"


@dataclass
class UseOutcome:
    """With no `doubt` the rewrite is made. With one, only if the caller picks it."""

    rewrite: ListRewrite | None = None
    doubt: Occurrence | None = None
    call: Place | None = None  # its list of arguments
    dropped: list[Place] = field(default_factory=list)
    defaulted: list[str] = field(default_factory=list)
    valued: list[str] = field(default_factory=list)  # the parameters for which it gets what `values` has
    is_quoted: bool = False
    hints: list[Occurrence] = field(default_factory=list)  # what may go wrong though it is rewritten
    missing: str = ""  # the parameter that it needs a value for


class UseJudge:
    """The target is the first of the declarations. `bound` are the uses of variables that hold a bound method."""

    def __init__(
        self, declarations: list[ChangedFunction], lookups: Lookups, bound: Set[Place], *, is_called: bool
    ) -> None:
        self._bound = bound
        self._declarations, self._lookups, self._is_called = declarations, lookups, is_called
        self._target, self._syntax = declarations[0], declarations[0].syntax
        self._getters = GetterFinder(lookups, self._syntax)
        around = self._target.document.syntax.enclosing(self._target.head.name.start)
        self._is_member = not around or len(around.path) > 1
        self._spares_calls = self._target.change.spares_calls
        keeps_type = self._target.change.keeps_type or not self._syntax.types_functions
        self._spares_values = self._spares_calls and keeps_type
        is_stub = rules_for(self._target.document.language).is_stub
        self._implementations = [
            each for each in declarations if each.head.has_body and not is_stub(each.document.path)
        ]
        shapes = {(each.change.old, each.change.new): each for each in reversed(declarations)}
        self._shapes = [each for each in declarations if each in shapes.values() and not each.change.absorbed]

    async def judge(self, use: Occurrence) -> UseOutcome:
        place = use.place
        if not use.is_counted:
            return UseOutcome(doubt=None if self._spares_values else use)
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
        if usage is Handling.MOCKED:
            return UseOutcome(doubt=suspect(place, _MOCKED))
        if (number := self._syntax.implied_arguments(place.document.syntax, place.span)) and all(
            _spares_call_with(each.change, number) for each in self._declarations
        ):
            return UseOutcome()
        if use.is_open and mention.role is Role.MEMBER and not self._is_member:
            return UseOutcome(doubt=hint(place, use.reason))  # only if the object is a module, and then not called here
        if site := self._syntax.handed_call(place.document.syntax, place.span):
            outcome = await self._call(use, site, can_ask=True)
            if outcome.rewrite or (not outcome.doubt and use.verdict is Verdict.CONFIRMED):
                return outcome
        reason = _A_VALUE if usage is Handling.VALUE else "a subclass may inherit the constructor"
        return UseOutcome(doubt=unconfirmed(place, use.reason or reason))

    async def _in_text(self, use: Occurrence) -> UseOutcome:
        """In a doctest, a notebook, a string, a comment or a document."""
        place, mention = use.place, self._mention_in_text(use)
        role = mention.role
        is_name = place.text == self._target.place.text or bool(self._target.head.constructs)
        is_prose = is_name and role in (Role.PHRASE, Role.COMMENT)
        if is_prose or (use.verdict is Verdict.TEXT and place.after(1) == "("):
            use = suspect(place, "a call in text")
        if is_prose and place.after(4) == " as " and "import" in WORD.findall(place.before()):
            return UseOutcome(doubt=None if self._spares_calls else suspect(place, "an example gives it another name"))
        if site := quoted_call(place, self._syntax, self._target.document.language):
            return await self._call(use, site, can_ask=False)
        is_type_name = (
            bool(self._target.head.constructs) and role is Role.VARIABLE and not _is_handed_on(place, mention)
        )
        is_import = role in (Role.IMPORT, Role.MODULE) and not mention.alias
        is_only_named = is_prose or is_type_name or is_import or _is_exported(place)
        ends_a_string = place.after(1) in ("'", '"') and place.document.language == self._target.document.language
        usage = self._syntax.usage_at(place.document.syntax, place.span) if ends_a_string else None
        is_only_named |= usage is Handling.NAMED  # `hasattr`
        if self._spares_values or (is_only_named and place.after(1) != "("):
            return UseOutcome()
        if usage is Handling.MOCKED and use.verdict is not Verdict.TEXT:
            return UseOutcome(doubt=suspect(place, _MOCKED))
        is_bare_string = is_name and role in (Role.STRING, Role.STRING_KEY) and use.verdict is Verdict.UNCONFIRMED
        if is_bare_string and self._is_called:  # if no code calls it, the string is the likeliest way to it
            use = suspect(place, use.reason)
        if use.verdict is Verdict.TEXT:
            return UseOutcome(doubt=use if use.suspicion is Suspicion.STRING else None)
        return UseOutcome(doubt=unconfirmed(place, use.reason or "it is named in a string, to be called or replaced"))

    def _mention_in_text(self, use: Occurrence) -> Mention:
        place, home, rules = use.place, self._target.document, rules_for(self._target.document.language)
        document, is_run = place.document, use.verdict is not Verdict.TEXT
        is_guest = document.language in home.syntax.language.guests
        is_guest |= rules.is_guest(document.name, document.text, runs_documents=is_run)
        if not is_guest and not document.syntax.language.is_code:
            return document_mention(document.name, document.text, place.span)
        mentions = mentions_in(document, place.text, rules if is_guest else None)
        return mentions.get(place.span.start) or Mention(place.span, Role.CODE)

    async def _call(self, use: Occurrence, site: CallSite, *, can_ask: bool) -> UseOutcome:
        place = use.place
        call = Place(place.document, site.listed.span)
        outcome = UseOutcome(call=call, is_quoted=not can_ask)
        skipped = site.skipped + await self._gives_receiver(place, site, can_ask)
        around = next((each for each in self._declarations if can_ask and each.holds(place)), None)
        if around and not around.rewrite() and relays(place.document.syntax, around.head, site, self._syntax):
            return outcome
        spreads_old = not around.change.absorbed if around else not self._is_in_a_namesake(place)
        rewrite = CallRewrite(site, skipped, self._syntax, spreads_old=spreads_old)
        forwarded = self._forwarded(around) if around and (site.is_super or skipped > site.skipped) else {}
        try:
            result = await self._arguments(place, rewrite, forwarded, can_ask)
            if result.drops_or_reorders and any(each.members or each.implied for each in site.arguments):
                known = [await self._getters.with_effect(place.document, a, can_ask=can_ask) for a in site.arguments]
                again = CallRewrite(
                    replace(site, arguments=tuple(known)), skipped, self._syntax, spreads_old=spreads_old
                )
                result = await self._arguments(place, again, forwarded, can_ask)
            items = [replace_quotes(item, site.quotes) for item in result.items]
        except Doubt as doubt:
            if isinstance(doubt, MissingValue) and use.verdict is Verdict.CONFIRMED:
                outcome.missing = doubt.name
            is_spared = self._spares_calls and not isinstance(doubt, KeywordTaken)
            outcome.doubt = None if is_spared else self._doubted(use, site, doubt)
            return outcome
        if use.verdict is Verdict.CONFIRMED:
            outcome.defaulted = result.defaulted
            given = (Place(place.document, each) for each in result.undefaulted)
            reason = f"this may be {self._syntax.placeholder}, which no longer gets the old default"
            outcome.hints = [hint(each, reason) for each in given if await self._may_be_placeholder(each, can_ask)]
        if not rewrite.is_same(items):
            adapter = self._adapter(call, len(site.arguments), items) if site.is_implied else ""
            outcome.rewrite = ListRewrite(place.document, site.listed, items, adapter)
            outcome.dropped = [Place(place.document, span) for span in result.dropped]
            outcome.valued = result.valued
            if use.verdict is Verdict.CONFIRMED and (site.is_partial or site.is_implied):
                use = unconfirmed(place, _A_VALUE)
            elif use.verdict is Verdict.CONFIRMED and result.spread_fills:
                use = unconfirmed(place, SPREADS)
            elif not use.is_open and can_ask and await self._has_other_import(place):
                use = unconfirmed(place, "another import may give the name to something else")
            outcome.doubt = use if use.is_open else None
        return outcome

    async def _may_be_placeholder(self, argument: Place, can_ask: bool) -> bool:
        """By its declaration, or by the type of the name that it ends with."""
        document, placeholder = argument.document, self._syntax.placeholder
        if self._syntax.may_be_placeholder(document.syntax, argument.span):
            return True
        name = word_at(document.text, argument.span.end) if placeholder and can_ask else None
        return bool(name and placeholder in WORD.findall(await self._lookups.type_text(Place(document, name))))

    def _is_in_a_namesake(self, place: Place) -> bool:
        """A function of the same name may stand in for ours, and so come to be given the new arguments."""
        around = place.document.syntax.enclosing(place.span.start)
        return bool(around and not self._target.head.constructs and self._target.place.text in around.path)

    def _adapter(self, function: Place, number: int, items: list[NewItem]) -> str:
        """What a builtin is handed instead, so that it can go on giving so many arguments."""
        taken = set(WORD.findall(" ".join([function.text, *(each.prefix for each in items)])))
        variables = [f"item{at + 1}" for at in range(number)] if number > 1 else ["item"]
        while not taken.isdisjoint(variables):
            variables = [f"{each}_" for each in variables]
        listed = (each.prefix + ("" if each.origin is None else variables[each.origin]) for each in items)
        return self._syntax.adapter(variables, f"{function.text}({', '.join(listed)})")

    async def _has_other_import(self, callee: Place) -> bool:
        """As after `try: from fast import total`, with ours as the fallback."""
        use, document = mention_at(callee), callee.document
        mentions = mentions_in(document, callee.text).values() if use.role is Role.VARIABLE else ()
        bindings = {each.span for each in mentions if each.binds and each.scope == use.scope}
        if len(bindings) < 2 or not self._lookups.served:
            return False
        imports = (each for each in rules_for(document.language).imports(document.syntax) if not each.type_only)
        names = [
            Place(document, each.name_span) for each in imports if each.binding_span in bindings and each.name_span
        ]
        homes = [set(await self._lookups.related("definition", name)) for name in names]
        ours = {each.place for each in self._declarations}
        return any(each != homes[0] for each in homes) and any(ours.isdisjoint(each) for each in homes)

    def _doubted(self, use: Occurrence, site: CallSite, doubt: Doubt) -> Occurrence | None:
        """A call that the old parameters could not take is of another function, unless the ledger says otherwise."""
        if use.verdict is Verdict.TEXT:
            return None if isinstance(doubt, Misfit) else use
        has_other_shapes = any(each.change.absorbed for each in self._declarations)
        if use.verdict is Verdict.CONFIRMED or has_other_shapes or not isinstance(doubt, Misfit):
            return unconfirmed(use.place, str(doubt))
        if self._target.head.is_method and site.receiver and site.arguments:
            with contextlib.suppress(Doubt):
                CallRewrite(site, 1, self._syntax).check_fit(self._target.change.old)
                return hint(use.place, "it fits if it is called through the class")
        return None

    async def _arguments(
        self, place: Place, rewrite: CallRewrite, forwarded: dict[str, str], can_ask: bool
    ) -> NewArguments:
        """For the declaration that the call names, if they would differ."""
        results: dict[ChangedFunction, NewArguments | Doubt] = {}
        for each in self._shapes:
            try:
                results[each] = rewrite.to(each.change, forwarded)
            except Doubt as doubt:
                results[each] = doubt
        fitting = [each for each, result in results.items() if not isinstance(result, Misfit)] or self._shapes
        chosen = fitting[0]
        if any(results[each] != results[chosen] for each in fitting) and can_ask:
            homes = await self._lookups.related("definition", place)
            shapes = [(each.change.old, each.change.new) for each in self._declarations if each.place in homes]
            chosen = next((each for each in fitting if (each.change.old, each.change.new) in shapes), chosen)
        if isinstance(results[chosen], MissingValue) and self._target in fitting:  # a stub does not say its default
            chosen = self._target
        if isinstance(result := results[chosen], Doubt):
            raise result
        self._check_defaults(result, chosen)
        self._check_keywords(result, chosen)
        return result

    def _check_defaults(self, result: NewArguments, chosen: ChangedFunction) -> None:
        """Which override is called decides the default, so it cannot be spelt out if they differ."""
        originals = {own: name for name, own in chosen.change.renamed.items()}
        for name in (originals.get(own, own) for own in result.inlined):
            found = (named(each.change.old, each.change.renamed.get(name, name)) for each in self._implementations)
            if len({each.default for each in found if each}) > 1:
                raise MissingValue(name)

    def _check_keywords(self, result: NewArguments, chosen: ChangedFunction) -> None:
        """An argument that gets a keyword has to reach every override by it."""
        keywords = {item.prefix.partition("=")[0] for item in result.items if item.origin is not None}
        for each in self._declarations if not chosen.change.renamed else ():
            if name := next((name for name in each.change.renamed if name in keywords), None):
                raise Doubt(f"it would need the keyword {name}, which {each.place.label} spells otherwise")

    def _forwarded(self, override: ChangedFunction) -> dict[str, str]:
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
        if place in self._bound:
            return False
        if not head.is_method or not site.receiver:
            return head.is_method and site.is_unbound
        receiver = Place(place.document, site.receiver)
        if not can_ask:
            around = (each.document.syntax.enclosing(each.head.name.start) for each in self._declarations)
            return any(each and each.path[-2:-1] == (receiver.text,) for each in around)
        return await is_a_type(receiver, self._syntax, self._lookups)


def _spares_call_with(change: Reshaping, number: int) -> bool:
    """Whether a call with up to so many arguments, all by position, means what it did."""
    old, new = (
        [(each.name, each.is_optional) for each in side if each.is_positional] for side in (change.old, change.new)
    )
    others = [each for each in change.new if (each.name, each.is_optional) not in new[:number]]
    is_complete = all((each.is_optional or each.is_rest) and each.name not in change.values for each in others)
    return len(old) >= number and old[:number] == new[:number] and is_complete


def _is_handed_on(name: Place, mention: Mention) -> bool:
    """For a class in an example: as a value, or as a base."""
    return mention.use is Use.VALUE or "class" in WORD.findall(name.before())


def _is_exported(place: Place) -> bool:
    exports = rules_for(place.document.language).exports(place.document.syntax)
    return any(span.holds(place.span.start) for _, span in exports.listed)
