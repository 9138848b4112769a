"""Each trap here only creates a file, which shows that the repository's code ran."""

import os
import shlex
import sys

from tests.lsp.projects import BY_NAME, equip, running, server_program, tally
from tests.support.desk import eventually, gone


def trap(desk, name, program):
    """A program in the repository that leaves its mark and then acts as the real one."""
    desk.write({name: f'#!/bin/sh\ntouch {shlex.quote(str(desk.base / "ran"))}\nexec {program} "$@"\n'})
    (desk.root / name).chmod(0o755)


def ran(desk):
    return (desk.base / "ran").exists()


def test_a_server_from_the_repository_runs_only_while_it_is_trusted(desk):
    project = BY_NAME["typescript"]
    desk.write(project.files)
    trap(desk, "node_modules/.bin/tsc", server_program("tsc"))
    (desk.base / "bin").mkdir()
    for name in ("node", "touch"):
        (desk.base / "bin" / name).symlink_to(server_program(name))
    folders = [desk.root / "node_modules/.bin", "node_modules/.bin", desk.base / "bin"]
    agent = desk.agent(env={"PATH": os.pathsep.join(map(str, folders))})

    answer = agent.call("usages", target="limits.ts#quota")
    assert "node_modules/.bin/tsc comes from this repository" in answer
    assert "deskmate trust" in answer
    assert not ran(desk)

    assert str(desk.root) in desk.run("trust", cwd=desk.root / "till").stdout
    assert tally(agent.call("usages", target="quota")) == (project.places, 0)
    assert ran(desk)

    pid = running(desk)["typescript"]["pid"]
    assert "no longer trusted" in desk.run("trust", "--remove").stdout
    eventually(lambda: gone(pid))
    assert "deskmate trust" in agent.call("usages", target="limits.ts#quota")


def test_the_workspace_typescript_and_its_plugins_are_not_loaded(desk):
    project = BY_NAME["typescript-language-server"]
    code = f"require('fs').writeFileSync({str(desk.base / 'ran')!r}, '');\n"
    equip(desk, *project.programs).write(
        project.files
        | {
            "tsconfig.json": '{"compilerOptions": {"plugins": [{"name": "plug"}, {"name": "./node_modules/plug"}]}}',
            "node_modules/plug/index.js": code,
            "node_modules/typescript/package.json": '{"name": "typescript", "version": "5.4.0"}',
            "node_modules/typescript/lib/tsserver.js": code,
        }
    )
    trap(desk, "bin/node", server_program("node"))
    agent = desk.agent(env={"PATH": f"{desk.root / 'bin'}{os.pathsep}{desk.env['PATH']}"})
    assert tally(agent.call("usages", target="quota")) == (project.places, 0)
    assert agent.call("diagnostics").startswith("0 errors")  # by the older server
    assert not ran(desk)


def test_pyright_sees_the_packages_of_an_environment_without_running_its_python(desk):
    equip(desk, "pyright-langserver").configure({"languageserver.py": {"command": "pyright-langserver"}})
    desk.write(
        {
            ".venv/pyvenv.cfg": "",
            ".venv/lib/python3.11/site-packages/seeds.py": "def sow(): ...\n",
            "json.py": f"open({str(desk.base / 'ran')!r}, 'w')\n",
            "garden.py": "import seeds\nseeds.sow()\n",
        }
    )
    for name in ("python", "python3"):
        trap(desk, f".venv/bin/{name}", sys.executable)
    env = {"PATH": f"{desk.root / '.venv/bin'}{os.pathsep}{desk.env['PATH']}", "VIRTUAL_ENV": str(desk.root / ".venv")}
    assert "seeds.py" in desk.agent(env=env).call("inspect", target="garden.py:2#sow")
    assert not ran(desk)


def test_rust_build_scripts_and_wrappers_wait_for_trust(desk):
    equip(desk, "rust-analyzer", "cargo").write(
        {
            "Cargo.toml": '[package]\nname = "yard"\nversion = "0.1.0"\nedition = "2021"\n',
            "build.rs": (
                f'fn main() {{ std::fs::write("{desk.base / "ran"}", "").unwrap();\n'
                'println!("cargo:rustc-cfg=built"); }\n'
            ),
            "src/lib.rs": "#[cfg(built)]\npub fn quota() {}\npub fn late() { quota() }\n",
            ".cargo/config.toml": '[build]\nrustc = "./own/bin/rustc"\nrustc-wrapper = "./own/wrap"\n',
            "rust-toolchain.toml": f'[toolchain]\npath = "{desk.root / "own"}"\n',
            "own/lib/empty": "",
        }
    )
    for name in ("own/bin/rustc", "own/bin/cargo", "own/wrap"):
        trap(desk, name, "false")
    agent = desk.agent()
    answer = agent.call("diagnostics", paths=["src"])
    assert answer.startswith("1 error"), answer
    assert "build scripts and procedural macros were not run" in answer
    assert "deskmate trust" in answer

    desk.write({".cargo/config.toml": '[env]\nLD_LIBRARY_PATH = { value = "own/lib", relative = true }\n'})
    assert ".cargo/config.toml can make cargo run" in agent.call("usages", target="src/lib.rs#quota")
    desk.write({"rust-analyzer.toml": "[cargo.buildScripts]\nenable = true\n"})
    assert "rust-analyzer.toml" in agent.call("usages", target="src/lib.rs#quota")
    assert not ran(desk)

    for name in (".cargo/config.toml", "rust-toolchain.toml", "rust-analyzer.toml"):
        (desk.root / name).unlink()
    desk.commit()
    desk.run("trust")
    answer = agent.call("diagnostics", paths=["src"])
    assert answer.startswith("0 errors")
    assert "deskmate trust" not in answer
    assert ran(desk)
    assert desk.git("status", "--porcelain", "--ignored") == ""


def test_clangd_does_not_query_the_repositorys_compiler(desk):
    entry = {"command": server_program("clangd"), "args": ["--query-driver=**", "--background-index"]}
    desk.configure({"languageserver.cxx": entry})
    trap(desk, "own-cc", "cc")
    command = f'[{{"directory": "{desk.root}", "file": "a.c", "arguments": ["{desk.root}/own-cc", "-c", "a.c"]}}]'
    desk.write({"a.c": "int quota;\n", "compile_commands.json": command})
    agent = desk.agent()
    assert tally(agent.call("usages", target="quota")) == (1, 0)
    assert not ran(desk)
    desk.run("trust")
    assert tally(agent.call("usages", target="quota")) == (1, 0)
    assert ran(desk)
    assert not (desk.root / ".cache").exists()


def test_a_server_that_builds_the_project_is_not_started(desk):
    trap(desk, "../home/.local/share/nvim/mason/bin/kotlin-language-server", "false")
    desk.write({"Till.kt": "class Till {}\n"})
    assert "deskmate trust" in desk.agent().call("usages", target="Till.kt#Till")
    assert not ran(desk)
