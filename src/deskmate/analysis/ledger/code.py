"""Verdicts on code. The syntax settles what it can, and the language server is asked about the rest."""

from collections.abc import Callable
from dataclasses import replace

from deskmate.analysis.ledger.alias_verdicts import AliasVerdicts
from deskmate.analysis.ledger.book import Book
from deskmate.analysis.ledger.lookups import LOOKUP_LIMIT, Lookups
from deskmate.analysis.ledger.module_verdicts import ModuleVerdicts
from deskmate.analysis.ledger.occurrences import Occurrence, Verdict, confirmed, suspect, unconfirmed, unrelated
from deskmate.analysis.ledger.origins import Origins, Trail
from deskmate.analysis.ledger.receivers import Receivers
from deskmate.analysis.ledger.rival_verdicts import RivalVerdicts
from deskmate.analysis.ledger.sources import (
    class_of,
    is_in_a_test,
    mention_at,
    signature_at,
    signature_of_call,
    type_at,
)
from deskmate.analysis.ledger.stand_ins import doubt_readers_of_a_key, doubt_stand_ins
from deskmate.analysis.ledger.subjects import Subject
from deskmate.analysis.ledger.syntax_verdicts import SyntaxVerdicts
from deskmate.analysis.ledger.template_uses import doubt_template_uses
from deskmate.analysis.ledger.traced_verdicts import TracedVerdicts
from deskmate.analysis.ledger.tracer import ValueTracer
from deskmate.analysis.ledger.typed_keys import confirm_typed_keys
from deskmate.analysis.places import Place
from deskmate.base.tasks import gather
from deskmate.documents.document import Document
from deskmate.languages.expressions import ExpressionKind
from deskmate.languages.mentions import Kind, Mention, Role
from deskmate.text.positions import Span

_BATCH = 500
_UNKNOWN_RECEIVER = "the object's type is unknown"
_IN_A_STRING = "a string that may be evaluated"
_BY_NAME = "looked up by name"
_IN_A_GUEST = "in a file that the language server does not read"
_UNRESOLVED = "the language server cannot resolve these"


class CodeVerdicts:
    """Give it each file with `read`, then call `settle`. It writes into the book, which starts with the references."""

    def __init__(self, subject: Subject, lookups: Lookups, origins: Origins, tracer: ValueTracer, book: Book) -> None:
        self._subject, self._lookups, self._origins, self._book = subject, lookups, origins, book
        self._receivers = Receivers(subject, lookups, origins, tracer)
        self._owners = set(subject.family.owners)
        self._questions: dict[Place, Mention] = {}
        self._members: dict[Place, Mention] = {}  # the hits that are asked of an object
        self._follows: dict[Place, list[Place]] = {}  # a hit, and the hits whose verdict it takes
        self._variables: list[dict[Place, Mention]] = []
        self._rivals: dict[Place, Place] = {}  # another declaration of the name, and its type
        self._has_members_of_the_name = False
        self._bound_apart: set[Place] = set()  # where the name is bound, and the server did not call that ours
        self._modules = ModuleVerdicts(subject, lookups, origins, book, self._bound_apart)
        self._syntax = SyntaxVerdicts(subject, lookups, origins, self._rivals)
        self._traced = TracedVerdicts(subject, self._receivers, book, self._follows, self._rivals)
        self._aliases = AliasVerdicts(subject, lookups, book, self._follows, self._bound_apart, self._traced)

    def read(self, document: Document, mentions: list[Mention], *, is_guest: bool) -> None:
        """`is_guest` if no server reads the file."""
        variables: dict[Span | None, dict[Place, Mention]] = {}
        instances: dict[Span, Place] = {}
        for mention in mentions:
            place = Place(document, mention.span)
            self._has_members_of_the_name |= mention.binds and bool(mention.owner)
            if mention.binds and place not in self._book and mention.role in (Role.VARIABLE, Role.MEMBER):
                self._bound_apart.add(place)
            is_variable = mention.role is Role.VARIABLE or (mention.binds and mention.role is not Role.MEMBER)
            if is_variable and self._subject.kind not in (Kind.MEMBER, Kind.OTHER):
                variables.setdefault(mention.scope, {})[place] = mention
            if place in self._book or (mention.role is Role.VARIABLE and place in variables.get(mention.scope, ())):
                continue
            if mention.role is Role.MEMBER:
                self._members[place] = mention
            if found := self._syntax.of(place, mention):
                self._book[place] = found
            elif is_guest or mention.quoted or not self._lookups.served:
                self._ask_receiver_or_doubt(place, mention, is_guest)
            elif mention.owner and not mention.binds and instances.setdefault(mention.owner, place) != place:
                self._follows[place] = [instances[mention.owner]]  # one question settles each `self.name` of a class
            else:
                self._questions[place] = mention
        for group in variables.values():
            self._read_variable(group, is_guest)

    async def settle(self, has_moved_on: Callable[[str], bool]) -> None:
        await self._aliases.drop_their_calls()
        questions = list(self._questions.items())
        for start in range(0, min(len(questions), LOOKUP_LIMIT), _BATCH):
            await gather(self._ask(place, mention) for place, mention in questions[start : start + _BATCH])
        for place, _ in questions[LOOKUP_LIMIT:]:
            self._book[place] = unconfirmed(place, "the name is too common to look each one up")
        await self._trace_receivers()
        # The server may have had another text of these, so its "no" counts for nothing there.
        moved = set(filter(has_moved_on, {place.document.path for place in self._questions}))
        for place in self._questions if moved else ():
            if place.document.path in moved and not self._book.has(place, Verdict.CONFIRMED):
                self._book[place] = unconfirmed(place, "the file changed during the search")
        rivals = RivalVerdicts(self._subject, self._lookups, self._receivers, self._book, self._rivals)
        await rivals.give(self._follows, self._members)
        await doubt_stand_ins(self._subject, self._lookups, self._origins, self._book, self._rivals)
        await doubt_readers_of_a_key(self._subject, self._lookups, self._origins, self._book)
        await confirm_typed_keys(self._subject, self._lookups, self._origins, self._book)
        doubt_template_uses(self._subject, self._book, self._questions, self._follows)
        self._spread()
        for group in self._variables:
            self._keep_variable_whole(group)
        await self._modules.doubt_uses_of_either_module()
        await self._modules.part_scripts()
        self._modules.doubt_misleading_stubs()

    def _ask_receiver_or_doubt(self, place: Place, mention: Mention, is_guest: bool) -> None:
        if not self._lookups.served:
            self._book[place] = unconfirmed(place, "no language server")
        elif is_guest:
            self._book[place] = unconfirmed(place, _IN_A_GUEST)
        elif mention.receiver or mention.owner:
            self._questions[place] = mention
        else:
            self._book[place] = unconfirmed(place, _IN_A_STRING)

    def _read_variable(self, group: dict[Place, Mention], is_guest: bool) -> None:
        """All mentions of one variable stand or fall together."""
        subject, book = self._subject, self._book
        (first, mention), *_ = group.items()
        own = [place for place, each in group.items() if each.role is Role.VARIABLE and place not in book]
        self._variables.append(group)
        if not own:
            return
        head = own[0]
        self._follows |= {place: [head] for place in own[1:]}
        self._follows[head] = [place for place in group if place != head]
        if subject.is_scoped:
            if (first.document.path, mention.scope) in subject.scopes:
                book[head] = confirmed(head)
            elif owner := self._class_with_the_same_parameter(group):
                self._rivals |= dict.fromkeys(group, owner)
        elif any(self._book.has(place, Verdict.CONFIRMED) for place in group):
            return
        elif subject.definition.is_injected and any(each.is_parameter for each in group.values()):
            book[head] = unconfirmed(head, "a parameter that may be given this fixture")
        elif not any(each.binds for each in group.values()):
            self._read_unbound(head, group[head], is_guest)
        elif not mention.scope and (sources := self._origins.sources_of(first.document.path)):
            is_declared = any(
                each.binds and not each.module and not self._is_a_type_variable(place) for place, each in group.items()
            )
            if (
                is_declared
                and not self._origins.trail(sources, subject.name).is_whole
                and self._modules.may_have_it(sources)
            ):
                book[head] = unconfirmed(head, "in a stub, for a name whose source cannot be followed")

    def _is_a_type_variable(self, binding: Place) -> bool:
        values = self._subject.rules.values
        made = values.assigned(binding.document.syntax, binding.span)
        return made.kind is ExpressionKind.CALL and made.parts[0].name in values.type_variables

    def _class_with_the_same_parameter(self, group: dict[Place, Mention]) -> Place | None:
        """If the variable is a parameter of a method that is named as ours is."""
        subject = self._subject
        place = next((place for place, mention in group.items() if mention.is_parameter), None)
        if not place or subject.kind is not Kind.PARAMETER or not self._lookups.served:
            return None
        span = subject.rules.definition(place.document.syntax, group[place]).owner
        method = Place(place.document, span) if span else None
        if not method or subject.rules.is_special(method.text) or all(o.text != method.text for o in self._owners):
            return None
        return class_of(method)

    def _read_unbound(self, place: Place, mention: Mention, is_guest: bool) -> None:
        """A builtin, or a name from `import *`."""
        trail = self._origins.trail((place.document.path,), place.text)
        if self._lookups.served and (found := self._syntax.by_trail(place, trail)):
            self._book[place] = found
        elif mention.quoted and not is_guest and self._lookups.served and not self._subject.is_distinctive:
            self._book[place] = suspect(place, "in a string, in a module that lacks the name")
        elif is_guest or mention.quoted or not self._lookups.served:
            self._ask_receiver_or_doubt(place, mention, is_guest)
        else:
            self._questions[place] = mention

    def _keep_variable_whole(self, group: dict[Place, Mention]) -> None:
        """A variable that is ours may also be bound to something else, as in the fallback of an import."""
        if self._subject.definition.is_injected or not any(self._book.has(place, Verdict.CONFIRMED) for place in group):
            return
        for place, mention in group.items():
            if mention.role is not Role.VARIABLE and self._book.has(place, Verdict.UNRELATED):
                is_package = place.after(1) == "."
                aliased = confirmed(place, "{old} as {new}")
                self._book[place] = unconfirmed(place, "it binds the same variable") if is_package else aliased
            elif mention.is_parameter and not self._subject.is_scoped:
                self._book[place] = unconfirmed(place, "a parameter that is the same variable")

    # By the language server.

    async def _ask(self, place: Place, mention: Mention) -> None:
        if mention.quoted:
            self._book[place] = await self._by_receiver(place, mention)
            return
        locations = await self._lookups.locate_definition(place)
        targets = self._lookups.held(locations)
        if any(target in self._subject.family.members for target in targets):
            if same := await self._aliases.same_name(place, mention):
                self._follows.setdefault(place, []).extend(same)
            elif not await self._aliases.follows_one(place, mention, targets):
                self._book[place] = confirmed(place)
        elif mention.call and targets and all(self._subject.rules.is_stub(each.document.path) for each in targets):
            self._book[place] = self._unresolved(place, mention)  # its source may take any keyword
        elif mention.unparsed:
            self._book[place] = unconfirmed(place, "in code that does not parse")
        elif not locations or self._is_dead_end(place, mention, targets, [where.path for where in locations]):
            found = await self._by_more(place, mention)
            if found or place not in self._follows or mention.role is Role.VARIABLE:
                self._book[place] = found or self._unresolved(place, mention)
        else:
            if self._aliases.has_an_export and not any(mention_at(target).owner for target in targets):
                targets += await self._aliases.same_name(place, mention)
            self._follows.setdefault(place, []).extend(target for target in targets if target != place)
            if mention.role is not Role.IMPORT and not targets:
                self._book[place] = replace(unrelated(place), is_foreign=True)

    def _is_dead_end(self, place: Place, mention: Mention, targets: list[Place], paths: list[str]) -> bool:
        """An import that a server cannot follow is its own definition, and so is a key that no type declares."""
        if mention.role is Role.KEY and self._subject.kind is Kind.MEMBER:
            return len(targets) == len(paths) and not any(mention_at(target).owner for target in targets)
        if targets == [place]:
            return mention.role is Role.IMPORT or mention.shorthand
        return all(map(self._subject.rules.is_built, paths))

    async def _by_more(self, place: Place, mention: Mention) -> Occurrence | None:
        """For what the server cannot resolve: what the object is, or what is called."""
        subject = self._subject
        if subject.rules.is_closed_by_imports:
            return self._modules.by_package(place)
        if not subject.rules.knows_scopes:
            return None
        if mention.role is Role.IMPORT and await self._is_from_another_package(place, mention):
            return unrelated(place)
        if mention.call and subject.kind is Kind.MEMBER:
            if mention.call.copies and (found := await self._traced.of(place, mention, asks=True)):
                return found
            callee, names = Place(place.document, mention.call.span), {owner.text for owner in self._owners}
            targets = await self._lookups.related("definition", callee) if mention.call.name else []
            if targets and all(_has_parameter(each, subject.name) for each in targets):
                return unrelated(place)  # in code that the server takes to be unreachable
            is_other = any(signature_at(each) or type_at(each) for each in targets) or mention.call.is_member
            constructs = mention.call.name in names or subject.rules.is_special(mention.call.name)
            constructs |= any(_passes_keywords_to(each, names) for each in targets)
            if is_other and not (subject.is_compound or mention.call.copies or constructs):
                return suspect(place, "a keyword that may name it")
        if subject.kind is Kind.GLOBAL:
            is_no_module = mention.receiver and await self._modules.is_no_module(
                Place(place.document, mention.receiver)
            )
            return unrelated(place) if is_no_module else None
        is_cheap = mention.role is Role.MEMBER and is_in_a_test(place)
        return await self._traced.of(place, mention, asks=False) if is_cheap else None

    async def _is_from_another_package(self, place: Place, mention: Mention) -> bool:
        """One that is not installed. Ours may be installed under any name, unless the project uses its folder's."""
        if not self._origins.is_outside(mention.module, place.document.path):
            return False
        ours = self._origins.modules.name_of(self._subject.place.document.path).partition(".")[0]
        importers = await self._lookups.matching(rf"(?:from|import) {ours}\b") if ours else []
        imports = (each for document in importers for each in self._subject.rules.imports(document.syntax))
        return any(each.module.partition(".")[0] == ours for each in imports)

    def _is_traceable(self, place: Place) -> bool:
        """A member of an unknown object, be that in an example, or one looked up by name on a function's variable."""
        reason, mention = self._book[place].reason, self._members[place]
        if reason == _BY_NAME and mention.receiver:
            variable = mention_at(Place(place.document, mention.receiver))
            return variable.role is Role.VARIABLE and bool(variable.scope)
        return reason in (_UNKNOWN_RECEIVER, _IN_A_STRING, _IN_A_GUEST, _UNRESOLVED)

    async def _trace_receivers(self) -> None:
        book, subject = self._book, self._subject
        if not subject.rules.knows_scopes or subject.kind not in (Kind.GLOBAL, Kind.MEMBER):
            return
        unknown = sorted(place for place in self._members if place in book and self._is_traceable(place))
        if subject.kind is Kind.GLOBAL:
            in_code = [place for place in unknown if book[place].reason in (_UNKNOWN_RECEIVER, _BY_NAME)]
            await self._modules.dismiss_other_objects(in_code, is_a_members_name=self._has_members_of_the_name)
            in_guests = {place: self._members[place] for place in unknown if book[place].reason == _IN_A_GUEST}
            examples = {place: mention for place, mention in in_guests.items() if mention.quoted and not mention.module}
            self._modules.settle_examples(examples, is_a_members_name=self._has_members_of_the_name)
            unknown = [place for place in unknown if book.has(place, Verdict.UNCONFIRMED)]
        await self._traced.give({place: self._members[place] for place in unknown})

    def _unresolved(self, place: Place, mention: Mention) -> Occurrence:
        subject = self._subject
        if mention.role is Role.MEMBER and subject.kind is Kind.GLOBAL:
            module = subject.rules.module_of_receiver(place.document.syntax, mention)
            trail = self._origins.of_import(module, place.text, place.document.path) if module else Trail()
            if found := self._syntax.by_trail(place, trail):
                return found
            if module:
                return unconfirmed(place, _UNRESOLVED)
        if mention.role is Role.VARIABLE and subject.kind is Kind.GLOBAL and self._is_undefined_word(place):
            return suspect(place, "in a module that lacks the name")
        reasons = {Role.MEMBER: _UNKNOWN_RECEIVER, Role.KEY: "a key in an object that may stand in for its type"}
        reasons[Role.KEYWORD] = "a keyword that may name it"
        return unconfirmed(place, reasons.get(mention.role, _UNRESOLVED))

    def _is_undefined_word(self, place: Place) -> bool:
        """An ordinary word, in another file that nothing but `exec` could give it to."""
        subject, document = self._subject, place.document
        if subject.is_distinctive or not subject.rules.knows_scopes or document.path == subject.place.document.path:
            return False
        return subject.is_unexported or not any(subject.rules.starred_modules(document.syntax))

    async def _by_receiver(self, place: Place, mention: Mention) -> Occurrence:
        """For a lookup by name, such as `getattr(shop, "total")`."""
        subject, family = self._subject, self._subject.family
        if mention.owner:
            owner = Place(place.document, mention.owner)
            shape = type_at(owner)
            if shape and (subject.name in shape.members or not mention.receiver):  # or it lists its own fields
                self._rivals[place] = owner
                return unrelated(place)
        module = subject.rules.module_of_receiver(place.document.syntax, mention)
        trail = self._origins.of_import(module, subject.name, place.document.path) if module else Trail()
        if found := self._syntax.by_trail(place, trail):
            return found
        receiver = Place(place.document, mention.receiver) if mention.receiver else None
        targets = await self._lookups.related("definition", receiver) if receiver else []
        for target in targets:
            if not target.text:
                trail = self._origins.trail((target.document.path,), subject.name)
                is_other = subject.kind is Kind.MEMBER or not target.document.in_project
                if found := self._syntax.by_trail(place, trail) or (unrelated(place) if is_other else None):
                    return found
            elif subject.kind is Kind.MEMBER and (target in self._owners or target in family.below):
                return confirmed(place)
            elif (shape := type_at(target)) and subject.name in shape.members:
                return unrelated(place)
        return unconfirmed(place, _BY_NAME)

    def _spread(self) -> None:
        """Each hit that follows others is confirmed if any of them is, else unconfirmed if any is, else unrelated."""
        book = self._book
        followers: dict[Place, list[Place]] = {}
        for place, leaders in self._follows.items():
            for leader in leaders:
                followers.setdefault(leader, []).append(place)
        for verdict in (Verdict.CONFIRMED, Verdict.UNCONFIRMED):
            pending = [leader for leader in followers if self._book.has(leader, verdict)]
            for leader in pending:
                for place in followers.get(leader, ()):
                    if place not in book:
                        book[place] = Occurrence(place, verdict, book[leader].reason)
                        pending.append(place)
        for place in (*self._follows, *self._questions):
            book.setdefault(place, unrelated(place))


def _has_parameter(callee: Place, name: str) -> bool:
    signature = signature_of_call(callee)
    return bool(signature and name in signature.keywords)


def _passes_keywords_to(callee: Place, names: set[str]) -> bool:
    signature = signature_of_call(callee)
    return bool(signature and signature.rest and any(call.name in names for call in signature.rest.calls))
