"""The surface of a file in any language that has a grammar, from its outline."""

import os
from bisect import bisect_right
from collections.abc import Iterator, Sequence, Set
from typing import NamedTuple

from deskmate.languages.files import FileSet
from deskmate.languages.registry import rules_for
from deskmate.languages.surfaces.parts import UNKNOWN_PART, EditedSource, PureMove, SurfacePart, longest_word, words_in
from deskmate.syntax.declarations import CALLABLES, Declaration, walk
from deskmate.syntax.nodes import Node
from deskmate.syntax.parsed import Parsed
from deskmate.text.positions import Span

_CONTAINERS = ("Namespace", "Module", "Package")


class ImportClue(NamedTuple):
    """A file that imports a certain module has this word, or else lies below this folder."""

    word: str
    folder: str = ""


class SurfaceReader:
    """These defaults hold for any language: all is shared, and a function's body may decide its type."""

    settings_files: tuple[str, ...] = ()  # names of files that bear on every file's check
    members_need_no_owner = True  # a method can be called on a type that does not declare it, as a trait's can

    def read(self, source: Parsed, path: str, *, infers_returns: bool) -> list[SurfacePart]:
        """`infers_returns` says that the checker takes a function's type from its body if none is written."""
        if not source.root:
            return [UNKNOWN_PART._replace(text=source.text)]
        parts, start = list[SurfacePart](), 0
        comments = source.captures("regions").get("comment", [])
        idle = [comment.span for comment in comments if not self.comment_matters(comment.text, path)]
        marked = source.captures("surface")
        labels = [label.span for label in marked.get("label", ())]
        idle += (*self._idle_bodies(source), *(node.span for node in marked.get("idle", ())))
        unshown, unmentioned = _merged(idle), _merged(idle + labels)
        pending = sorted(source.declarations, key=lambda declaration: declaration.span, reverse=True)
        for node in source.root.children:
            while pending and pending[-1].span.end <= node.start:
                pending.pop()
            declared = []
            for declaration in reversed(pending):
                if declaration.span.start >= node.end:
                    break
                declared.append(declaration)
            span = Span(start, node.end)  # with the comments before it, which may be directives
            text, words = (
                text_without(source.text, span, unshown),
                words_in(text_without(source.text, span, unmentioned)),
            )
            parts += self.parts_of(source, path, node, SurfacePart(text, words, words), declared)
            start = node.end
        return parts

    def pure_move(self, edited: Sequence[EditedSource], files: FileSet) -> PureMove | None:
        """If all that an edit does is to move definitions and their imports. `files` are those after it."""
        return None

    def new_parameters(self, edited: Sequence[EditedSource], *, infers_returns: bool) -> str:
        """A function's name, if an edit changes only its parameters and arguments, and no call changes its type."""
        return ""

    def function_aliases(self, source: Parsed, path: str, name: str, *, infers_returns: bool) -> set[str] | None:
        """The other names that a file imports it under. None if more of its surface rests on the parameters."""
        return None

    def file_words(self, path: str) -> set[str]:
        """What another file mentions if it depends on this one being there."""
        return {longest_word(os.path.splitext(os.path.basename(path))[0])}

    def mention_patterns(self, names: Set[str]) -> list[str]:
        """For those of the names that a file uses by something other than that word. Each matches within a line."""
        return []

    def import_clues(self, path: str) -> list[ImportClue]:
        """All hold for each file that imports this one. There are none if a file can use it without an import."""
        return []

    def gives_names_by_import(self, path: str) -> bool:
        """Whether others get this file's names only after a dot, or by an import of that name or of a star."""
        return False

    def module_word(self, module: str, importer: str) -> str:
        """For such a language: the one of its `file_words` that the module of an import has."""
        return module

    def module_keys(self, path: str) -> set[str]:
        """A file that imports this one has one of them among its `import_keys`."""
        return {os.path.dirname(path), *self.file_words(path)}

    def import_keys(self, source: Parsed, path: str) -> Set[str] | None:
        """For what a file imports at any depth, or sees without an import. None if that may be anything."""
        if not source.root or source.root.has_error:
            return None
        imports = rules_for(source.language.id).imports(source)
        return words_in(" ".join(each.module for each in imports)) | {os.path.dirname(path)}

    def parts_of(
        self, source: Parsed, path: str, node: Node, shown: SurfacePart, declared: list[Declaration]
    ) -> Iterator[SurfacePart]:
        """For one statement at the top. `shown` has its text and words."""
        if not declared and source.region_at(node.start).kind == "import":
            yield from self.import_parts(node)
            return
        names = frozenset(name for each in declared for name in self._names(source, each, is_top=True))
        yield shown._replace(names=names or shown.words, steers=not declared or node.has_error)

    def import_parts(self, node: Node) -> Iterator[SurfacePart]:
        """An import that renames nothing passes on only the words that it has, which are followed anyway."""
        words, has_star = words_in(node.text), "*" in node.text
        renames = "as" in words or "=" in node.text
        is_shared = self.is_re_export(node)
        yield SurfacePart(node.text, words, words if renames else frozenset(), is_shared, steers=has_star)
        if has_star and is_shared:
            yield UNKNOWN_PART._replace(text=node.text)

    def is_re_export(self, node: Node) -> bool:
        return False

    def body_matters(self, source: Parsed, function: Declaration) -> bool:
        """Whether a change to the body can give another file an error."""
        return True

    def comment_matters(self, comment: str, path: str) -> bool:
        """Whether a checker may read types or directives from it."""
        return True

    def _idle_bodies(self, source: Parsed) -> Iterator[Span]:
        """The first character stays, to tell a function from one that has no body."""
        for each in walk(source.declarations):
            if each.kind not in CALLABLES or each.body_start is None:
                continue
            if not self.body_matters(source, each):
                yield Span(each.body_start + 1, each.span.end)

    def _names(self, source: Parsed, declaration: Declaration, *, is_top: bool) -> Iterator[str]:
        """A member is reached through its type, so that the type's name stands for it."""
        is_container = declaration.kind in _CONTAINERS and not declaration.extends and bool(declaration.children)
        if not is_container:
            yield from words_in(declaration.path[0] if is_top else declaration.name)
        extends_another = declaration.extends and not any(
            other.name == declaration.name and not other.extends for other in source.declarations
        )
        lends_members = self.members_need_no_owner and (declaration.kind == "Interface" or extends_another)
        if is_container or lends_members:
            for child in declaration.children:
                yield from self._names(source, child, is_top=False)


def _merged(spans: list[Span]) -> list[Span]:
    """In order, and without those that lie within others."""
    merged: list[Span] = []
    for span in sorted(spans):
        if merged and span.start <= merged[-1].end:
            merged[-1] = Span(merged[-1].start, max(merged[-1].end, span.end))
        else:
            merged.append(span)
    return merged


def text_without(text: str, span: Span, gaps: list[Span]) -> str:
    """The text of a span, less some merged spans and the blanks around them."""
    pieces, start = [], span.start
    for number in range(bisect_right(gaps, start, key=lambda gap: gap.end), len(gaps)):
        if gaps[number].start >= span.end:
            break
        pieces.append(text[start : gaps[number].start].strip())
        start = gaps[number].end
    return " ".join(filter(None, [*pieces, text[start : span.end].strip()]))
