"""The verdicts on code that its syntax and the imports settle, with no language server."""

from deskmate.analysis.ledger.lookups import Lookups
from deskmate.analysis.ledger.occurrences import Occurrence, confirmed, unconfirmed, unrelated
from deskmate.analysis.ledger.origins import Origins, Trail
from deskmate.analysis.ledger.subjects import Subject
from deskmate.analysis.places import Place
from deskmate.languages.mentions import Kind, Mention, Role


class SyntaxVerdicts:
    """It adds to `rivals` the other declarations of the name, each with its type."""

    def __init__(self, subject: Subject, lookups: Lookups, origins: Origins, rivals: dict[Place, Place]) -> None:
        self._subject, self._lookups, self._origins, self._rivals = subject, lookups, origins, rivals
        self._owners = set(subject.family.owners)

    def of(self, place: Place, mention: Mention) -> Occurrence | None:
        kind = self._subject.kind
        if mention.role is Role.SIGN:
            return unrelated(place)
        if self._subject.is_scoped:
            return self._for_local(place, mention)
        if self._subject.may_be_twin(place):
            return unconfirmed(place, "a file of types or a mock may stand for the other")
        if mention.bound_by_name is kind and self._subject.definition.is_callable:
            return unconfirmed(place, "a declaration that any function of this name may meet")
        if kind is Kind.GLOBAL:
            return self._for_global(place, mention)
        return self._for_member(place, mention) if kind is Kind.MEMBER else None

    def _for_local(self, place: Place, mention: Mention) -> Occurrence | None:
        subject, role = self._subject, mention.role
        if role is Role.KEYWORD:
            return unrelated(place) if mention.call else None
        if subject.encloses(place) and (role in (Role.CODE, Role.BARE) or mention.shorthand):
            return None
        if role is Role.CODE and subject.kind is Kind.PARAMETER and place.after(20).lstrip().startswith("="):
            return unconfirmed(place, "in code that does not parse")
        return unrelated(place)

    def _for_global(self, place: Place, mention: Mention) -> Occurrence | None:
        role, subject = mention.role, self._subject
        if subject.is_unexported and role is Role.MEMBER and "__main__" not in place.before():
            return unrelated(place)
        if (
            role is Role.MEMBER
            and mention.quoted
            and not (subject.rules.has_module_objects or subject.definition.is_type)
        ):
            return unrelated(place)  # an embedded type gives a field its name
        if role is Role.MEMBER and mention.module and not subject.rules.knows_scopes:
            return unconfirmed(place, "taken from a module into a variable that is declared elsewhere")
        if role is Role.KEY and mention.module:
            return unconfirmed(place, "a key in a mock of a module")
        if role is Role.MODULE or mention.call or mention.owner or (role is Role.KEY and not mention.shorthand):
            return unrelated(place)
        if mention.module and self._lookups.served:
            if mention.quoted and self._origins.is_standard(mention.module, place.document.path):
                return unrelated(place)
            return self.by_trail(place, self._origins.of_import(mention.module, place.text, place.document.path))
        return None

    def _for_member(self, place: Place, mention: Mention) -> Occurrence | None:
        role = mention.role
        if role in (Role.VARIABLE, Role.BARE, Role.MODULE) or (role is Role.IMPORT and mention.module):
            return unrelated(place)
        if role is Role.KEYWORD and mention.call:
            return None if self._subject.is_record and not mention.call.is_inert else unrelated(place)
        if mention.quoted and mention.module and self._lookups.served:  # an example asks a class that it has imported
            files, names = self._origins.modules.split(f"{mention.module}.{place.text}", place.document.path)
            if names and self._subject.identities & self._origins.named_by(files, names):
                return confirmed(place)
            if files and len(names) == 1:  # it asks a module
                return unrelated(place)
            if self._origins.is_standard(mention.module, place.document.path):
                return unrelated(place)
        if mention.owner and self._lookups.served:
            owner = Place(place.document, mention.owner)
            if owner in self._owners and self._subject.rules.knows_scopes:
                return confirmed(place)
            if mention.binds or mention.scope:
                self._rivals[place] = owner
                return unrelated(place)
        return None

    def by_trail(self, place: Place, trail: Trail) -> Occurrence | None:
        if trail.passed & self._subject.identities:
            return confirmed(place)
        return unrelated(place) if trail.is_whole else None
