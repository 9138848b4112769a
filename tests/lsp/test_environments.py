"""ty sees the project's Python environment, and never ours."""

import base64
import hashlib
import shutil

import pytest

from tests.lsp.projects import equip
from tests.support.desk import Desk


def make_environment(desk, prefix, *modules, marker="pyvenv.cfg"):
    """Its Python is a trap: finding an environment must run nothing."""
    prefix = desk.root / prefix
    packages = prefix / "lib/python3.12/site-packages"
    packages.mkdir(parents=True)
    desk.write({prefix / marker: "home = /usr/bin\nversion = 3.12.1\n"})
    desk.write({packages / f"{name}.py": "class BaseSettings: ...\n" for name in modules})
    for name in ("python", "python3"):
        desk.write({prefix / "bin" / name: f"#!/bin/sh\ntouch {desk.base}/ran\n"})
        (prefix / "bin" / name).chmod(0o755)
    return packages


def test_only_the_projects_environment_is_seen(desk):
    make_environment(desk, ".venv", "pydantic")
    desk.write({"app.py": "from pydantic import BaseSettings\nimport yaml\nclass Mine(BaseSettings): ...\n"})
    agent = desk.agent()
    answer = agent.call("diagnostics")
    assert answer.startswith("1 error, 0 warnings") and "`yaml`" in answer
    assert "Python environment: .venv" in agent.call("context")
    assert "Python environment: .venv" in desk.run("doctor").stdout
    assert not (desk.base / "ran").exists()


def test_a_missing_environment_is_named_until_one_appears(desk):
    desk.write({f"app/part{number}.py": "import sprocket\nimport yaml\n" for number in range(20)})
    desk.write({"app/__init__.py": "", "app/slip.py": "import app.nope\nimport os.nope\n", "app/yaml.py": ""})
    agent = desk.agent()
    cause, totals, *rest = agent.call("diagnostics").splitlines()
    assert cause.startswith("no Python environment") and "40 such errors" in cause and "(sprocket, yaml)" in cause
    assert totals.startswith("42 errors") and rest[0] == "app/slip.py" and len(rest) == 3
    assert "no Python environment" in agent.call("context")

    packages = make_environment(desk, "venv", "sprocket")
    assert agent.call("diagnostics").startswith("22 errors")
    desk.write({packages / "yaml/__init__.py": ""})
    assert agent.call("diagnostics").startswith("2 errors")
    shutil.rmtree(desk.root / "venv")
    make_environment(desk, "venv", "yaml")
    assert agent.call("diagnostics").startswith("22 errors")
    shutil.rmtree(desk.root / "venv")
    assert agent.call("diagnostics").startswith("no Python environment")


def test_a_folder_that_is_checked_with_another_s_environment_is_named(desk):
    make_environment(desk, "api/.venv", "flask")
    make_environment(desk, "worker/.venv", "celery")
    desk.write({"api/a.py": "import flask\n", "api/b.py": "nonesuch\n", "worker/c.py": "import celery\n"})
    agent = desk.agent()
    cause, _, *rest = agent.call("diagnostics").splitlines()
    assert cause.startswith("worker/ was checked with api/.venv and not its own worker/.venv") and "(celery)" in cause
    assert rest[0] == "api/b.py" and len(rest) == 2
    assert agent.call("diagnostics", paths=["api"]).startswith("1 error")


@pytest.mark.parametrize("server", ["typescript", "typescript-language-server"])
def test_missing_node_modules_are_named(desk, server):
    equip(desk, "tsc", "typescript-language-server").configure({f"languageserver.{server}": {}})
    uses = 'export { z } from "zod/v4";\nexport { a } from "@scope/kit";\nexport { join } from "node:path";\n'
    desk.write({f"src/part{number}.ts": uses for number in range(3)})
    desk.write(
        {
            "package.json": '{"dependencies": {"zod": "4", "@scope/kit": "1", "@types/node": "*"}}',
            "tsconfig.json": '{"compilerOptions": {"noEmit": true, "lib": ["es2020"]}}',
            "src/slip.ts": 'export { z } from "zoddd";\nexport { b } from "./nope";\n',
        }
    )
    cause, totals, *rest = desk.agent().call("diagnostics").splitlines()
    assert "not in node_modules" in cause and "9 such errors" in cause and "(zod, @scope/kit, @types/node)" in cause
    assert totals.startswith("11 errors") and rest[0] == "src/slip.ts" and len(rest) == 3


@pytest.fixture(scope="module")
def member():
    """One server, whose environment comes and goes."""
    with Desk() as desk:
        desk.write({"app.py": "import sprocket\n", "pyproject.toml": "[project]\nname = 'shop'\n"})
        yield desk


PLACES = ["named", "nested", "uv", "activated", "conda", "conda file", "poetry", "pipenv", "pyenv", "path", "system"]


@pytest.mark.parametrize("place", PLACES)
def test_an_environment_is_found_where_people_keep_it(member, place):
    desk, home = member, member.home
    mark = base64.urlsafe_b64encode(hashlib.sha256(bytes(desk.root)).digest()).decode()[:8]
    outside = desk.base / "envs/shop"
    prefix, files, env = {
        "named": (outside, {"ty.toml": f"environment.python = '{outside}/bin/python'"}, {}),
        "nested": (desk.root / "backend/env", {}, {}),
        "uv": (desk.base / ".venv", {"../pyproject.toml": "[tool.uv.workspace]\nmembers = ['yard']"}, {}),
        "activated": (outside, {}, {"VIRTUAL_ENV": str(outside)}),
        "conda": (outside, {}, {"CONDA_PREFIX": str(outside), "CONDA_DEFAULT_ENV": "shop"}),
        "conda file": (
            outside,
            {"environment.yml": "name: shop\n", home / ".conda/environments.txt": str(outside)},
            {},
        ),
        "poetry": (home / f".cache/pypoetry/virtualenvs/shop-{mark}-py3.12", {}, {}),
        "pipenv": (home / ".virtualenvs/yard-1", {home / ".virtualenvs/yard-1/.project": str(desk.root)}, {}),
        "pyenv": (home / ".pyenv/versions/shop", {".python-version": "shop\n"}, {}),
        "path": (outside, {}, {"PATH": f"{outside}/bin:{desk.env['PATH']}"}),
        "system": (
            outside,
            {"requirements.txt": "Sprocket>=1\n", outside / "lib/python3.12/site-packages/sprocket-1.dist-info/R": ""},
            {"PATH": f"{outside}/bin:{desk.env['PATH']}"},
        ),
    }[place]
    agent = desk.agent(env=env)
    assert agent.call("diagnostics").startswith("no Python environment")
    marker = "conda-meta/history" if "conda" in place else "none" if place == "system" else "pyvenv.cfg"
    make_environment(desk, prefix, "sprocket", marker=marker)
    desk.write(files)
    try:
        assert agent.call("diagnostics").startswith("0 errors, 0 warnings; 1 file checked")
        assert f"Python environment: {str(prefix).removeprefix(f'{desk.root}/')} (" in agent.call("context")
        assert not (desk.base / "ran").exists()
    finally:
        shutil.rmtree(prefix)
        for name in files:
            (desk.root / name).unlink(missing_ok=True)


def test_the_shell_runs_the_projects_programs(desk):
    for folder in (".venv/bin", "node_modules/.bin", "web/node_modules/.bin"):
        for name in {"ruff", "eslint"} - {"eslint" if folder == ".venv/bin" else ""}:
            desk.write({f"{folder}/{name}": f"#!/bin/sh\necho {folder}\n"})
            (desk.root / folder / name).chmod(0o755)
    desk.configure({"shell.sandbox": False})
    agent = desk.agent("--allow", "shell")
    assert agent.call("shell", command="ruff; eslint") == "exit 0\n.venv/bin\nnode_modules/.bin"
    assert agent.call("shell", command="eslint", cwd="web") == "exit 0\nweb/node_modules/.bin"
    desk.configure({"shell.sandbox": False, "shell.allowedCommands": ["ruff", "eslint"]})
    assert agent.call("shell", command="ruff --version").startswith("exit 0\nruff ")
    assert agent.call("shell", command="eslint") == "exit 0\nnode_modules/.bin"
