"""`usages`."""

from typing import Annotated, Literal

from msgspec import Meta

from deskmate.analysis.places import Place
from deskmate.analysis.relations import Relations
from deskmate.analysis.targets import Targets
from deskmate.analysis.usages import UsageFinder, Usages
from deskmate.base.errors import BadInput
from deskmate.text.wording import count, some
from deskmate.tools.budget import Row, grouped
from deskmate.tools.source import place_rows
from deskmate.tools.tool import Arguments, Offset, tool

_UNCONFIRMED = "unconfirmed (the language server cannot resolve these)"


class UsagesArguments(Arguments, frozen=True):
    """The arguments of `usages`."""

    target: Annotated[str, Meta(description="Class.method, pkg.mod.func, path#Symbol or path:line#name")]
    kind: Literal["references", "callers", "callees", "implementations", "subtypes", "supertypes"] = "references"
    offset: Offset = 0


@tool("read")
async def usages(arguments: UsagesArguments, targets: Targets, finder: UsageFinder, relations: Relations) -> str:
    """Every use of a symbol, through imports, aliases and overrides. Hits that only share its name are left out;
    those that cannot be resolved are listed as unconfirmed."""
    target = await targets.declaration(await targets.identifier(arguments.target))
    if arguments.kind == "references":
        return _references(await finder.find(target), arguments.offset)
    if not target.place:
        raise BadInput(f"kind={arguments.kind} needs a symbol, such as Till.total or shop.py#total")

    related = await relations.find(arguments.kind, target, target.place)
    rows = place_rows(related.confirmed)
    if arguments.kind == "callers":
        names = await relations.enclosing(related.confirmed)
        rows = [row._replace(text=f"in {name}: {row.text}") for row, name in zip(rows, names, strict=True)]
    noun = "call" if arguments.kind == "callers" else arguments.kind.removesuffix("s")
    head = count(len(rows), noun) + (f", {len(related.unconfirmed)} unconfirmed" if related.unconfirmed else "")
    if arguments.kind == "callers" and target.place.text.startswith("__") and target.place.text.endswith("__"):
        related.gaps.append("implicit calls are not listed; for a constructor, ask about its class")
    head = "\n".join([head, *(f"incomplete: {gap}" for gap in related.gaps)])
    return grouped(head, rows + _unconfirmed(related.unconfirmed), arguments.offset)


def _unconfirmed(places: list[Place] | set[Place]) -> list[Row]:
    return place_rows(sorted(places), _UNCONFIRMED)


def _references(found: Usages, offset: int) -> str:
    files = {place.document.path for place in found.confirmed | found.unconfirmed}
    apart = [f"{found.elsewhere} that resolve to something else"] * bool(found.elsewhere)
    apart += [f"{found.in_prose} in comments and strings"] * bool(found.in_prose)
    head = f"{len(found.confirmed)} confirmed, {len(found.unconfirmed)} unconfirmed in {count(len(files), 'file')}"
    lines = [head + (f" (not listed: {', '.join(apart)})" if apart else "")]
    if found.family and found.family.bases:
        lines.append(f"counted as one with {some([base.label for base in found.family.bases], 3)} and its overrides")
    if found.name.startswith("__") and found.name.endswith("__"):
        lines.append("implicit uses are not listed; for a constructor, ask about its class")
    lines += [f"incomplete: {gap}" for gap in found.gaps[:5]]
    return grouped("\n".join(lines), place_rows(sorted(found.confirmed)) + _unconfirmed(found.unconfirmed), offset)
