"""JavaScript's and TypeScript's part in a move. Any file can be imported: a stylesheet or an image too."""

import os
import re
from collections.abc import Iterable, Iterator
from functools import cached_property

from deskmate.base.errors import Refused
from deskmate.languages.files import FileSet, joined, relative_path
from deskmate.languages.javascript.commands import command_references
from deskmate.languages.javascript.computed_imports import COMPUTED_IMPORT, computed_references
from deskmate.languages.javascript.configuration import substitute
from deskmate.languages.javascript.conventions import OF_THE_FILE, manual_mock
from deskmate.languages.javascript.modules import (
    JavaScriptModules,
    compiled_name,
    dotted_path,
    is_relative,
    split_extension,
)
from deskmate.languages.moves import DEPENDS_ON_ITS_PLACE, Certainty, Move, Reference, ReferenceFinder, is_program_text
from deskmate.syntax.nodes import Node
from deskmate.syntax.parsed import Parsed
from deskmate.text.positions import Span
from deskmate.text.words import occurrences
from deskmate.wire.roots import within

_QUOTED = re.compile(r"""(?<=(["'`]))(?:\.\.?/[^"'`\n]*|[\w.@~#$][^"'`\s]*)(?=\1)""")
_TAKES_SPECIFIER = re.compile(r"import|require|resolve|URL|glob|\w*[mM]ock\w*|\w+Actual")
# For text that has no nodes: a comment, a document, or a component in a language without a grammar.
_AS_SPECIFIER = re.compile(rf"(?:\b(?:from|import|module)\s*|path=|\b(?:{_TAKES_SPECIFIER.pattern})(?:<.*>)?\(\s*).\Z")
_NEVER_IMPLIED = (".cjs", ".mjs")
_DECLARATIONS = {".js": ".d.ts", ".mjs": ".d.mts", ".cjs": ".d.cts"}


def companions(files: FileSet, old: str, new: str) -> dict[str, str]:
    """A script and its declarations are one module, and its manual mock has to be beside it."""
    (stem, extension), (new_stem, new_extension) = split_extension(old), split_extension(new)
    other = (_DECLARATIONS | {value: key for key, value in _DECLARATIONS.items()}).get(extension)
    found = {stem + other: new_stem + other} if other and extension == new_extension else {}
    return {was: now for was, now in (found | {manual_mock(old): manual_mock(new)}).items() if was in files.paths}


class JavaScriptReferences(ReferenceFinder):
    """Each specifier keeps its style: relative or aliased, with an extension or none, `index` written or not."""

    pattern = COMPUTED_IMPORT

    def __init__(self, move: Move) -> None:
        super().__init__(move)
        self._before = JavaScriptModules(move.before)
        self._stem = move.old if move.is_folder else split_extension(move.old)[0]
        self._is_index = os.path.basename(self._stem) == "index" and not move.is_folder

    @cached_property
    def _after(self) -> JavaScriptModules:
        """Not before the settings files have been rewritten."""
        return JavaScriptModules(self.move.after)

    @cached_property
    def _by_last_name(self) -> dict[str, list[tuple[str, str]]]:
        """Each module's old and new path, as a specifier would end."""
        found: dict[str, list[tuple[str, str]]] = {}
        for paths in self.move.files.items():
            old, new = (split_extension(path)[0].replace(os.sep, "/") for path in paths)
            was, now = old.removesuffix("/index"), new.removesuffix("/index")
            found.setdefault(was.rpartition("/")[2], []).append((was, now))
            if was != old:
                found.setdefault("index", []).append((old, new))
        return found

    def words(self) -> set[str]:
        """Also each alias that stands for a part of the path, so that a specifier can leave that out."""
        words = {os.path.basename(self._stem)}
        if self._is_index:
            words.add(os.path.basename(os.path.dirname(self._stem)))
        configurations = (path for name in ("tsconfig", "jsconfig", "package") for path in self._named(name))
        for folder in {self.move.before.root, *map(os.path.dirname, configurations)}:
            for pattern, path in self._before.aliases.at(folder):
                start, star, _ = path.partition("*")
                if within(start, self.move.old) or (not star and self._leads_here(pattern, folder)):
                    words.add(pattern.partition("*")[0].rstrip("/"))
        return words - {""}

    def _named(self, stem: str) -> list[str]:
        return self.move.before.named(f"{stem}.json")

    def _leads_here(self, specifier: str, folder: str) -> bool:
        return any(path in self.move.files for path in self._before.resolve(specifier, os.path.join(folder, "_")))

    async def check(self) -> None:
        move = self.move
        specifier = f"./{os.path.basename(move.new if move.is_folder else split_extension(move.new)[0])}"
        others = [each for each in self._before.resolve(specifier, move.new) if each not in move.files]
        is_module = compiled_name(move.new).endswith("js") and not move.new.endswith(".d.ts")
        if is_module and any(split_extension(each)[0] != split_extension(move.new)[0] for each in others):
            other = relative_path(others[0], move.before.root)
            raise Refused(f"nothing was changed: there is a module {other} already, and one would hide the other")

    def neighbours(self) -> Iterable[str]:
        """`.` and `..` name an index file with no word at all."""
        if not self._is_index:
            return ()
        inside = self.move.before.under(os.path.dirname(self._stem))
        return (path for path in inside if compiled_name(path).endswith(("js", ".vue", ".svelte", ".astro")))

    def references(self, source: Parsed, path: str) -> Iterator[Reference]:
        text, family = source.text, source.language.family
        if family == "javascript" and self.move.changes_folder(path):
            for span in (span for word in OF_THE_FILE for span in occurrences(text, word)):
                if is_program_text(source, span.start):
                    yield Reference(span, None, Certainty.POSSIBLE, DEPENDS_ON_ITS_PLACE)
        if family == "javascript":
            yield from self._other_module_system(source, path)
            yield from self._joined_paths(source, path)
            yield from computed_references(self.move, source, path)
        yield from command_references(self.move, self._before, source, path)
        for found in _QUOTED.finditer(text):
            span, written = Span(*found.span()), found[0]
            if family == "json" and text.startswith(":", span.end + 1):  # such as a public name under `exports`
                continue
            if os.path.basename(path) == "package.json" and (built := self._as_built(written, path)):
                yield Reference(span, built, Certainty.LIKELY, "may be what it is built to")
                continue
            new = self._respelled(written, path, in_settings=family == "json")
            guess = self._through_unknown_alias(written, path) if not new and family != "json" else None
            if (new or guess or written) == written:
                continue
            if guess:
                yield Reference(span, guess, Certainty.LIKELY, "an alias that no tsconfig.json has")
            elif _is_specifier(source, span) and (is_relative(written) or not is_program_text(source, span.start)):
                yield Reference(span, new)
            elif "/" in written and written.strip("./") and self._before.resolve(written, path):
                certainty = Certainty.CERTAIN if family == "json" else Certainty.LIKELY
                yield Reference(span, new, certainty, "a string that leads to it")

    def _other_module_system(self, source: Parsed, path: str) -> Iterator[Reference]:
        if path not in self.move.files or not source.root:
            return
        was, now = self._before.aliases.module_system(path), self._after.aliases.module_system(self.move.files[path])
        if was and now and was != now:
            reason = f"Node now loads it as {now}, and did as {was}"
            yield Reference(Span(0, 0), None, Certainty.LIKELY, reason)

    def _joined_paths(self, source: Parsed, path: str) -> Iterator[Reference]:
        """`__dirname + "/lib/a"` and `join(__dirname, "lib", "a")`, in a file that stays."""
        for span in occurrences(source.text, "__dirname") if path not in self.move.files else ():
            parts = _strings_after(node) if (node := source.node_at(span)) else []
            specifier = "/".join([".", *(part.text.strip("\"'/") for part in parts)])
            if parts and self._leads_here(specifier, os.path.dirname(path)):
                written = Span(parts[0].start, parts[-1].end)
                yield Reference(written, None, Certainty.POSSIBLE, "a path that is put together, and leads to it")

    def _respelled(self, written: str, path: str, *, in_settings: bool) -> str | None:
        """None if the specifier is not the project's."""
        move = self.move
        specifier, mark, query = written.partition("?")
        importer = move.path_after(path)
        folder = os.path.dirname(importer)
        if in_settings and not is_relative(specifier):
            return None
        targets = self._before.resolve(specifier, path)
        if not targets:  # a generated file, a pattern or a template
            if not is_relative(specifier):
                return None
            place = move.path_after(joined(os.path.dirname(path), specifier))
            return written if joined(folder, specifier) == place else dotted_path(place, folder) + mark + query
        wanted = move.path_after(targets[0])
        if wanted == targets[0] and importer == path:
            return written
        if in_settings:
            return dotted_path(_forms(specifier, targets[0], wanted)[0], folder) + mark + query
        return specifier_like(self._after, specifier, targets[0], wanted, importer) + mark + query

    def _through_unknown_alias(self, written: str, path: str) -> str | None:
        """For `@/lib/money` or `@lib/money`, which a bundler's own settings may lead here."""
        first, _, rest = written.partition("/")
        if not rest or first[0] not in "@~#$":
            return None
        return self._below(first[0] if first[1:] else f"{first}/", written, path)

    def _as_built(self, written: str, path: str) -> str | None:
        """For `dist/cli.js`, where the project has no such file."""
        first, slash, _ = written.removeprefix("./").partition("/")
        if not slash or not written.endswith(("js", ".d.ts")) or self._before.resolve(f"./{written}", path):
            return None
        start = written[: written.index(f"{first}/")] + f"{first}/"
        new = self._below(start, written, path)
        return new if new and new.startswith(start) else None

    def _below(self, start: str, written: str, path: str) -> str | None:
        """The new spelling, if `start` stands for some folder around a file that moves."""
        stem, extension = split_extension(written.removeprefix(start))
        for was, now in self._by_last_name.get(stem.rpartition("/")[2], ()):
            if was.endswith(f"/{stem}") and was != now:
                base = was.removesuffix(stem)
                if now.startswith(base):
                    return start + now.removeprefix(base) + extension
                return dotted_path(now, os.path.dirname(self.move.path_after(path))) + extension
        return None


def _strings_after(node: Node) -> list[Node]:
    """Those that follow it in a sum, a template or a list of arguments, if nothing else does."""
    node = node.parent if node.parent and node.parent.kind == "template_substitution" else node
    if not node.parent or node.parent.kind not in ("binary_expression", "template_string", "arguments"):
        return []
    following = [each for each in node.parent.children if each.start >= node.end]
    return following if all(each.kind in ("string", "string_fragment") for each in following) else []


def _is_specifier(source: Parsed, content: Span) -> bool:
    quoted = Span(content.start - 1, content.end + 1)
    string = source.node_at(quoted) if source.language.family == "javascript" else None
    holder = string.parent if string and string.span == quoted and string.kind.endswith("string") else None
    if not string or not holder or holder.has_error:
        return bool(_AS_SPECIFIER.search(source.text, max(0, content.start - 80), content.start))
    if holder.kind != "arguments" or not holder.parent:
        return string.field_name == "source" or holder.kind == "module"
    callee = holder.parent.field("function") or holder.parent.field("constructor")
    name = callee and source.node_at(callee.end - 1)
    return bool(name and holder.children[0] == string and _TAKES_SPECIFIER.fullmatch(name.text))


def specifier_like(modules: JavaScriptModules, specifier: str, target: str, wanted: str, importer: str) -> str:
    """What `importer` writes for the file `wanted`, in the style of a specifier that has led to `target`."""
    folder, forms = os.path.dirname(importer), _forms(specifier, target, wanted)
    unchanged = [] if _needs_extension(target, wanted) else [specifier]
    candidates = [*unchanged, *_aliased(modules, specifier, forms, folder), *(dotted_path(f, folder) for f in forms)]
    return next((each for each in candidates if modules.resolve(each, importer)[:1] == (wanted,)), candidates[-1])


def _aliased(modules: JavaScriptModules, specifier: str, forms: list[str], folder: str) -> Iterator[str]:
    """Through the same alias as before if that will do, or else through another of a folder."""
    aliases = [] if is_relative(specifier) else modules.aliases.at(folder)
    same = [alias for alias in aliases if substitute(specifier, alias.pattern, "") is not None]
    for alias in same + [alias for alias in aliases if "*" in alias.pattern and alias.pattern[0] in "@~#$"]:
        for form in forms:
            if found := substitute(form, alias.path, alias.pattern):
                yield found.replace(os.sep, "/")


def _forms(specifier: str, target: str, wanted: str) -> list[str]:
    """The paths by which a file can be named, the most like the old specifier first."""
    written, (stem, extension) = split_extension(specifier)[1], split_extension(wanted)
    if written and written == split_extension(target)[1]:
        return [wanted if written == extension else compiled_name(wanted), wanted]
    if _needs_extension(target, wanted) or (written and compiled_name(target).endswith(written.removesuffix("x"))):
        return [compiled_name(wanted), wanted]
    short = [os.path.dirname(stem)] if os.path.basename(stem) == "index" and not specifier.endswith("/index") else []
    return [*short, stem, compiled_name(wanted), wanted]


def _needs_extension(target: str, wanted: str) -> bool:
    """Node tries neither `.cjs` nor `.mjs` by itself."""
    return compiled_name(wanted).endswith(_NEVER_IMPLIED) and not compiled_name(target).endswith(_NEVER_IMPLIED)
