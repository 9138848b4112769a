"""Carrying a JavaScript rename through the modules that pass the name on.

TypeScript stops at the first, with `export { new as old }` or `module.exports = { old: new }`, so that most of a
project would go on using the old name.
"""

from collections.abc import Awaitable, Callable, Collection

from deskmate.analysis.mentions import in_import, in_module_exports, is_required
from deskmate.analysis.places import Place

Texts = dict[Place, str]


async def carried_through(
    proposed: Texts, uses: Collection[Place], new: str, rename_at: Callable[[Place], Awaitable[Texts]]
) -> Texts | None:
    """The text for each place, or None if the server's own proposal is to stand."""
    listed = {use for use in uses if in_import(use.document, use.span.start)}
    common = {use for use in uses if is_required(use.document, use.span.start)}
    common |= {use for use in uses if in_module_exports(use.document, use.span.start)}
    texts, pending = dict(proposed), {place for place in listed | common if proposed.get(place) != new}
    if not pending:
        return None
    while pending:  # what the server has reached comes first, since each answer covers that module's importers
        place = min(pending & texts.keys() or pending)
        texts = await rename_at(place) | texts | {place: new}
        pending = {other for other in pending if texts.get(other) != new}
    if all(text == new for text in texts.values()):
        return dict.fromkeys(uses, new) | texts
    # An object keeps the old name as a key, and may be the very thing that `require` gives.
    return None if common else texts
