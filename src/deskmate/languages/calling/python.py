"""Python, with pytest and unittest."""

import re
from collections.abc import Iterator, Sequence

from deskmate.languages.calling.customs import CallingCustoms
from deskmate.languages.calling.units import Form, Sort, Trigger, Unit
from deskmate.languages.mentions import word_set
from deskmate.languages.python.calls import decorator_option
from deskmate.languages.python.conventions import PLAIN_BASES, TRANSPARENT_DECORATORS
from deskmate.languages.python.scopes import decorator_names, is_main_guard
from deskmate.languages.python.strings import text_in
from deskmate.syntax.declarations import CALLABLES, Declaration
from deskmate.syntax.nodes import Node
from deskmate.syntax.parsed import Parsed

_INERT_DECORATORS = TRANSPARENT_DECORATORS | word_set("dataclass wraps deleter getter deprecated")
_CREATORS = word_set("__init__ __new__ __post_init__ __attrs_post_init__ __set_name__")
_CLASS_HOOKS = word_set(
    "setUp tearDown setUpClass tearDownClass setUpTestData asyncSetUp asyncTearDown "
    "setup_method teardown_method setup_class teardown_class pytestmark"
)
_MODULE_HOOKS = word_set(
    "setUpModule tearDownModule setup_module teardown_module setup_function teardown_function load_tests pytestmark "
    "collect_ignore collect_ignore_glob"
)
_TEST_FILE = re.compile(r"(?:\A|/)(?:test[^/]*|[^/]*_tests?)\.py\Z")


class PythonCustoms(CallingCustoms):
    """A selector is pytest's, which runs unittest's tests too."""

    bare_members = False
    imports_names = True
    usual_runner = "pytest"
    plain_bases = frozenset(PLAIN_BASES) | word_set(
        "ABCMeta metaclass Exception BaseException ValueError TypeError KeyError RuntimeError Warning NamedTuple"
    )
    subclass_hooks = word_set("__init_subclass__ __subclasses__ metaclass")
    lookups = word_set("getattr hasattr globals locals vars dir __dict__ methodcaller attrgetter getmembers eval")
    listings = ("__subclasses__",)

    def marks(self, source: Parsed, declaration: Declaration) -> list[str]:
        definition = _decorated(source, declaration)
        return list(decorator_names(definition)) if definition else []

    def is_test(self, source: Parsed, declaration: Declaration, in_test_file: bool) -> bool:
        is_named = declaration.name.startswith("test") and declaration.kind in CALLABLES
        return is_named and (in_test_file or bool(declaration.parent)) and not self._is_fixture(source, declaration)

    def trigger(self, source: Parsed, declaration: Declaration) -> Trigger:
        name, is_member = declaration.name, bool(declaration.parent)
        is_special = name.startswith("__") and name.endswith("__")
        if self._is_fixture(source, declaration):
            automatic = _option(source, declaration, "autouse")
            if not automatic or automatic.kind == "false":
                return Trigger.REQUEST
            return Trigger.INSTANCE if is_member else Trigger.EVERY_TEST
        if name == "__init_subclass__":
            return Trigger.LOAD
        if is_member and name in _CREATORS:
            return Trigger.CREATION
        if is_member and (is_special or name in _CLASS_HOOKS):
            return Trigger.INSTANCE
        if not is_member and (name in _MODULE_HOOKS or name.startswith("pytest_")):
            return Trigger.EVERY_TEST
        if is_special or not _INERT_DECORATORS.issuperset(self.marks(source, declaration)):
            return Trigger.REGISTRY
        return Trigger.NOTHING

    def known_as(self, source: Parsed, declaration: Declaration) -> str:
        name = _option(source, declaration, "name") if self._is_fixture(source, declaration) else None
        return text_in(name) if name and name.kind == "string" else ""

    def unnamed_units(self, source: Parsed, in_test_file: bool) -> Iterator[Unit]:
        for node in source.root.children if source.root and "__main__" in source.text else ():
            if is_main_guard(node):
                yield Unit((), Sort.SCRIPT, *node.span)

    def is_collected(self, name: str, holder: Unit | None) -> bool:
        if not _TEST_FILE.search(name):
            return False
        return not holder or holder.name.startswith("Test") or _is_test_case(holder)

    def served_folder(self, name: str) -> str | None:
        file = name.rpartition("/")[2]
        return name.removesuffix(file) if file in ("conftest.py", "__init__.py") else None

    def has_unnamed_tests(self, holder: Unit) -> bool:
        return False

    def is_private(self, source: Parsed, declaration: Declaration) -> bool:
        return any(part.startswith("_") for part in declaration.path)

    def is_entry(self, source: Parsed, declaration: Declaration) -> bool:
        is_flag = declaration.name.startswith("__") and not declaration.parent  # as `__unittest` is
        return is_flag or declaration.name == "_" or "override" in self.marks(source, declaration)

    def selector(self, name: str, path: Sequence[str]) -> str:
        return "::".join([name, *path])

    def other_selector(self, name: str, path: Sequence[str]) -> str:
        return "unittest " + ".".join([name.removesuffix(".py").replace("/", "."), *path])

    def _is_fixture(self, source: Parsed, declaration: Declaration) -> bool:
        return "fixture" in self.marks(source, declaration)


def _is_test_case(holder: Unit) -> bool:
    """unittest takes what derives from its `TestCase`, which shows only in the names."""
    bases = holder.names(Form.BASE)
    return any("Test" in name or name.endswith("Case") for name in (holder.name, *bases)) and bool(bases)


def _decorated(source: Parsed, declaration: Declaration) -> Node | None:
    node = source.node_at(declaration.name_span) if source.text.startswith("@", declaration.span.start) else None
    return node.parent if node else None


def _option(source: Parsed, declaration: Declaration, keyword: str) -> Node | None:
    definition = _decorated(source, declaration)
    return decorator_option(definition, keyword) if definition else None
