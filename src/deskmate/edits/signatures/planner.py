"""From a function and its new parameter list to a plan."""

import asyncio
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from deskmate.analysis.ledger.ledgers import Ledger, Ledgers
from deskmate.analysis.ledger.loaded_modules import called_by_a_loader
from deskmate.analysis.ledger.member_readers import fitted_interfaces, member_readers
from deskmate.analysis.ledger.occurrences import Occurrence, Verdict, confirmed, unconfirmed
from deskmate.analysis.places import Place
from deskmate.analysis.targets import Target, Targets
from deskmate.base.errors import BadInput, Refused, Unsupported
from deskmate.base.tasks import gather
from deskmate.documents.draft import Drafts
from deskmate.documents.plan import Plan
from deskmate.edits.actions import Actions
from deskmate.edits.choices import Choice, Undecided, left_lines
from deskmate.edits.rename import Refactoring
from deskmate.edits.signatures.aliases import AliasFinder
from deskmate.edits.signatures.calls import UseJudge, UseOutcome
from deskmate.edits.signatures.constructors import ConstructionFinder
from deskmate.edits.signatures.declarations import ChangedFunction
from deskmate.edits.signatures.parameters import Doubt, check_values, follow, read_signature, reshape_target
from deskmate.edits.signatures.rewrites import ListRewrite, edits_for
from deskmate.edits.signatures.value_names import ValueNames
from deskmate.edits.unread_files import UnreadFiles, check_covered, not_looked_in
from deskmate.languages.registry import rules_for
from deskmate.languages.signatures import FunctionHead, SignatureSyntax
from deskmate.syntax.parsed import prepare
from deskmate.text.wording import count

_USES_A_TURN = 200


class SignatureChanger:
    """Rewrites the calls that the ledger confirms, and asks only about the hits that the change may break."""

    def __init__(
        self, drafts: Drafts, targets: Targets, ledgers: Ledgers, unread: UnreadFiles, actions: Actions
    ) -> None:
        self._drafts, self._targets, self._ledgers = drafts, targets, ledgers
        self._unread, self._actions = unread, actions

    async def plan(self, text: str, signature: str, values: Mapping[str, str], choice: Choice) -> Refactoring:
        target = await self._targets.declaration(await self._targets.identifier(text), of_value=True)
        place, head, syntax = _function_of(target)
        document = place.document
        written = read_signature(signature, syntax, document.language)
        own = ChangedFunction(document, head, reshape_target(head, written, values), syntax)
        check_values(own.change.values, syntax, document.language)

        ledgers, uses, bound = await self._uses(target, own)
        await self._check_reach(ledgers, own, choice)
        await prepare(use.place.document.syntax for use in uses if use.verdict is not Verdict.TEXT)
        family, offered, outcomes = await _judge(own, uses, bound, ledgers[0])
        _check_values_suffice(outcomes)
        await _check_bodies(family, outcomes, ledgers[0])

        doubts = list({each.doubt.place: each.doubt for each in outcomes if each.doubt}.values())
        if not own.change.spares_calls and not own.head.constructs:  # a caller by no name is missed as by a deletion
            doubts += await member_readers(ledgers[0], is_deleted=True)
        doubts += () if own.change.keeps_type else fitted_interfaces(ledgers[0].subject, unconfirmed)
        if (asked := [each for each in doubts if each.verdict is Verdict.UNCONFIRMED]) and not choice.is_made:
            sure = sum(bool(each.rewrite and not each.doubt) for each in outcomes)
            raise Undecided(place.text, sure, asked, ledgers[0].no_server)
        hits = [*doubts, *(confirmed(use.place) for use in uses)]  # `include` may name one that needs no choice
        picked = {each.place for each in choice.picks(hits, self._drafts.policy)}
        done = [each for each in outcomes if each.rewrite and (not each.doubt or each.doubt.place in picked)]
        await _check_bodies([each for each in offered if each.place in picked], done, ledgers[0])

        heads = [own.rewrite_as(written), *filter(None, (each.rewrite() for each in family[1:]))]
        plan = await self._write([*heads, *(each.rewrite for each in done if each.rewrite)], uses, syntax)
        if not plan:
            raise Refused(f"{place.text} has this signature already, so nothing would change")
        settled = {each.doubt.place for each in done if each.doubt}
        hints = await ValueNames(family, ledgers[0].lookups).doubts(done)
        hints += (found for each in outcomes for found in each.hints)
        hints += [] if own.change.spares_calls else called_by_a_loader(ledgers[0])
        left = left_lines([*(each for each in doubts if each.place not in settled), *hints], not_looked_in(ledgers))
        return Refactoring(plan, [*_summary(own, len(heads), done, outcomes), *ledgers[0].notes], left)

    async def _uses(self, target: Target, own: ChangedFunction) -> tuple[list[Ledger], list[Occurrence], set[Place]]:
        """With the declarations among them. Last come those of variables that hold a bound method."""
        if own.head.constructs:
            finder = ConstructionFinder(self._targets, self._ledgers, own.syntax)
            found = await finder.find(Place(own.document, own.head.constructs))
            return found.ledgers, [*map(confirmed, found.constructors), *found.uses], set()
        ledgers = [await self._ledgers.of_declaration(target)]
        uses = {
            use.place: use
            for use in ledgers[0].occurrences
            if use.verdict is not Verdict.UNRELATED and not use.is_derived
        }
        while own.head.is_method and (interface := await _unlisted_interface(ledgers, own.syntax)):
            ledgers.append(await self._ledgers.of_declaration(await self._targets.at(interface)))
            uses |= {use.place: use for use in ledgers[-1].having(Verdict.CONFIRMED)}
        aliases = AliasFinder(self._targets, self._ledgers, own.syntax, ledgers)
        followed = await aliases.follow(uses.values(), is_method=own.head.is_method)
        return ledgers, followed, aliases.aliased if own.head.is_method else set()

    async def _check_reach(self, ledgers: Sequence[Ledger], own: ChangedFunction, choice: Choice) -> None:
        name, change = own.place.text, own.change
        if change.spares_calls and (change.keeps_type or not own.syntax.types_functions):
            return
        for ledger in ledgers:
            await self._unread.check_denied(ledger.subject.name, ledger.lookups.languages)
            check_covered(ledger, choice)
        for base in (base for ledger in ledgers for base in ledger.subject.overridden if not own.head.constructs):
            raise Refused(f"nothing was changed: {name} overrides a library's method, at {base.label}")

    async def _write(
        self, rewrites: Sequence[ListRewrite], uses: Sequence[Occurrence], syntax: SignatureSyntax
    ) -> Plan:
        draft, by_file = self._drafts.new(), defaultdict[str, list[ListRewrite]](list)
        for path in {use.place.document.path for use in uses if use.verdict is not Verdict.TEXT}:
            draft.check_still(path)
        for rewrite in rewrites:
            by_file[rewrite.document.path].append(rewrite)
        outdated = []
        for path, in_file in by_file.items():
            draft.check_still(path)
            before = in_file[0].document
            if edits := edits_for(before.text, in_file):
                draft.edit(path, edits)
                outdated += [path] if syntax.outdates_imports(before.syntax, draft.document(path).syntax) else []
            await asyncio.sleep(0)
        if outdated:
            await self._actions.organize_imports(draft, outdated)
        return draft.plan()


async def _unlisted_interface(ledgers: Sequence[Ledger], syntax: SignatureSyntax) -> Place | None:
    """A type may implement an interface only through those that embed it, which no server tells from its side."""
    first = ledgers[0]
    known = {place for ledger in ledgers for place in ledger.subject.family.members}
    for place in first.places(Verdict.UNRELATED) if first.subject.rules.implements_by_shape else ():
        is_candidate = place not in known and place.document.language in first.lookups.languages
        head = syntax.head_at(place.document.syntax, place.span) if is_candidate else None
        if head and not head.has_body and known.intersection(await first.lookups.related("implementation", place)):
            return place
    return None


def _function_of(target: Target) -> tuple[Place, FunctionHead, SignatureSyntax]:
    """Of overloads, the implementation. Of a class, its constructor."""
    if not (place := target.place) or not place.text:
        raise BadInput("`signature` needs a function, such as Till.total or shop.py#total")
    document = place.document
    if not (syntax := rules_for(document.language).signatures):
        raise Unsupported("signatures can be changed in Python, JavaScript, TypeScript and Go")
    if not document.in_project:
        raise Refused(f"{place.text} is declared in a library, at {place.label}")
    spans = [symbol.place.span for symbol in target.symbols] or [place.span]
    heads = [head for span in spans if (head := syntax.head_at(document.syntax, span))]
    if not heads:
        heads = [head for head in syntax.constructors(document.syntax, place.span) if head.constructs == place.span]
    if not heads:
        raise BadInput(f"{place.text} is neither a function nor a class with a constructor of its own ({place.label})")
    head = ([each for each in heads if each.has_body] or heads)[-1]
    if head.fixed_by:
        raise Unsupported(f"the signature of {place.text} cannot be changed: {head.fixed_by}")
    return place, head, syntax


async def _judge(
    own: ChangedFunction, uses: Sequence[Occurrence], bound: set[Place], ledger: Ledger
) -> tuple[list[ChangedFunction], list[ChangedFunction], list[UseOutcome]]:
    """The declarations that follow, those that follow if the caller says so, and the outcomes of all else."""
    family, offered, others, outcomes = [own], list[ChangedFunction](), list[Occurrence](), list[UseOutcome]()
    spares_calls = own.change.spares_calls
    for use in sorted(uses, key=lambda use: use.place):
        document = use.place.document
        is_code = use.verdict is not Verdict.TEXT and document.language in ledger.lookups.languages
        head = own.syntax.head_at(document.syntax, use.place.span) if is_code else None
        if not head or (own.head.constructs and not head.constructs):
            others.append(use)
        elif not any(each.document == document and each.head.span == head.span for each in family):
            try:
                follower = ChangedFunction(document, head, follow(own.change, head, own.syntax), own.syntax)
            except Doubt as doubt:
                outcomes.append(UseOutcome(doubt=unconfirmed(use.place, str(doubt))))
                continue
            (offered if use.is_open else family).append(follower)
            if use.is_open and (rewrite := follower.rewrite()):
                outcomes.append(UseOutcome(rewrite, use))
    is_called = any(use.verdict is Verdict.CONFIRMED and use.place.after(1) == "(" for use in others)
    judge = UseJudge(family, ledger.lookups, bound, is_called=is_called)
    for start in range(0, len(others), _USES_A_TURN):
        outcomes += await gather(map(judge.judge, others[start : start + _USES_A_TURN]))
        await asyncio.sleep(0)
    calls = [each.call for each in outcomes if each.call]
    for each in () if spares_calls else family:
        outcomes += (UseOutcome(doubt=doubt) for doubt in await each.doubts(ledger.lookups, calls))
    outcomes += (UseOutcome(doubt=doubt) for each in family for doubt in each.stale_comments())
    return family, offered, outcomes


def _check_values_suffice(outcomes: Sequence[UseOutcome]) -> None:
    for each in outcomes:
        if each.missing and each.call:
            raise BadInput(
                f"nothing was changed: the call at {each.call.label} needs an argument for {each.missing}. "
                f'Give it as values={{"{each.missing}": "EXPRESSION"}}'
            )


async def _check_bodies(functions: Sequence[ChangedFunction], outcomes: Sequence[UseOutcome], ledger: Ledger) -> None:
    dropped = [place for outcome in outcomes for place in outcome.dropped]
    for each in functions:
        each.check_removed(dropped)
        await each.check_added(ledger.lookups)


def _summary(own: ChangedFunction, heads: int, done: Sequence[UseOutcome], outcomes: Sequence[UseOutcome]) -> list[str]:
    calls = sum(bool(each.call) for each in done)
    declarations = count(heads + len(done) - calls, "declaration")
    lines = [f"changed the signature of {own.place.text} in {declarations} and {count(calls, 'call')}"]
    if guessed := sum(bool(each.doubt) for each in done):
        lines[0] += f", {guessed} of them unconfirmed"
    for name, number in Counter(name for each in outcomes for name in each.defaulted).items():
        lines.append(
            f"{name} gets its new default in {count(number, 'call')}; to keep the old one, give it in `values`"
        )
    return lines
