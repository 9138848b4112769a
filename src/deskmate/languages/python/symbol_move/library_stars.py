"""A star import of a library may bring anything, also under the name of a builtin, as `pow` of `math` has."""

import builtins
from collections.abc import Iterator
from keyword import iskeyword

from deskmate.languages.python.symbol_move.definition import MovedCode
from deskmate.languages.python.symbol_move.namespace import Namespace
from deskmate.languages.python.symbol_move.naming import ModuleNames
from deskmate.languages.rewrites import Rewrites
from deskmate.languages.symbol_moves import SymbolMove
from deskmate.text.positions import Span
from deskmate.text.wording import some

_BUILTINS = {name for name in dir(builtins) if not name.startswith("_") and not iskeyword(name)}


def captured_builtins(move: SymbolMove, code: MovedCode, names: ModuleNames, rewrites: Rewrites) -> Iterator[str]:
    """Where code that uses builtins is under other such imports than it was."""
    old, new = (Namespace(rewrites.source(path), path) for path in (move.old, move.new))
    readers = [(code.namespace, code.spans)]
    if move.new in move.files.paths and (source := move.files.read(move.new)):
        readers.append((Namespace(source, move.new), [Span(0, len(source.text))]))
    now = _libraries(new, names)
    for namespace, spans in readers:
        for library in sorted(now.keys() ^ _libraries(namespace, names).keys()):
            words = (word for word in namespace.words_in(spans) if word in _BUILTINS)
            used = [word for word in words if not namespace.bindings(word) and namespace.reads_in(word, spans)]
            home = new if library in now else old
            if used and (star := _libraries(home, names).get(library)):
                where = move.label(home.path, home.source, star.start)
                yield f"{where} (if {library} has its own {some(used, 5)}, {move.shown(move.new)} now gets another)"


def _libraries(namespace: Namespace, names: ModuleNames) -> dict[str, Span]:
    """Those whose names it gets, at any remove, each with its own star import that leads there."""
    found: dict[str, Span] = {}
    pending = [(names.key(star.module, namespace.path), star.span) for star in namespace.stars]
    for key, span in pending:
        if not (module := names.namespace(key) if names.modules.files_of(key) else None):
            found[key] = span
        elif not module.exports.closed:
            further = ((names.key(star.module, module.path), span) for star in module.stars)
            pending += [each for each in further if each not in pending]
    return found
