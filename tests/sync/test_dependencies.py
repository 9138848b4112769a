"""Whatever a language server reads is kept fresh, inside the project or not."""

import os
import shutil
import sys
from pathlib import Path

import psutil
import pytest

from tests.lsp.projects import equip
from tests.lsp.test_environments import make_environment


def errors(agent):
    return int(agent.call("diagnostics").split()[0])


@pytest.mark.parametrize("watcher", ["auto", "watchfiles", "scan"])
def test_python_outside_the_project_is_fresh(desk, watcher):
    packages = make_environment(desk, ".venv")
    modules = {
        "sibling.deep.api": desk.base / "sibling/src/sibling/deep/api.py",
        "build.api": desk.root / "build/api.py",
        "generated.part7.api": desk.root / "generated/part7/api.py",
    }
    if watcher != "scan":
        modules["installed.api"] = packages / "installed/api.py"
    desk.configure({"server.watcher": watcher})
    desk.write({".gitignore": "build/\ngenerated/\n", packages / "sibling.pth": f"{desk.base}/sibling/src\n"})
    desk.write({f"generated/part{number // 100}/m{number}.py": "" for number in range(2100)})
    desk.write(dict.fromkeys(modules.values(), "def call(a): ...\n"))
    desk.write({"app.py": "".join(f"import {name}\n{name}.call(1)\n" for name in modules)})
    agent = desk.agent()
    assert errors(agent) == 0

    for path in modules.values():
        path.write_text("def call(a, b): ...\n")
        assert errors(agent) == 1, path
        before = path.stat()
        path.write_text("def call(a   ): ...\n")
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
        assert errors(agent) == 0, path
        shutil.rmtree(path.parent)
        assert errors(agent) >= 1, path
        desk.write({path: "def call(a): ...\n"})
        assert errors(agent) == 0, path


@pytest.mark.parametrize("server", ["typescript", "typescript-language-server"])
def test_a_rebuilt_typescript_package_is_fresh(desk, server):
    equip(desk, "tsc", "typescript-language-server").configure({f"languageserver.{server}": {}})
    desk.write(
        {
            ".gitignore": "dist/\nnode_modules/\n",
            "tsconfig.json": '{"compilerOptions": {"noEmit": true, "lib": ["es2020"]}, "include": ["app.ts"]}',
            "app.ts": 'import { a } from "./core/dist/index";\nimport { b } from "linked";\nMath.max(a, b);\n',
            "../linked/package.json": '{"name": "linked", "types": "dist/index.d.ts"}',
            "node_modules/.keep": "",
        }
    )
    (desk.root / "node_modules/linked").symlink_to(desk.base / "linked")

    def build(folder, name, kind):
        shutil.rmtree(desk.root / folder, ignore_errors=True)
        desk.write({f"{folder}/index.d.ts": f"export declare const {name}: {kind};\n", f"{folder}/index.js": ""})

    build("core/dist", "a", "number")
    build("../linked/dist", "b", "number")
    agent = desk.agent()
    assert errors(agent) == 0
    for folder, name in (("core/dist", "a"), ("../linked/dist", "b")):
        build(folder, name, "string")
        assert errors(agent) == 1, folder
        build(folder, name, "number")
        assert errors(agent) == 0, folder


@pytest.mark.skipif(sys.platform != "linux", reason="it overflows inotify's queue")
@pytest.mark.parametrize(("names", "where"), [(2, "inside"), (500, "inside"), (2, "elsewhere")])
def test_watchfiles_recovers_from_dropped_events(desk, names, where):
    """The server is held up while the system's queue overflows, so the last write raises no event."""
    desk.configure({"server.watcher": "watchfiles"})
    desk.write({"shop.py": "def total(a): ...\n", "use/use.py": "from shop import total\ntotal(1)\n"})
    agent = desk.agent()
    assert errors(agent) == 0
    logs = desk.root / "logs" if where == "inside" else next(desk.state.glob("roots/*/markers"))  # in the same queue
    desk.write({logs / str(number): "" for number in range(names)})
    assert errors(agent) == 0
    server = psutil.Process(desk.records()[0]["pid"])
    server.suspend()
    for number in range(int(Path("/proc/sys/fs/inotify/max_queued_events").read_text()) + 1000):
        os.utime(logs / str(number % names))
    desk.write({"use/use.py": "from shop import total\ntotal()\n"})
    server.resume()
    desk.status()  # which takes long enough for the queue to empty
    assert errors(agent) == 1
