import ast
import sysconfig
from pathlib import Path

import pytest

from deskmate.languages.files import FileSet
from deskmate.languages.javascript import imports as script_imports
from deskmate.languages.python import imports as python_imports
from deskmate.languages.registry import rules_for
from deskmate.syntax.parsed import Parsed
from deskmate.syntax.table import language_by_name
from deskmate.text.edits import apply_edits

FLAGS = ("exported", "type_only", "deferred")


def imports(language, text):
    found = rules_for(language).imports(Parsed(text, language))
    for imported in found:
        assert text[slice(*imported.module_span)] == imported.module
        assert not imported.binding_span or text[slice(*imported.binding_span)] == imported.binding
    return [
        " ".join([f"{i.module}|{i.name}|{i.binding}", *(flag for flag in FLAGS if getattr(i, flag))]) for i in found
    ]


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("python", "é = 'import x'\nimport a.b, c as d  # import y", ["a.b||a", "c||d"]),
        ("python", "from ..a import (b as b,  # )\n c)\nfrom . import *", ["..a|b|b exported", "..a|c|c", ".|*|"]),
        ("python", "lazy import shop\nlazy from a import b\n", ["shop||shop deferred", "a|b|b deferred"]),
        ("python", "if t.TYPE_CHECKING:\n  import a\nelse:\n  import b", ["a||a type_only", "b||b"]),
        ("python", "def f():\n  import a\ndef broken(:\nimport b\n", ["a||a deferred", "b||b"]),
        ("typescript", 'import a, {type b as c} from "x"', ["x|default|a", "x|b|c type_only"]),
        ("typescript", 'import * as n from "y"; import "z"; import q = require("q")', ["y||n", "z||", "q||q"]),
        ("typescript", 'export * from "x"; export type {T} from "t"', ["x|*| exported", "t|T|T exported type_only"]),
        ("typescript", 'export * as n from "x"; let t: import("t").T', ["x||n exported", "t|| type_only deferred"]),
        ("javascript", 'const {a, b: c} = require("x"); import(`./y`)', ["x|a|a", "x|b|c", "./y|| deferred"]),
        ("javascript", "// require('a')\nrequire(name); import(`./${name}`)", []),
        ("go", 'package a\nimport (\nx "a/b"\n. "c"\n_ "d"\n"e/f"\n)', ["a/b||x", "c|*|", "d||", "e/f||f"]),
        ("cpp", '#include "a.h"\n#if X\n#include <b/c.h>\n#endif\n', ["a.h|*| exported", "b/c.h|*| exported"]),
        ("markdown", "import a", []),
    ],
)
def test_imports_are_read(language, text, expected):
    assert imports(language, text) == expected


def test_python_imports_agree_with_pythons_own_parser():
    for path in sorted(Path(sysconfig.get_path("stdlib"), "asyncio").glob("*.py")):
        text, expected = path.read_text(), []
        for node in ast.walk(ast.parse(text)):
            if isinstance(node, ast.Import):
                expected += [(alias.name, "") for alias in node.names]
            elif isinstance(node, ast.ImportFrom):
                expected += [("." * node.level + (node.module or ""), alias.name) for alias in node.names]
        found = rules_for("python").imports(Parsed(text, "python"))
        assert sorted((imported.module, imported.name) for imported in found) == sorted(expected), path


@pytest.mark.parametrize(
    ("language", "text", "carried"),
    [
        ("python", "a = b = _c = 1", "a b"),
        ("python", "__all__ = ('a',  # )\n)\n__all__ += ['_c']", "a _c"),
        ("python", "__all__ = []\n__all__.append('b')", "b"),
        ("python", "__all__ = other.__all__ + ['a']", "a b _c"),
        ("typescript", "export const {a} = x; let b; export {b as _c}", "a _c"),
        ("typescript", "export interface a {}\nexport * from 'x'", "a b _c"),
    ],
)
def test_what_a_star_import_carries(language, text, carried):
    exports = rules_for(language).exports(Parsed(text, language))
    assert [name for name in ("a", "b", "_c") if exports.passes_on(name)] == carried.split()


PROJECT = {
    "src/app/__init__.py": "",
    "src/app/cli.py": "",
    "src/app/cli.pyi": "",
    "src/app/types.py": "",
    "src/space/part/one.py": "",
    "typings/app/types.pyi": "",
    "libs/tool/src/tool/__init__.py": "",
    "scripts/helper.py": "",
    "redis/redis.conf": "",
    "web/tsconfig.json": '{"extends": "./base", /* comment */}',
    "web/base.json": '{"compilerOptions": {"baseUrl": "src", "paths": {"@/*": ["./*"], "one": ["lib/a.ts"]}}}',
    "web/package.json": '{"name": "web", "imports": {"#b": "./src/b.js"}, "exports": {"./a": "./src/lib/a.js"}}',
    "web/src/lib/a.ts": "",
    "web/src/lib/index.tsx": "",
    "web/src/b.js": "",
    "web/src/b.d.ts": "",
    "svc/go.mod": "module example.com/svc\n",
    "svc/db/db.go": "",
    "svc/db/db_test.go": "",
    "include/lib/util.h": "",
}


def modules(language):
    sources = {f"/p/{name}": Parsed(text, language_by_name(name)) for name, text in PROJECT.items()}
    return rules_for(language).modules(FileSet("/p", sources, sources.get))


@pytest.mark.parametrize(
    ("importer", "module", "expected"),
    [
        ("tests/test.py", "app.cli", "src/app/cli.py src/app/cli.pyi"),
        ("src/app/cli.py", ".types", "src/app/types.py typings/app/types.pyi"),
        ("src/app/cli.py", ".", "src/app/__init__.py"),
        ("src/app/cli.py", "types", ""),
        ("tests/test.py", "space.part.one", "src/space/part/one.py"),
        ("tests/test.py", "tool", "libs/tool/src/tool/__init__.py"),
        ("scripts/run.py", "helper", "scripts/helper.py"),
        ("tests/test.py", "helper", ""),
        ("tests/test.py", "redis", ""),
        ("web/src/x.ts", "./lib/a.js", "web/src/lib/a.ts"),
        ("web/src/lib/a.ts", ".", "web/src/lib/index.tsx"),
        ("web/src/x.ts", "./b", "web/src/b.js web/src/b.d.ts"),
        ("web/src/x.ts", "@/lib", "web/src/lib/index.tsx"),
        ("web/src/x.ts", "one", "web/src/lib/a.ts"),
        ("web/src/x.ts", "lib/a", "web/src/lib/a.ts"),
        ("web/src/x.ts", "#b", "web/src/b.js web/src/b.d.ts"),
        ("other/x.ts", "web/a", "web/src/lib/a.ts"),
        ("other/x.ts", "@/lib", ""),
        ("svc/main.go", "example.com/svc/db", "svc/db/db.go"),
        ("svc/main.go", "example.com/svcs/db", ""),
        ("main.c", "lib/util.h", "include/lib/util.h"),
    ],
)
def test_a_module_name_leads_to_its_files(importer, module, expected):
    found = modules(language_by_name(importer)).resolve(module, f"/p/{importer}")
    assert list(found) == [f"/p/{name}" for name in expected.split()]


def test_a_file_has_a_module_name():
    python = modules("python")
    assert python.name_of("/p/src/space/part/one.py") == "space.part.one"
    assert python.name_of("/p/scripts/helper.py", "/p/scripts/run.py") == "helper"
    assert python.split("app.cli:main.go") == (("/p/src/app/cli.py", "/p/src/app/cli.pyi"), ("main", "go"))
    assert modules("typescript").name_of("/p/web/src/lib/a.ts", "/p/web/src/b.js") == "./lib/a.js"
    assert modules("go").name_of("/p/svc/db/db.go") == "example.com/svc/db"


@pytest.mark.parametrize(
    ("language", "text", "bindings", "expected"),
    [
        ("python", "from m import a, b, c\n", "b c", "from m import a\n"),
        ("python", "from m import a, b, c\n", "a b", "from m import c\n"),
        ("python", "from m import (\n  a,  # one\n  b,  # two\n)\n", "a", "from m import (\n  b,  # two\n)\n"),
        ("python", "from m import a, \\\n  b\nx = 1\n", "b", "from m import a\nx = 1\n"),
        ("python", "import a\nif x:\n  import b\n  import c\n", "a b c", "if x:\n  pass\n"),
        ("typescript", "import a, { b, c } from 'm'\n", "a c", "import { b } from 'm'\n"),
        ("typescript", "import a, { b, c } from 'm'\n", "b c", "import a from 'm'\n"),
        ("typescript", "import { a } from 'm';\nuse()\n", "a", "use()\n"),
    ],
)
def test_imports_are_removed(language, text, bindings, expected):
    remove = {"python": python_imports, "typescript": script_imports}[language].remove_imports
    rules, source = rules_for(language), Parsed(text, language)
    unwanted = [imported for imported in rules.imports(source) if imported.binding in bindings.split()]
    assert apply_edits(text, remove(source, unwanted)) == expected
