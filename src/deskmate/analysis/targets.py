"""From a target to the file, lines or symbol that it names."""

import contextlib
import os
from collections.abc import Callable
from dataclasses import dataclass, replace

from deskmate.analysis.contents import find_content, near_labels
from deskmate.analysis.file_names import FileNames
from deskmate.analysis.hierarchy import Hierarchy
from deskmate.analysis.names import Names, first_in_code, imported_as, starred_modules
from deskmate.analysis.navigation import Navigator
from deskmate.analysis.places import Place
from deskmate.analysis.symbols import CALLABLES, Outline, Symbol, parsed_outlines
from deskmate.analysis.target_syntax import Spelling, is_name, name_parts, spellings, split_overload
from deskmate.base.errors import Ambiguous, BadInput, Denied, NotFound, Unsupported
from deskmate.documents.document import Document
from deskmate.documents.store import Store
from deskmate.documents.tree import Tree
from deskmate.languages.mentions import Role
from deskmate.languages.registry import rules_for
from deskmate.syntax.declarations import qualified_name
from deskmate.syntax.table import language_by_name, language_for
from deskmate.text.positions import Span, check_lines
from deskmate.text.wording import clip, count, some
from deskmate.text.words import occurrences, word_at

_CANDIDATES = 25
_FORMS = "A target is Class.method, pkg.mod.func, path, path#Symbol or path:10-40"


@dataclass(frozen=True)
class Target:
    """A whole file or folder, unless a later field narrows it."""

    path: str  # with links resolved
    lines: range | None = None  # 0-based, and not yet checked against the file's length
    place: Place | None = None  # one name in the code
    symbols: tuple[Symbol, ...] = ()  # if that name is declared here; several for overloads, or a property's setter
    # Whether the symbol is not where the text named it: inherited, or imported there. Fine to read, but an
    # edit would land in another class or file than the agent expects.
    indirect: bool = False

    @classmethod
    def of(cls, *symbols: Symbol) -> "Target":
        return cls(symbols[0].document.path, None, symbols[0].place, symbols)


class _Several(Ambiguous):
    """A text that names each of these."""

    def __init__(self, message: str, targets: list[Target]) -> None:
        super().__init__(message)
        self.targets = targets


class Targets:
    """Resolves targets, or says what else they could mean."""

    def __init__(
        self,
        files: FileNames,
        store: Store,
        tree: Tree,
        names: Names,
        navigator: Navigator,
        hierarchy: Hierarchy,
    ) -> None:
        self._files, self._store, self._tree = files, store, tree
        self._names, self._navigator, self._hierarchy = names, navigator, hierarchy

    async def resolve(self, text: str) -> Target:
        name, overload = split_overload(text)
        try:
            return await self._resolve(text)
        except (NotFound, _Several) as error:
            if not overload:
                raise
            failure = error
        try:
            found = [await self._resolve(name)]
        except _Several as several:
            found = several.targets
        callables = [symbol for target in found for symbol in target.symbols if symbol.kind in CALLABLES]
        if not callables:
            raise failure
        fitting = {symbol for symbol in callables if symbol.is_overload(overload)}
        if chosen := [replace(t, place=s.place, symbols=(s,)) for t in found for s in t.symbols if s in fitting]:
            return _only(text, chosen)
        raise NotFound(f"{name} has no overload {overload}; it has {some([s.label for s in callables], _CANDIDATES)}")

    async def with_overloads(self, text: str) -> Target:
        """As `resolve`, but a method's bare name means all its overloads."""
        try:
            return await self.resolve(text)
        except _Several as several:
            symbols = [symbol for target in several.targets for symbol in target.symbols]
            is_one = len({(each.document.path, each.path) for each in symbols}) == 1
            if not is_one or not all(each.declaration.overload for each in symbols):
                raise
            return replace(several.targets[0], symbols=tuple(symbols))

    async def _resolve(self, text: str) -> Target:
        readings = list(spellings(text))
        for spelling in readings:
            if path := self._files.targeted(spelling.path):
                return await self._within(path, spelling)
        folder, part = os.path.split(text)
        name, colon, part = part.partition(":")
        if colon and not part.startswith(":") and (path := self._files.targeted(os.path.join(folder, name))):
            name = self._files.shown(path)
            raise BadInput(f":{clip(part, 50)} names no part of {name}; write {name}:10-40 or {name}#Symbol")
        if is_name(text):
            return await self._by_name(text.strip())
        raise self._files.missing(min((spelling.path for spelling in readings), key=len), f". {_FORMS}")

    def file(self, text: str) -> str:
        """For arguments that are paths and nothing else."""
        if path := self._files.existing(text):
            return path
        raise self._files.missing(text)

    async def identifier(self, text: str) -> Target:
        """For questions about one name. A line will do if it declares one, or holds only one."""
        target = await self.resolve(text)
        if target.place:
            return target
        if target.lines is None:
            return await self._behind_path(text.strip(), target) if is_name(text) else target
        document = self._store.get(target.path)
        lines = check_lines(target.lines, document.name, document.line_count)
        outline = await self._navigator.outline_if_any(document)
        declared = [s for s in outline if s.place.line in lines or s.lines == lines]
        if len(outer := [symbol for symbol in declared if symbol.parent not in declared]) == 1:
            return Target.of(*outer)
        words = {m[0]: Span(*m.span()) for m in document.word.finditer(document.text, *document.span_of(lines[:1]))}
        if len(words) == 1:
            return await self.at(Place(document, *words.values()))
        options = some([f"{document.name}:{lines.start + 1}#{word}" for word in words], 12)
        raise Ambiguous(f"{text} does not name one symbol" + (f"; choose from {options}" if words else ""))

    async def declaration(self, target: Target, *, of_value: bool = False) -> Target:
        """Follow a mention of a name to where it is declared, if the language server knows. `of_value` goes on from
        a key, as from `sum` in `exports.sum = total`."""
        if not target.place or target.symbols:
            return target
        found: list[Place] = []
        with contextlib.suppress(Unsupported):
            found = await self._navigator.related("definition", target.place)
        if not found:
            return target
        if found[0].text != target.place.text and not of_value:
            found = await self._keys_named(target.place) or found
        return await self.at(found[0]) if found[0].text else Target(found[0].document.path)

    async def _keys_named(self, member: Place) -> list[Place]:
        """Where a server leads from a member to its value, the member is declared by a key among its references."""
        rules = rules_for(member.document.language)
        if not rules.defines_by_value or not member.before().endswith("."):
            return []
        same = await self._navigator.related("references", member)
        mentions = ((each, rules.mention(each.document.syntax, each.span)) for each in same if each.text == member.text)
        return [each for each, mention in mentions if mention.is_export or mention.role is Role.KEY]

    async def _behind_path(self, text: str, target: Target) -> Target:
        """A folder such as `build` hides a package or a function of that name, though only those have usages."""
        if self._tree.language_of(target.path):
            return target
        parts = name_parts(text)
        if symbols := (await self._names.declarations(parts))[0]:
            own = [self._files.shown(path) for path in self._files.modules(parts)]
            options = some(own + [group[0].label for group in _grouped(symbols)], _CANDIDATES, "\n")
            raise Ambiguous(f"{text} is both a path and a name in the code; for the name, write:\n{options}")
        package = self._files.package(target.path)
        return Target(package) if package else target

    async def _within(self, path: str, spelling: Spelling) -> Target:
        if spelling.first is None:
            return await self._named(self._store.get(path), spelling.name) if spelling.name else Target(path)
        if spelling.anchor and (document := self._store.find(path)) and spelling.anchor in document.text:
            (outline,) = await parsed_outlines([document])
            if symbols := outline.labelled(spelling.anchor):
                return Target.of(*symbols)
        lines = range(spelling.first - 1, spelling.first if spelling.last is None else spelling.last)
        if lines.start < 0 or not lines or spelling.column == 0:
            raise BadInput("lines and columns count from 1, and a range runs from its first line to its last")
        if spelling.column is None and spelling.name is None:
            return Target(path, lines)
        document = self._store.get(path)
        line = document.line(check_lines(lines, document.name, document.line_count).start)
        start, where = document.start_of(lines.start), f"{document.name}:{spelling.first}"
        if spelling.column is not None:
            if spelling.column > len(line) + 1:
                raise BadInput(f"{where} has {count(len(line), 'character')}, so there is no column {spelling.column}")
            span = word_at(document.text, start + spelling.column - 1, document.word)
            return await self.at(Place(document, span)) if span else Target(path, lines)
        word, whole = name_parts(spelling.name or "")[-1], Span(start, start + len(line))
        place = first_in_code(document, spelling.name or "", whole) or first_in_code(document, word, whole)
        if not place and not (span := next(occurrences(document.text, word, whole), None)):
            raise NotFound(f"{where} does not hold {word}; it reads: {clip(line.strip(), 200)}")
        return await self.at(place or Place(document, span or whole))

    async def at(self, place: Place) -> Target:
        if any(start < place.span.end and place.span.start < end for start, end in place.document.secrets):
            raise Denied("that position is inside a masked secret")
        try:
            symbol = (await self._navigator.outline(place.document)).declared_at(place.span.start)
        except Unsupported:
            symbol = None
        return Target.of(symbol) if symbol else Target(place.document.path, range(place.line, place.line + 1), place)

    async def _named(self, document: Document, name: str) -> Target:
        """What follows the `#`."""
        outline, language = await self._navigator.outline_if_any(document), document.syntax.language
        if language.is_code or not language.grammar:
            if symbols := outline.labelled(name.strip()):
                return Target.of(*symbols)
            return await self._in_file(document, name_parts(name))
        symbols = find_content(outline, name.strip())
        if not symbols:
            raise _not_in(outline, name)
        first = symbols[0].path
        shared = (first[:length] for length in range(len(first), 0, -1))
        if any(qualified_name(start, language.separator) == name.strip() for start in shared):
            return Target.of(*symbols)  # all of one key's value
        return _only(name, [Target.of(*group) for group in _grouped(symbols)])

    async def _in_file(self, document: Document, parts: tuple[str, ...], *, as_module: bool = False) -> Target:
        """`as_module`, the first part is one of the module's own names, and not just any word of its code."""
        outline = await self._navigator.outline_if_any(document)
        symbols = outline.named(parts)
        if not symbols and len(parts) > 1 and (package := document.syntax.package) and parts[: len(package)] == package:
            symbols = outline.named(parts[len(package) :] or parts)
        exact = [symbol for symbol in symbols if symbol.path == parts]
        own = exact or any(symbol.path == parts[:1] for symbol in outline.top)
        imported = None if own else imported_as(document, parts[0])
        if symbols := exact or ([] if as_module and imported else symbols):
            return _only(".".join(parts), [Target.of(*group) for group in _grouped(symbols)])
        for owner in outline.named(parts[:-1]) if len(parts) > 1 else []:
            if member := await self._member(owner, parts[-1]):
                return member
        place = imported or (None if as_module else first_in_code(document, parts[0]))
        if place and len(parts) == 1:
            return _only(parts[0], _mentioned([place] if imported else await self._meanings(place)))
        if place and (imported or not outline.named(parts[:1])):
            home = await self.declaration(Target(document.path, None, place))
            if home.symbols:
                found = await self._in_file(home.symbols[0].document, home.symbols[0].path + parts[1:])
                return replace(found, indirect=True)
        if not outline.named(parts[:1]) and (origin := await self._through_stars(document, parts[0], {document.path})):
            return replace(await self._in_file(origin.document, origin.path + parts[1:]), indirect=True)
        raise _not_in(outline, ".".join(parts))

    async def _meanings(self, first: Place) -> list[Place]:
        with contextlib.suppress(Unsupported):
            return await self._names.meanings(first.text, [first.document]) or [first]
        return [first]

    async def _through_stars(self, document: Document, name: str, seen: set[str]) -> Symbol | None:
        """What `from module import *` gives a name to. One that the module does not export is taken as meant too."""
        for star in starred_modules(document):
            found: list[Place] = []
            with contextlib.suppress(Unsupported):
                found = await self._navigator.related("definition", star)
            for module in (place.document for place in found):
                if module.path in seen:
                    continue
                seen.add(module.path)
                if mention := first_in_code(module, name):
                    declared = [s for s in (await self._navigator.outline(module)).top if s.name == name]
                    declared = declared or [*(await self.declaration(Target(module.path, None, mention))).symbols]
                    if declared and not declared[0].parent:
                        return declared[0]
                if symbol := await self._through_stars(module, name, seen):
                    return symbol
        return None

    async def _by_name(self, text: str) -> Target:
        parts = name_parts(text)
        found, miss = await self._through_module(parts)
        if found:
            return _only(text, found)
        symbols, gaps = await self._names.declarations(parts)
        if symbols:
            return _only(text, [Target.of(*group) for group in _grouped(symbols)])
        if members := await self._members(parts):
            return _only(text, members)
        if modules := self._files.modules(parts):
            return _only(text, [Target(self._files.resolved(path)) for path in modules], self._files.shown)
        language = language_for(language_by_name(text))
        if len(parts) > 1 and (language.grammar or language.is_code or language.id in self._tree.languages()):
            raise self._files.missing(text)
        if mentions := await self._names.mentions(parts):
            return _only(text, _mentioned(mentions))
        if miss:
            raise miss
        near = await self._names.near(parts) or self._files.near(text)
        hint = f"Did you mean {', '.join(near)}?" if near else "Try `search`."
        if gaps:
            raise Unsupported(f"could not look for {text} in every language: {'; '.join(gaps)}. {hint}")
        raise NotFound(f"no symbol or file is named {text}. {hint}")

    async def _members(self, parts: tuple[str, ...]) -> list[Target]:
        """`Till.count`, where `count` is set in a method of `Till`, or comes from a base class."""
        owners = (await self._names.declarations(parts[:-1]))[0] if len(parts) > 1 else []
        members = [await self._member(owner, parts[-1]) for owner in owners]
        return list({member.place: member for member in members if member}.values())

    async def _member(self, owner: Symbol, name: str) -> Target | None:
        """What no outline lists under its owner: an attribute set in a method, a parameter, an inherited member."""
        if owner.kind in CALLABLES:
            place = first_in_code(owner.document, name, owner.span)
            return Target(owner.document.path, None, place) if place and not place.before().endswith(".") else None
        bases: list[Place] = []
        with contextlib.suppress(Unsupported):
            bases = await self._hierarchy.types("supertypes", owner.place)
        owners = [owner, *[symbol for base in bases for symbol in (await self.at(base)).symbols]]
        for holder in owners:
            if declared := [child for child in holder.children if child.name == name]:
                return _only(name, [replace(Target.of(*group), indirect=True) for group in _grouped(declared)])
        places = (first_in_code(holder.document, f"self.{name}", holder.span) for holder in owners)
        return next((Target(place.document.path, None, place) for place in places if place), None)

    async def _through_module(self, parts: tuple[str, ...]) -> tuple[list[Target], NotFound | None]:
        """`django.utils.text.slugify`: the longest start that is a module, and the rest inside it."""
        miss = None
        for split in range(len(parts) - 1, 0, -1):
            found = []
            for path in self._files.modules(parts[:split]):
                try:
                    found.append(await self._in_file(self._store.get(path), parts[split:], as_module=True))
                except NotFound as error:
                    miss = miss or error
            declared = [target for target in found if target.symbols]
            if declared or (found and not self._files.modules(parts)):
                return declared or found, None
        return [], miss


def _not_in(outline: Outline, name: str) -> NotFound:
    if refusal := outline.document.syntax.refusal:
        return NotFound(f"{outline.document.name} has no outline: {refusal}. Name its lines.")
    near = near_labels(outline, name)
    hint = f"Did you mean {', '.join(near)}?" if near else "`read` with outline=true lists its symbols."
    return NotFound(f"{outline.document.name} has no {clip(name, 200)}{outline.doubt}. {hint}")


def _mentioned(places: list[Place]) -> list[Target]:
    return [Target(place.document.path, None, place) for place in places]


def _grouped(symbols: list[Symbol]) -> list[list[Symbol]]:
    groups: dict[str, list[Symbol]] = {}
    for symbol in symbols:
        groups.setdefault(symbol.label, []).append(symbol)
    return list(groups.values())


def _only(text: str, targets: list[Target], shown: Callable[[str], str] = str) -> Target:
    if len(targets) == 1:
        return targets[0]

    def describe(target: Target) -> str:
        if target.symbols:
            return f"{target.symbols[0].label}  {clip(target.symbols[0].signature, 80)}"
        if target.place:
            line = target.place.document.line(target.place.line).strip()
            return f"{target.place.label}:{len(target.place.before()) + 1}  {clip(line, 80)}"
        return shown(target.path)

    options = some([describe(target) for target in targets], _CANDIDATES, "\n")
    raise _Several(f"{text} is ambiguous; choose one of these {len(targets)}:\n{options}", targets)
