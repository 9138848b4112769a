"""How a project's tests are run, as the files at its top tell."""

import json
import re
from collections.abc import Callable, Collection

# A file, a pattern that it must have, and the command. Of each group the first that fits counts.
_GROUPS = (
    (("Makefile", r"(?m)^test\s*:", "make test"), ("justfile", r"(?m)^test\b.*:", "just test")),
    (("scripts/test", "", "scripts/test"), ("script/test", "", "script/test")),
    (
        ("tests/runtests.py", "", "python tests/runtests.py"),
        ("pytest.ini", "", "pytest"),
        ("pyproject.toml", r"\bpytest\b", "pytest"),
        ("setup.cfg", r"\bpytest\b", "pytest"),
        ("conftest.py", "", "pytest"),
        ("tests/conftest.py", "", "pytest"),
        ("tox.ini", r"\bpytest\b", "pytest"),
        ("manage.py", "", "python manage.py test"),
        ("tox.ini", "", "tox"),
        ("noxfile.py", "", "nox"),
    ),
    (("deno.json", "", "deno test"),),
    (("go.mod", "", "go test ./..."),),
    (("Cargo.toml", "", "cargo test"),),
    (("mvnw", "", "./mvnw test"), ("pom.xml", "", "mvn test")),
    (("gradlew", "", "./gradlew test"), ("build.gradle", "", "gradle test"), ("build.gradle.kts", "", "gradle test")),
    ((".rspec", "", "bundle exec rspec"), ("Rakefile", r"TestTask|:test\b|[Rr]ails", "bundle exec rake test")),
    (("phpunit.xml", "", "vendor/bin/phpunit"), ("phpunit.xml.dist", "", "vendor/bin/phpunit")),
    (("Package.swift", "", "swift test"),),
    (("CMakeLists.txt", r"enable_testing|CTest", "ctest"),),
    (("mix.exs", "", "mix test"),),
    ((".busted", "", "busted"),),
)
_NODE_RUNNERS = {"pnpm-lock.yaml": "pnpm", "yarn.lock": "yarn", "bun.lock": "bun run", "bun.lockb": "bun run"}
_PYTHON_RUNNERS = {"uv.lock": "uv run ", "poetry.lock": "poetry run ", "pdm.lock": "pdm run "}
_SOLUTIONS = (".sln", ".slnx", ".csproj")


def suite_commands(names: Collection[str], read: Callable[[str], str]) -> dict[str, str]:
    """Each command, with the file that it is inferred from. `names` has at least the files down to one folder deep."""
    commands = {}
    python = next((prefix for name, prefix in _PYTHON_RUNNERS.items() if name in names), "")
    for group in _GROUPS:
        for name, pattern, command in group:
            if name in names and (not pattern or re.search(pattern, read(name))):
                commands[python + command if command.startswith(("pytest", "python")) else command] = name
                break
    if "package.json" in names and _has_test_script(read("package.json")):
        runner = next((runner for name, runner in _NODE_RUNNERS.items() if name in names), "npm")
        commands[f"{runner} test"] = "package.json"
    if solutions := sorted(name for name in names if name.endswith(_SOLUTIONS) and "/" not in name):
        commands["dotnet test"] = solutions[0]
    return commands


def _has_test_script(manifest: str) -> bool:
    try:
        return "no test specified" not in json.loads(manifest)["scripts"]["test"]
    except (ValueError, LookupError, TypeError, RecursionError):
        return False
