"""Java, whose server knows what a name means, and is no safe guide to what a rename must change."""

import os
import re

from deskmate.languages.files import FileSet, joined
from deskmate.languages.java.moves import JavaReferences
from deskmate.languages.java.packages import imports_of
from deskmate.languages.mentions import Kind, Mention, Role, SharedImport, word_set
from deskmate.languages.moves import Move, ReferenceFinder
from deskmate.languages.rules import C_NAME, LanguageRules
from deskmate.syntax.parsed import Parsed
from deskmate.text.positions import Span

_KEYWORDS = word_set(
    "_ abstract assert boolean break byte case catch char class const continue default do double else enum extends "
    "false final finally float for goto if implements import instanceof int interface long native new null package "
    "private protected public return short static strictfp super switch synchronized this throw throws transient "
    "true try void volatile while"
)
_SPECIAL = word_set("serialVersionUID serialPersistentFields readResolve writeReplace readObjectNoData")
_MAIN, _SERVICES = os.sep.join(("", "src", "main", "java", "")), os.path.join("META-INF", "services")
_BESIDE = ("src/test/java", "src/main/resources", "src/test/resources")
_GETTER = re.compile(r"(?:get|is)([A-Z])(\w*)")
_REFLECTING = re.compile(
    "Method|Field|Property|Handle|Updater|find(?:Virtual|Static|Special)|forName|loadClass|valueOf"
)


class JavaRules(LanguageRules):
    """A file is named after its class, and its folder after its package."""

    name_pattern = C_NAME
    has_overloads = True
    names_files_after_types = True
    renames_by_ledger = True
    template_languages = ("html", "xhtml", "xml", "jsp", "jspx", "ftl", "ftlh", "vm")
    template_use = r"(?:\*\{|[$#*]\{[^}\n]*?\.)@@\b"

    def is_name(self, name: str, kind: Kind) -> bool:
        return super().is_name(name, kind) and name[0] not in "#'" and (kind is Kind.OTHER or name not in _KEYWORDS)

    def is_special(self, name: str) -> bool:
        return name in _SPECIAL

    def template_spelling(self, name: str) -> str:
        """The property that a getter gives."""
        getter = _GETTER.fullmatch(name)
        return getter[1].lower() + getter[2] if getter else ""

    def respelled(self, spelling: str, old: str, new: str) -> str | None:
        is_property = spelling == self.template_spelling(old)
        return (self.template_spelling(new) or None) if is_property else None

    def mention(self, source: Parsed, span: Span) -> Mention:
        """A string names code in an annotation, in a call that reflects, and after a package."""
        mention = super().mention(source, span)
        if mention.role is Role.STRING and not source.text.endswith(".", 0, span.start):
            node = source.node_at(span)
            user = node.closest("annotation", "method_invocation") if node else None
            name = user.field("name") if user else None
            mention.looked_up = bool(user and name and (user.kind == "annotation" or _REFLECTING.search(name.text)))
        elif mention.role is Role.CODE and source.text[span.start].islower() and (node := source.node_at(span)):
            is_inner = source.text.startswith(".", span.end)
            if node.closest("package_declaration") or (is_inner and node.closest("import_declaration")):
                mention.role = Role.SIGN  # part of a package's name, which the server does not resolve
        return mention

    def namesakes(self, source: Parsed, declaration: Span) -> list[Span]:
        declared = source.enclosing(declaration.start)
        if not declared or declared.name_span != declaration:
            return []
        if constructors := [each.name_span for each in declared.children if each.kind == "Constructor"]:
            return constructors if declared.kind in ("Class", "Enum") else []
        owner = source.node_at(declared.parent.name_span) if declared.parent else None
        if not owner or not owner.parent or owner.parent.kind != "record_declaration" or not declared.parent:
            return []
        same = [each for each in declared.parent.children if each.name == declared.name]
        tied = [each.name_span for each in same if each.kind == "Field" or each.overload in ("", "()")]
        return tied if declaration in tied and declared.kind != "Constructor" else []

    def is_a_component(self, source: Parsed, declaration: Span) -> bool:
        name = source.node_at(declaration)
        listed = name.closest("formal_parameters") if name else None
        return bool(listed and listed.parent and listed.parent.kind == "record_declaration")

    def claims_to_override(self, source: Parsed, method: Span) -> bool:
        name = source.node_at(method)
        parts = name.parent.children if name and name.parent and name.parent.kind == "method_declaration" else []
        marks = (mark.text for part in parts if part.kind == "modifiers" for mark in part.children)
        return not {"@Override", "@java.lang.Override"}.isdisjoint(marks)

    def shared_imports(self, source: Parsed, name: str) -> list[SharedImport]:
        named = (each for each in imports_of(source) if each.is_static and not each.is_wildcard)
        return [
            SharedImport(each.parts[-1].span, each.parts[-2].span, f";\nimport static {each.name.removesuffix(name)}")
            for each in named
            if len(each.parts) > 1 and each.parts[-1].text == name
        ]

    def companions(self, files: FileSet, old: str, new: str) -> dict[str, str]:
        """A package takes along its resources, and its tests, which may use what it keeps to itself. A service's
        list of providers is named after the service."""
        if _MAIN not in old or _MAIN not in new:
            return {}
        (module, before), (new_module, after) = old.rsplit(_MAIN, 1), new.rsplit(_MAIN, 1)
        if files.is_folder(old):
            pairs = [(joined(module, f"{each}/{before}"), joined(new_module, f"{each}/{after}")) for each in _BESIDE]
            moved = {path: now + path[len(was) :] for was, now in pairs for path in files.under(was)}
        else:
            moved = {}
        for path in files.under(old):
            names = (each.removesuffix(".java").replace(os.sep, ".") for each in (before, after))
            inner = path[len(old) :].removesuffix(".java").replace(os.sep, ".")
            was, now = (name + inner for name in names)
            services = (each for each in files.named(was) if os.path.dirname(each).endswith(_SERVICES))
            moved |= {each: os.path.join(os.path.dirname(each), now) for each in services if was != now}
        return moved

    def reference_finder(self, move: Move) -> ReferenceFinder:
        return JavaReferences(move) if any(path.endswith(".java") for path in move.files) else ReferenceFinder(move)
