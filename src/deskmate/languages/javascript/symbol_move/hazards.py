"""What may depend on which module a symbol is in, without importing it from there."""

import os
import re
from collections.abc import Iterator

from deskmate.languages.javascript.modules import JavaScriptModules, split_extension
from deskmate.languages.javascript.symbol_move.declarations import MovedDeclarations
from deskmate.languages.javascript.symbol_move.module import EsModule
from deskmate.languages.moves import Certainty, Reference
from deskmate.languages.symbol_moves import SymbolMove

_SERVER, _CLIENT = "use server", "use client"
_HOOK = re.compile(r"use[A-Z]")


def changed_sides(move: SymbolMove, code: MovedDeclarations, new: EsModule) -> Iterator[Reference]:
    """React runs code on the server or in the browser by its file's directive. A new file gets that of the old one."""
    if not new.text.strip() or all(map(code.module.is_type, move.names)):
        return
    was, now = ({each.children[0].text[1:-1] for each in module.directives} for module in (code.module, new))
    if _SERVER in was ^ now:
        raise move.refusal(f'only one of the two files says "{_SERVER}", so it would be run on the other side')
    needs_client = code.has_markup or any(map(_HOOK.match, code.module.words_in(code.spans)))
    if _CLIENT in now - was or (_CLIENT in was - now and needs_client):
        reason = f'only one of the two files says "{_CLIENT}"'
        yield Reference(code.statements[0].span, None, Certainty.LIKELY, reason)


def changed_mocks(move: SymbolMove, modules: JavaScriptModules, test: EsModule) -> Iterator[Reference]:
    reasons = {move.old: "mocks the module that it has left", move.new: "mocks the module that it has come to"}
    for specifier in test.mocked_specifiers():
        for path in reasons.keys() & modules.resolve(specifier.text[1:-1], test.path):
            yield Reference(specifier.span, None, Certainty.LIKELY, reasons[path])


def is_a_packages_face(move: SymbolMove) -> bool:
    """Whether the old file is the `index` beside a package.json, or in the `src` there."""
    folder, stem = os.path.split(split_extension(move.old)[0])
    package = os.path.dirname(folder) if os.path.basename(folder) == "src" else folder
    return stem == "index" and os.path.join(package, "package.json") in move.files.paths
