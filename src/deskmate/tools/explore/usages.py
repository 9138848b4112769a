"""`usages`."""

from typing import Annotated, Literal

from msgspec import Meta

from deskmate.analysis.impact.callers import CallerTrees
from deskmate.analysis.impact.selection import TestSelector
from deskmate.analysis.impact.unused import UnusedSymbols
from deskmate.analysis.ledger.ledgers import Ledger, Ledgers
from deskmate.analysis.ledger.occurrences import Verdict
from deskmate.analysis.places import Place
from deskmate.analysis.relations import Relations
from deskmate.analysis.targets import Targets
from deskmate.base.errors import BadInput, Unsupported
from deskmate.index.enclosing import Enclosures
from deskmate.languages.registry import rules_for
from deskmate.text.wording import count, some
from deskmate.tools.budget import Row, grouped, may_fit
from deskmate.tools.hits import named_rows, rich_rows, with_whole_calls
from deskmate.tools.impact import callers_answer, tests_answer, unused_answer
from deskmate.tools.source import many_place_rows, place_rows
from deskmate.tools.tool import Arguments, Offset, tool
from deskmate.tools.unconfirmed import unconfirmed_rows


class UsagesArguments(Arguments, frozen=True):
    """The arguments of `usages`."""

    target: Annotated[str, Meta(description="Class.method, pkg.mod.func, path#Symbol or path:line#name")]
    kind: Literal[
        "references", "callers", "callees", "implementations", "subtypes", "supertypes", "tests", "unused"
    ] = "references"
    depth: Annotated[int, Meta(ge=1, le=10, description="Of callers")] = 1
    offset: Offset = 0


@tool("read")
async def usages(
    arguments: UsagesArguments,
    targets: Targets,
    ledgers: Ledgers,
    relations: Relations,
    enclosures: Enclosures,
    trees: CallerTrees,
    selector: TestSelector,
    unused: UnusedSymbols,
) -> str:
    """Every use of a symbol, through imports, aliases and overrides. Hits that only share its name are left out;
    those that cannot be resolved are listed as unconfirmed. tests: those to run after changing it. unused: dead code in
    a file or folder."""
    if arguments.depth > 1 and arguments.kind != "callers":
        raise BadInput("depth goes with kind=callers")
    if arguments.kind == "unused":
        return unused_answer(await unused.within(await targets.resolve(arguments.target)), arguments.offset)
    target = await targets.declaration(await targets.identifier(arguments.target))
    if arguments.kind == "tests":
        return tests_answer(await selector.of_target(target), arguments.offset)
    if arguments.kind == "references":
        ledger = await ledgers.of_declaration(target, is_brief=True)
        return await _references(ledger, relations, enclosures, arguments.offset)
    if not target.place:
        raise BadInput(f"kind={arguments.kind} needs a symbol, such as Till.total or shop.py#total")
    if arguments.depth > 1:
        return callers_answer(await trees.of(target, target.place, arguments.depth), arguments.depth, arguments.offset)

    related = await relations.find(arguments.kind, target, target.place)
    rows = await _related_rows(arguments.kind, related.confirmed, relations, enclosures)
    noun = "call" if arguments.kind == "callers" else arguments.kind.removesuffix("s")
    head = count(len(rows), noun) + (f", {len(related.unconfirmed)} unconfirmed" if related.unconfirmed else "")
    if arguments.kind == "callers" and rules_for(target.place.document.language).is_special(target.place.text):
        related.gaps.append("implicit calls are not listed; for a constructor, ask about its class")
    head = "\n".join([head, *(f"incomplete: {gap}" for gap in related.gaps)])
    return grouped(head, rows + await unconfirmed_rows(related.unconfirmed, enclosures, rows), arguments.offset)


async def _related_rows(kind: str, places: list[Place], relations: Relations, enclosures: Enclosures) -> list[Row]:
    if kind != "callers":
        return await with_whole_calls(await named_rows(places, enclosures), places)
    names = await relations.enclosing(places)
    rows = [row._replace(owner=name or "the module") for row, name in zip(place_rows(places), names, strict=True)]
    return await with_whole_calls(rows, places)


async def _references(ledger: Ledger, relations: Relations, enclosures: Enclosures, offset: int) -> str:
    subject = ledger.subject
    if ledger.no_server and not subject.place.document.syntax.language.grammar:
        raise Unsupported(ledger.no_server)
    confirmed, unconfirmed = ledger.places(Verdict.CONFIRMED), ledger.having(Verdict.UNCONFIRMED)
    listed = [*confirmed, *(hit.place for hit in unconfirmed)]
    files = {place.document.path for place in listed}
    apart = []
    if unrelated := ledger.count(Verdict.UNRELATED):
        apart.append(f"{unrelated} that resolve to something else")
    if text := ledger.count(Verdict.TEXT):
        apart.append(f"{text} in comments and strings")
    head = f"{len(confirmed)} confirmed, {len(unconfirmed)} unconfirmed in {count(len(files), 'file')}"
    lines = [head + (f" (not listed: {', '.join(apart)})" if apart else "")]
    if others := [place.text for place in listed if place.text != subject.name]:
        lines.append(f"{len(others)} spelt otherwise: {some(list(dict.fromkeys(others)), 3)}")
    if bases := subject.family.bases:
        owners = await relations.enclosing(bases)
        labels = [f"{base.document.name}#{owner}.{base.text}" for base, owner in zip(bases, owners, strict=True)]
        lines.append(f"counted as one with {some(labels, 3)} and its overrides")
    if subject.rules.is_special(subject.name):
        lines.append("implicit uses are not listed; for a constructor, ask about its class")
    lines += [ledger.no_server] if ledger.no_server else []
    lines += [f"incomplete: {gap}" for gap in ledger.gaps[:5]]
    rows = await many_place_rows(confirmed)
    if may_fit(rows[offset:], offset, len(rows)):
        rows[offset:] = await rich_rows(confirmed[offset:], enclosures)
    return grouped("\n".join(lines), rows + await unconfirmed_rows(unconfirmed, enclosures, rows), offset)
