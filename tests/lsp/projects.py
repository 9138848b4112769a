"""The same small project in each language: `quota` is declared in one file and called from two others."""

import contextlib
import os
import re
import shutil
import subprocess
from dataclasses import dataclass, field, replace
from pathlib import Path

from tests.support.corpus import CACHE
from tests.support.desk import Desk
from tests.support.programs import need


@dataclass(frozen=True)
class Project:
    name: str
    programs: tuple[str, ...]
    files: dict[str, str]
    home: str  # the file that declares `quota`
    caller: str  # a file that calls it
    call: str  # a declaration that calls it, with `{n}` for a number
    new_file: tuple[str, str]  # another caller's name and first lines
    breakage: tuple[str, str]  # old and new text in `home` that break the callers
    compiler: tuple[str, ...]
    places: int
    settings: dict = field(default_factory=dict)
    new_file_hook: tuple[str, str] | None = None  # a line to add to a file, so that the new one is part of the build
    comment: str = "// {}\n"  # one that can start a file


_PYTHON = Project(
    "ty",
    (),
    {
        "limits.py": "def quota(a: int) -> int:\n    return a\n",
        "shop.py": 'from limits import quota\n\nowls = "🦉🦉"; total = quota(1)  # quota\n',
        "till/drawer.py": "import limits\n\nchange = limits.quota(2)\n",
        "other.py": "def unrelated():\n    quota = 3\n    return quota\n",
    },
    "limits.py",
    "till/drawer.py",
    "v{n} = limits.quota({n})\n",
    ("late.py", "import limits\n"),
    ("a: int", "a: int, b: int"),
    ("ty", "check"),
    4,
    comment="# {}\n",
)
_TYPESCRIPT = Project(
    "typescript",
    ("tsc",),
    {
        "tsconfig.json": '{"compilerOptions": {"strict": true, "noEmit": true, "lib": ["es2020"], "jsx": "preserve"}}',
        "limits.ts": "export function quota(a: number): number {\n  return a;\n}\n",
        "shop.tsx": 'import { quota } from "./limits";\n\nexport const owls = "🦉🦉", total = quota(1); // quota\n',
        "till/drawer.ts": 'import * as limits from "../limits";\n\nexport const change = limits.quota(2);\n',
        "other.ts": "export function unrelated() {\n  const quota = 3;\n  return quota;\n}\n",
    },
    "limits.ts",
    "till/drawer.ts",
    "export const v{n} = limits.quota({n});\n",
    ("late.ts", 'import * as limits from "./limits";\n'),
    ("a: number", "a: number, b: number"),
    ("tsc",),
    4,
)
PROJECTS = (
    _PYTHON,
    replace(
        _PYTHON,
        name="pyright",
        programs=("pyright-langserver",),
        compiler=("pyright",),
        settings={"languageserver.pyright": {}},
    ),
    _TYPESCRIPT,
    replace(
        _TYPESCRIPT,
        name="typescript-language-server",
        programs=("typescript-language-server", "tsc"),
        files=_TYPESCRIPT.files | {"package.json": '{"devDependencies": {"typescript": "^5.4.0"}}'},
        settings={"languageserver.typescript-language-server": {}},
    ),
    Project(
        "gopls",
        ("gopls", "go"),
        {
            "go.mod": "module example.test/yard\n\ngo 1.21\n",
            "limits/limits.go": "package limits\n\nfunc quota(a int) int {\n\treturn a\n}\n",
            "limits/shop.go": 'package limits\n\nvar Owls, Total = "🦉🦉", quota(1) // quota\n',
            "limits/drawer.go": "package limits\n\nvar Change = quota(2)\n",
            "other/other.go": "package other\n\nfunc Unrelated() int {\n\tquota := 3\n\treturn quota\n}\n",
        },
        "limits/limits.go",
        "limits/drawer.go",
        "var V{n} = quota({n})\n",
        ("limits/late.go", "package limits\n"),
        ("a int", "a int, b int"),
        ("go", "build", "./..."),
        3,
    ),
    Project(
        "rust-analyzer",
        ("rust-analyzer", "cargo"),
        {
            "Cargo.toml": '[package]\nname = "yard"\nversion = "0.1.0"\nedition = "2021"\n',
            "src/lib.rs": "pub mod drawer;\npub mod limits;\npub mod other;\npub mod shop;\n",
            "src/limits.rs": "pub fn quota(a: i32) -> i32 {\n    a\n}\n",
            "src/shop.rs": 'use crate::limits::quota;\n\npub fn total() -> i32 { let _ = "🦉🦉"; quota(1) } // quota\n',
            "src/drawer.rs": "pub fn change() -> i32 {\n    crate::limits::quota(2)\n}\n",
            "src/other.rs": "pub fn unrelated() -> i32 {\n    let quota = 3;\n    quota\n}\n",
        },
        "src/limits.rs",
        "src/drawer.rs",
        "pub fn v{n}() -> i32 {{ crate::limits::quota({n}) }}\n",
        ("src/late.rs", ""),
        ("a: i32", "a: i32, _b: i32"),
        ("cargo", "check", "--offline", "-q"),
        4,
        new_file_hook=("src/lib.rs", "pub mod late;\n"),
    ),
    Project(
        "clangd",
        ("clangd", "cc"),
        {
            "include/limits_of.h": "int quota(int a);\n",
            "limits.c": '#include "limits_of.h"\n\nint quota(int a) {\n    return a;\n}\n',
            "shop.c": '#include "limits_of.h"\n\nint total(void) { (void)"🦉🦉"; return quota(1); } // quota\n',
            "till/drawer.c": '#include "limits_of.h"\n\nint change(void) { return quota(2); }\n',
            "other.c": "int unrelated(void) {\n    int quota = 3;\n    return quota;\n}\n",
        },
        "include/limits_of.h",
        "till/drawer.c",
        "int v{n}(void) {{ return quota({n}); }}\n",
        ("late.c", '#include "limits_of.h"\n'),
        ("int a", "int a, int b"),
        ("cc", "-Wall", "-Werror", "-fsyntax-only", "-Iinclude", "limits.c", "shop.c", "till/drawer.c", "other.c"),
        4,
    ),
    Project(
        "jdtls",
        ("jdtls", "javac"),
        {
            "src/yard/Limits.java": "package yard;\n\npublic class Limits {\n"
            "  public static int quota(int a) {\n    return a;\n  }\n}\n",
            "src/yard/Shop.java": "package yard;\n\nimport static yard.Limits.quota;\n\n"
            'class Shop { Object owls = "🦉🦉", total = quota(1); } // quota\n',
            "src/till/Drawer.java": "package till;\n\nimport yard.Limits;\n\n"
            "class Drawer { int change = Limits.quota(2); }\n",
            "src/yard/Other.java": "package yard;\n\nclass Other {\n"
            "  int unrelated() {\n    int quota = 3;\n    return quota;\n  }\n}\n",
        },
        "src/yard/Limits.java",
        "src/till/Drawer.java",
        "class V{n} {{ int v = Limits.quota({n}); }}\n",
        ("src/yard/late.java", "package yard;\n"),
        ("int a", "int a, int b"),
        ("javac", "-encoding", "UTF-8", "-cp", "src", "src/yard/Shop.java", "src/till/Drawer.java"),
        4,
    ),
    Project(
        "lua",
        ("lua-language-server", "lua"),
        {
            ".luarc.json": '{"diagnostics.severity": {"missing-parameter": "Error"}}',
            "limits.lua": "local M = {}\n\n---@param a integer\nfunction M.quota(a)\n  return a\nend\n\nreturn M\n",
            "shop.lua": 'local limits = require("limits")\n\nprint("🦉🦉", limits.quota(1)) -- quota\n',
            "till/drawer.lua": 'local limits = require("limits")\n\nprint(limits.quota(2))\n',
            "other.lua": "return function()\n  local quota = 3\n  return quota\nend\n",
        },
        "limits.lua",
        "till/drawer.lua",
        "print(limits.quota({n}))\n",
        ("late.lua", 'local limits = require("limits")\n'),
        ("\nfunction M.quota(a", "\n---@param b integer\nfunction M.quota(a, b"),
        ("lua", "-l", "shop", "till/drawer.lua"),
        3,
        comment="-- {}\n",
    ),
    Project(
        "intelephense",
        ("intelephense", "php"),
        {
            "limits.php": "<?php\nnamespace Yard;\n\nfunction quota(int $a): int {\n    return $a;\n}\n",
            "shop.php": '<?php\nuse function Yard\\quota;\n\nrequire "till/drawer.php";\n'
            'echo "🦉🦉", quota(1); // quota\n',
            "till/drawer.php": '<?php\nrequire "limits.php";\n\necho \\Yard\\quota(2);\n',
            "other.php": "<?php\nfunction unrelated(): int {\n    $quota = 3;\n    return $quota;\n}\n",
        },
        "limits.php",
        "till/drawer.php",
        "echo \\Yard\\quota({n});\n",
        ("late.php", "<?php\n"),
        ("int $a", "int $a, int $b"),
        ("php", "shop.php"),
        4,
        comment="<!-- {} -->\n",
    ),
)
BY_NAME = {project.name: project for project in PROJECTS}


def server_program(name):
    """As `need`, but past rustup's stub, and by Debian's name for clangd too."""
    if name in ("rust-analyzer", "cargo"):
        found = filter(None, (shutil.which(name, path=folder) for folder in os.get_exec_path()))
        works = (path for path in found if not subprocess.run([path, "--version"], capture_output=True).returncode)
        return next(works, None) or need(f"a working {name}")
    return (name == "clangd" and shutil.which("clangd-22")) or need(name)


def equip(desk, *programs):
    """The desk's home is empty, so rustup is told where its toolchains are."""
    for program in programs:
        server_program(program)
    desk.env["RUSTUP_HOME"] = os.environ.get("RUSTUP_HOME") or str(Path.home() / ".rustup")
    if "go" in programs:
        subprocess.run(["go", "telemetry", "off"], env=desk.env, capture_output=True)
    if "jdtls" in programs:  # keyed by content; in each new home it would index Java's own classes again
        (CACHE / "java-indexes").mkdir(parents=True, exist_ok=True)
        (desk.state / "java-indexes").symlink_to(CACHE / "java-indexes")
    return desk


@contextlib.contextmanager
def desk_for(project):
    with Desk() as desk:
        equip(desk, *project.programs).configure(project.settings)
        desk.write(project.files)
        desk.commit()
        yield desk


def compile_in(desk, *command):
    """On a copy, so that the compiler's own files stay out of the workspace."""
    copy = desk.base / "compiled"
    shutil.rmtree(copy, ignore_errors=True)
    shutil.copytree(desk.root, copy)
    done = subprocess.run(command, cwd=copy, env=desk.env, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def tally(answer):
    return tuple(map(int, re.match(r"(\d+) confirmed, (\d+) unconfirmed", answer).groups()))


def running(desk):
    return {server["id"]: server for server in desk.status()["languageServers"] if server["pid"]}
