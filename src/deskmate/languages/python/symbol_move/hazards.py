"""What may depend on which module a symbol is in, without importing it from there."""

import builtins
import os
import re
import sys
from collections.abc import Iterator
from itertools import islice
from keyword import iskeyword

from deskmate.languages.imports import Import
from deskmate.languages.mentions import word_set
from deskmate.languages.moves import Certainty, Reference, is_quoted
from deskmate.languages.paragraphs import is_inside
from deskmate.languages.python.calls import decorator_option
from deskmate.languages.python.frameworks import application_of, fixtures_reason, lost_fixtures
from deskmate.languages.python.modules import PythonModules, key_of
from deskmate.languages.python.scopes import is_main_guard
from deskmate.languages.python.symbol_move.definition import MovedCode
from deskmate.languages.python.symbol_move.namespace import Namespace, Timing
from deskmate.languages.python.symbol_move.naming import ModuleNames
from deskmate.languages.rewrites import Rewrites
from deskmate.languages.symbol_moves import NOT_RUN_FIRST, SymbolMove
from deskmate.syntax.nodes import Node
from deskmate.syntax.parsed import Parsed
from deskmate.text.positions import Span
from deskmate.text.words import occurrences
from deskmate.wire.roots import within

_OF_THE_MODULE = ("__name__", "__doc__", "__file__", "__path__", "__package__", "__spec__", "globals")
_TEST_SET_UP = ("pytestmark", "setup_module", "setUpModule", "setup_function")
_OF_A_SCRIPT = ("print", "input", "exit", "quit", "main")
_OF_A_SYSTEM = word_set("ctypes curses fcntl grp msvcrt pty pwd resource termios tkinter tty winreg winsound")
_MAKING_NAMES = ("globals()", "modules[__name__]", "exec(")
_LISTING_NAMES = ("globals", "vars", "dir", "locals")


def uses_of_the_module(move: SymbolMove, code: MovedCode) -> Iterator[Reference]:
    """Moved code that looks at its module, and code that stays and goes through the module's names."""
    is_beside = os.path.dirname(move.old) == os.path.dirname(move.new)
    for word in _OF_THE_MODULE:
        for read in code.reads_of(word) if word != "__package__" or not is_beside else ():
            yield Reference(read.span, None, Certainty.LIKELY, f"{word} is now that of another module")
    for word in _LISTING_NAMES:
        for read in code.reads_elsewhere(word):
            is_of_module = word == "globals" or read.timing is Timing.LOAD
            if is_of_module and code.namespace.text.startswith("()", read.span.end):
                yield Reference(read.span, None, Certainty.LIKELY, "this may look for it among the globals")


def made_names(code: MovedCode) -> Iterator[Reference]:
    """Those that the code reads and that nothing binds, in a module that makes names while it runs."""
    namespace = code.namespace
    for word in namespace.words_in(code.spans) if any(sign in namespace.text for sign in _MAKING_NAMES) else ():
        is_known = namespace.bindings(word) or hasattr(builtins, word) or word.startswith("__")
        is_variable = word.isidentifier() and not iskeyword(word)
        for read in code.reads_of(word)[:1] if is_variable and not is_known and not namespace.stars else ():
            yield Reference(read.span, None, Certainty.LIKELY, "its old module may make this name when it runs")


def preparations(code: MovedCode) -> Iterator[Reference]:
    """Statements that stay, and that set up something imported which the moved code uses, or a moved test's run."""
    namespace = code.namespace
    imported = (name for name in code.needs if any(map(namespace.import_at, namespace.bindings(name))))
    reads = (read.span for name in imported for read in code.reads_elsewhere(name) if read.timing is Timing.LOAD)
    spans = [span for span in reads if _is_acted_on(span, namespace)][:1]
    if any(name.lower().startswith("test") for name in code.names):
        spans += (span for name in _TEST_SET_UP for span in namespace.bindings(name))
        functions = (each.field("definition") for each in namespace.statements if each not in code.statements)
        spans += (option.span for each in functions if each and (option := decorator_option(each, "autouse")))
    return (Reference(span, None, Certainty.LIKELY, NOT_RUN_FIRST) for span in spans)


def fixtures_left_behind(move: SymbolMove, code: MovedCode) -> Iterator[Reference]:
    tests = [span for name in code.names if name.lower().startswith("test") for span in code.namespace.bindings(name)]
    for path in lost_fixtures(move.files, move.old, move.new) if tests else ():
        yield Reference(tests[0], None, Certainty.LIKELY, fixtures_reason(move.files, path))


def migrations_left_behind(move: SymbolMove, source: Parsed, path: str) -> Iterator[Reference]:
    """A model's label and table are named after the application that it is in."""
    application = application_of(path)
    if application and within(move.old, application) and not within(move.new, application):
        names = (span for name in move.names for span in occurrences(source.text, name) if is_quoted(source.text, span))
        for span in islice(names, 1):
            yield Reference(span, None, Certainty.LIKELY, "it leaves this application, so its label and table change")


def _is_acted_on(name: Span, namespace: Namespace) -> bool:
    """By a statement such as `logging.basicConfig()` or `os.environ["MODE"] = "dev"`."""
    statement = namespace.statement_at(name)
    is_called = statement.children[0].kind == "call" and namespace.text.startswith(".", name.end)
    return statement.start == name.start and (is_called or namespace.is_changed(name))


def strings_that_leave(move: SymbolMove, code: MovedCode) -> Iterator[Reference]:
    """Those that move, and name a global that stays. One that is for `pickle` stops the move."""
    namespace = code.namespace
    words = (word for word in namespace.words_in(code.spans) if word not in code.bound and namespace.bindings(word))
    strings = {span: word for word in words for span in namespace.strings_naming(word) if is_inside(span, code.spans)}
    for span, word in strings.items():
        if namespace.is_in_function(span):
            raise move.refusal(f"{code.label(span)} has pickle look for {word} in the class's module", [word])
        yield Reference(span, None, Certainty.LIKELY, "it may now be looked up in another module")


def new_requirements(old: Namespace, new: Namespace, names: ModuleNames) -> Iterator[Reference]:
    """The destination may need a package that is optional, and that the symbol's users have done without."""
    known = {*(sys.stdlib_module_names - _OF_A_SYSTEM), "", *(each.module.partition(".")[0] for each in old.imports)}
    for imported in _always_imported(new):
        package = imported.module.partition(".")[0]
        if package not in known and not names.modules.resolve(package, new.path):
            known.add(package)
            need = f"a system that suits {package}" if package in _OF_A_SYSTEM else f"{package} installed"
            yield Reference(imported.span, None, Certainty.LIKELY, f"its users now need {need}")


def reloads(move: SymbolMove, source: Parsed) -> Iterator[Reference]:
    """As a test does to have a module read the environment again."""
    for found in re.finditer(rf"reload\([\w.]*\b{re.escape(os.path.basename(key_of(move.old)))}\)", source.text):
        yield Reference(Span(*found.span()), None, Certainty.LIKELY, "this no longer runs the moved code again")


def new_effects(old: Namespace, new: Namespace, names: ModuleNames) -> Iterator[Reference]:
    """Loading the destination may fail, warn or set something up, which the symbol's users have done without."""
    if any(
        key_of(new.path) in (names.key(each.module, old.path), names.origin_of(each, old.path)[0])
        for each in _always_imported(old)
    ):
        return
    standard = {
        each.binding
        for each in new.imports
        if each.module.partition(".")[0] in sys.stdlib_module_names and not each.name
    }
    for statement in new.statements:
        is_call = statement.kind == "expression_statement" and statement.children[0].kind == "call"
        callee = statement.children[0].children[0].text if is_call else ""
        if callee.partition(".")[0] in standard or callee in _OF_A_SCRIPT or _may_refuse_to_load(statement):
            yield Reference(statement.span, None, Certainty.LIKELY, "its users now run this when they are loaded")


def imports_on_demand(move: SymbolMove, before: set[str], added: set[str], rewrites: Rewrites) -> Iterator[str]:
    """Where the modules that the symbol's users loaded `before` put off loading one that they now get at once."""
    modules, words = PythonModules(move.files), {os.path.basename(key) for key in added if os.path.isabs(key)}
    for path in (path for key in sorted(filter(os.path.isabs, before)) for path in modules.files_of(key)):
        source = move.files.read(path) if path.endswith(".py") else None
        for each in modules.imports_of(path) if source and any(word in source.text for word in words) else ():
            located = None if each.type_only else modules.locate(each.module, path)
            keys = added.intersection([located.key, os.path.join(located.key, each.name)]) if located else set()
            if any(map(modules.files_of, keys)) and (span := rewrites.shifted(path, each.span)):
                label = move.label(path, rewrites.source(path), span.start)
                yield f"{label} (this loads a module only when it is needed, and its users now load it at once)"


def unread_imports(old: Namespace, names: ModuleNames) -> dict[str, Import]:
    """The modules that it imports only so that they run, by their keys. A package's are more likely for its users."""
    found = {}
    for each in _always_imported(old) if key_of(old.path) != os.path.dirname(old.path) else ():
        is_passed_on = each.exported or old.is_listed(each.binding)
        if each.binding and not is_passed_on and each.module.partition(".")[0] not in sys.stdlib_module_names:
            key = names.modules.bound_by(each, old.path) if each.name else names.key(each.module, old.path)
            if key and not old.reads(each.binding):
                found[key] = each
    return found


def imports_left_behind(
    move: SymbolMove, unread: dict[str, Import], loaded: set[str], rewrites: Rewrites
) -> Iterator[str]:
    """`loaded` is what the destination is sure to run."""
    own = {each.module for each in Namespace(rewrites.source(move.new), move.new).imports if not each.name}
    for key, each in unread.items() if key_of(move.old) not in loaded else ():
        if key not in loaded and key not in own and (span := rewrites.shifted(move.old, each.span)):
            yield f"{move.label(move.old, rewrites.source(move.old), span.start)} ({NOT_RUN_FIRST})"


def _always_imported(namespace: Namespace) -> list[Import]:
    always = {statement.span for statement in namespace.statements}
    return [each for each in namespace.imports if each.statement in always]


def _may_refuse_to_load(statement: Node) -> bool:
    """As a module for one platform does, or one that finds a package missing."""
    blocks = [] if is_main_guard(statement) else statement.fields("consequence")
    handlers = [each.children[-1] for each in statement.children if each.kind == "except_clause"]
    inner = (each for block in (*blocks, *handlers) for each in block.children)
    return any(each.kind in ("assert_statement", "raise_statement") for each in (statement, *inner))
