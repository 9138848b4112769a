"""Rewriting the matches of a structural pattern."""

import asyncio
from functools import cache

from deskmate.analysis.ledger.occurrences import Occurrence, hint, unconfirmed
from deskmate.analysis.places import Place
from deskmate.analysis.structure import StructureSearch
from deskmate.analysis.targets import Targets
from deskmate.base.errors import BadInput, NotFound, Refused
from deskmate.documents.document import Document
from deskmate.documents.draft import Drafts
from deskmate.documents.project import ProjectFiles
from deskmate.edits.choices import excerpt, left_lines
from deskmate.edits.rename import Refactoring
from deskmate.syntax.capture_effects import changed_effect
from deskmate.syntax.matching import StructureMatch
from deskmate.syntax.parsed import Parsed
from deskmate.syntax.patterns import METAVARIABLE, tidied, variable_of
from deskmate.syntax.rewriting import Rewritten, Template, Unsafe, rewrite
from deskmate.text.positions import Span, check_lines
from deskmate.text.wording import count
from deskmate.wire.roots import within


class StructureRewriter:
    """In a folder, a file, a symbol or some lines."""

    def __init__(self, drafts: Drafts, targets: Targets, search: StructureSearch, project: ProjectFiles) -> None:
        self._drafts, self._targets, self._search, self._project = drafts, targets, search, project

    async def plan(self, text: str, pattern: str, replacement: str) -> Refactoring:
        pattern, replacement = tidied(pattern), tidied(replacement)
        _check_variables(pattern, replacement)
        target = await self._targets.resolve(text)
        template_in = cache(lambda language: Template(pattern, replacement, language))
        effects: dict[str, list[Occurrence]] = {}

        def is_wanted(path: str) -> bool:
            return path == target.path or within(path, target.path)

        def rewritten(document: Document, source: Parsed, matches: list[StructureMatch]) -> Rewritten:
            lines = target.lines and check_lines(target.lines, document.name, document.line_count)
            if target.symbols:
                lines = range(target.symbols[0].lines.start, target.symbols[-1].lines.stop)
            start, end = document.span_of(lines) if lines else (0, len(document.text))
            matches = [match for match in matches if start <= match.span.start and match.span.end <= end]
            try:
                result = rewrite(source, matches, template_in(document.language))
            except Unsafe as error:
                place = Place(document, Span(error.offset, error.offset))
                raise Refused(f"nothing was changed: {error}, at {place.label} {excerpt(place)}") from None
            staying = {span for span, _ in result.skipped}
            changed = (changed_effect(source, match, replacement) for match in matches if match.span not in staying)
            effects[document.path] = [hint(Place(document, span), why) for span, why in filter(None, changed)]
            return result

        hits = await self._search.find(pattern, is_wanted, rewritten)
        draft = self._drafts.new()
        for document, result in hits.files:
            if result.edits:
                draft.check_still(document.path)
                draft.edit(document.path, result.edits)
                await asyncio.sleep(0)
        total = sum(result.count for _, result in hits.files)
        skipped = [unconfirmed(Place(each, span), why) for each, result in hits.files for span, why in result.skipped]
        gaps = [*hits.gaps[:5], *self._project.describe(self._project.uncovered(is_wanted))]
        if not total and not skipped:
            raise NotFound("\n".join([f"nothing was changed: the pattern has 0 matches in {text}", *hits.notes, *gaps]))
        summary = f"rewrote {count(total, 'match', 'matches')}"
        left = [*skipped, *(each for hints in effects.values() for each in hints)]
        return Refactoring(draft.plan(), [summary, *hits.notes], left_lines(left, gaps))


def _check_variables(pattern: str, replacement: str) -> None:
    known = {found[0] for found in METAVARIABLE.finditer(pattern) if variable_of(found)}
    for found in METAVARIABLE.finditer(replacement):
        if found[0] not in known:
            listing = f"it captures {', '.join(sorted(known))}" if known else "it captures nothing"
            raise BadInput(f"`rewrite` has {found[0]}, which the pattern does not capture; {listing}")
