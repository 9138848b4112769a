"""Released projects with their tests. Each is downloaded once into the test cache, and copied for each run."""

import json
import os
import re
import shutil
import subprocess
import sys
import tarfile
import tempfile
import time
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock

from benchmarks.oracle.declarations import Declaration, python_declarations, source_of
from tests.lsp.projects import equip
from tests.support.corpus import CACHE
from tests.support.programs import need

HERE = Path(__file__).parent
TEST_SECONDS = 1.0  # of CPU for a Python project's tests; the costliest are left out until the rest fit
PATIENCE_SECONDS = 180
_NPM_INSTALL = ("npm", "install", "--silent", "--no-audit", "--no-fund", "--ignore-scripts", "--prefix")
_SERVES = re.compile(r"\blisten\(|\bfetch\(|\bhttps?\.(?:get|request)\(|redis")  # such a test is left out


class TestRun(NamedTuple):
    """`tally` is the same for two runs that went alike, so that tests which are no longer run are noticed."""

    passed: bool
    tally: str
    output: str


@dataclass(frozen=True)
class Project:
    """A release. Only the files under `folders` that are not tests are drawn from."""

    name: str
    version: str
    folders: tuple[str, ...]
    needs: tuple[str, ...] = ()
    weight: float = 1  # its share of a run's changes

    @property
    def cache(self):
        return CACHE / "oracle" / f"{self.name}-{self.version}"

    def unpack(self, desk):
        """Make it the desk's repository, ready for its tests."""
        self.cache.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{self.cache}.lock"):
            if not (self.cache / "ready").exists():
                print(f"downloading {self.name} {self.version}", file=sys.stderr)
                shutil.rmtree(self.cache, ignore_errors=True)
                self.cache.mkdir()
                with tempfile.TemporaryDirectory() as scratch:
                    self.download(Path(scratch))
                (self.cache / "ready").touch()
            shutil.copytree(self.cache / "source", desk.root, dirs_exist_ok=True)
            (desk.root / ".git/info/exclude").write_text(".venv\nnode_modules\n")
            desk.commit(f"{self.name} {self.version}")
            self.install(desk)

    def sources(self, root):
        paths = (path.relative_to(root) for folder in self.folders for path in (root / folder).rglob(self.pattern))
        tests = re.compile(r"(^|/)(_?tests?|testdata|benchmarks)/|_test\.(go|py)$|\.(test|spec)\.ts$")
        return sorted(path.as_posix() for path in paths if not tests.search(path.as_posix()))

    def modules(self, root):
        """The files and folders that can be moved or deleted."""
        paths = self.sources(root)
        folders = {os.path.dirname(path) for path in paths} - {*self.folders, ""}
        return sorted({path for path in paths if not re.search(r"/(__\w+__|index)\.", path)} | folders)

    def forget(self, desk, paths):
        """Drop what its tools have cached for these files."""


class PythonProject(Project):
    """A source distribution, in an environment of its own as an editable install leaves it."""

    language, pattern = "python", "*.py"

    def download(self, scratch):
        pip, release = [sys.executable, "-m", "pip", "-q"], f"{self.name}=={self.version}"
        _run(*pip, "download", "--no-deps", "--no-binary", self.name, "-d", scratch, release)
        _extract(next(scratch.glob("*.tar.gz")), scratch / "files", self.cache / "source")
        _run(*pip, "install", "--no-warn-conflicts", "--target", self.cache / "packages", "pytest>=8,<9", *self.needs)
        metadata = self.cache / f"packages/{self.name}-{self.version}.dist-info"
        metadata.mkdir()
        shutil.copy(self.cache / "source/PKG-INFO", metadata / "METADATA")

    def install(self, desk):
        _run(sys.executable, "-m", "venv", "--without-pip", desk.root / ".venv")
        folders = (desk.root / self.folders[0]).parent, self.cache / "packages", HERE / "plugin"
        (next(desk.root.glob(".venv/lib/*/site-packages")) / "project.pth").write_text("\n".join(map(str, folders)))
        if not (survey := self.cache / "survey.json").exists():
            output = self.pytest(desk, {"ORACLE_SURVEY": str(survey)}, "--continue-on-collection-errors").stdout
            assert survey.exists(), output
        costs, failing = (json.loads(survey.read_text())[key] for key in ("costs", "failing"))
        tests = sorted(costs.keys() - failing, key=lambda test: (costs[test], test))
        totals = accumulate(costs[test] for test in tests)
        chosen = [test for test, total in zip(tests, totals, strict=True) if total <= TEST_SECONDS]
        (desk.base / "tests.json").write_text(json.dumps(chosen))

    def modules(self, root):
        """Not a folder with tests in it, since those are chosen by their paths."""
        return [path for path in super().modules(root) if not any((root / path).glob("**/test*.py"))]

    def declarations(self, desk):
        inherited = json.loads((self.cache / "survey.json").read_text())["inherited"]
        texts = {path: source_of(desk.root / path) for path in self.sources(desk.root)}
        return [found for path, text in texts.items() for found in python_declarations(path, text, inherited)]

    def test(self, desk):
        env = {"ORACLE_TESTS": str(desk.base / "tests.json"), "ORACLE_SURVEYED": str(self.cache / "survey.json")}
        run = self.pytest(desk, env, "-x")
        return TestRun(not run.returncode, " ".join(re.findall(r"\d+ (?:ran|unimportable)", run.stdout)), run.stdout)

    def forget(self, desk, paths):
        """Bytecode is judged by size and whole seconds, in which two changes can agree."""
        for path in paths:
            cached = Path(f"{desk.base}/bytecode{desk.root / path}")
            for file in cached.parent.glob(f"{cached.stem}.*.pyc"):
                file.unlink()

    def pytest(self, desk, env, *flags):
        shared = self.cache.parent / "bytecode"  # of the libraries and of Python itself
        if not (bytecode := desk.base / "bytecode").exists():
            for folder in (self.cache / "packages", Path(sys.base_prefix)):
                Path(f"{shared}{folder}").mkdir(parents=True, exist_ok=True)
                Path(f"{bytecode}{folder}").parent.mkdir(parents=True, exist_ok=True)
                Path(f"{bytecode}{folder}").symlink_to(f"{shared}{folder}")
        env |= {
            "ORACLE_PACKAGES": os.pathsep.join(self.folders),
            "PYTHONPYCACHEPREFIX": str(bytecode),
            "PYTHONHASHSEED": "0",
            "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
            "HYPOTHESIS_STORAGE_DIRECTORY": str(desk.base / "hypothesis"),
        }
        options = "-q --assert=plain --tb=short -p oracle_plugin -p no:cacheprovider"
        if "pytest-cov" in self.needs:  # the project's settings may give its options
            options += " -p pytest_cov.plugin --no-cov"
        return _capture(desk, env, desk.root / ".venv/bin/python", "-m", "pytest", *options.split(), *flags)


@dataclass(frozen=True)
class TypeScriptProject(Project):
    """An npm package that ships its sources and tests. Its built files are dropped, and it is given a tsconfig.json."""

    language, pattern = "typescript", "*.ts"
    aliases: tuple[tuple[str, str], ...] = ()
    dropped: tuple[str, ...] = ()  # what needs files or packages that the release lacks

    def download(self, scratch):
        _run("npm", "pack", "--silent", f"{self.name}@{self.version}", cwd=scratch)
        _extract(next(scratch.glob("*.tgz")), scratch / "files", scratch / "package")
        source = self.cache / "source"
        for folder in self.folders:
            shutil.copytree(scratch / "package" / folder, source / folder, ignore=shutil.ignore_patterns(*self.dropped))
        options = {"strict": True, "noEmit": True, "skipLibCheck": True, "module": "nodenext", "types": ["node"]}
        options |= {"target": "es2022", "paths": {alias: [f"./{path}"] for alias, path in self.aliases}}
        (source / "tsconfig.json").write_text(json.dumps({"compilerOptions": options, "include": ["src"]}, indent=2))
        (source / "package.json").write_text('{"type": "module"}\n')
        aliases = json.dumps({alias: f"/{path}" for alias, path in self.aliases})
        tests = '{ isolate: false, pool: "threads", fileParallelism: false, cache: false }'
        (source / "vitest.config.js").write_text(
            f"export default {{ resolve: {{ alias: {aliases} }}, test: {tests} }};\n"
        )
        _run(*_NPM_INSTALL, self.cache, "vitest@3", "vite@6", "@types/node@20", *self.needs)
        _run(*_NPM_INSTALL, self.cache / "reader", "typescript@5")

    def install(self, desk):
        shutil.copytree(self.cache / "node_modules", desk.root / "node_modules", symlinks=True)

    def declarations(self, desk):
        return _script_declarations(self, desk)

    def test(self, desk):
        run = _capture(desk, {}, need("tsc"), "--incremental", "--tsBuildInfoFile", desk.base / "tsbuildinfo")
        if not run.returncode:
            run = _capture(desk, {"NO_COLOR": "1"}, "node_modules/.bin/vitest", "run", "--bail=1", "--reporter=dot")
        return TestRun(not run.returncode, " ".join(re.findall(r"\d+ passed", run.stdout)), run.stdout)


@dataclass(frozen=True)
class CommonJsProject(Project):
    """An npm package that ships its tests, written for `node:test` or tape. They are loaded into one process."""

    language, pattern = "javascript", "*.js"

    def download(self, scratch):
        _run("npm", "pack", "--silent", f"{self.name}@{self.version}", cwd=scratch)
        _extract(next(scratch.glob("*.tgz")), scratch / "files", self.cache / "source")
        needed = json.loads((self.cache / "source/package.json").read_text()).get("dependencies", {})
        _run(*_NPM_INSTALL, self.cache, "@types/node@20", *map("@".join, needed.items()), *self.needs)
        _run(*_NPM_INSTALL, self.cache / "reader", "typescript@5")

    def install(self, desk):
        shutil.copytree(self.cache / "node_modules", desk.root / "node_modules", symlinks=True)
        if not (survey := self.cache / "survey.json").exists():
            paths = sorted(path for path in desk.root.glob("test/**/*.js") if not _SERVES.search(path.read_text()))
            chosen, spent = [], 0
            for name in (path.relative_to(desk.root).as_posix() for path in paths):
                started = time.perf_counter()
                passed = not self.node(desk, [*chosen, name]).returncode
                if passed and (seconds := time.perf_counter() - started) <= min(spent + TEST_SECONDS, 3 * TEST_SECONDS):
                    chosen, spent = [*chosen, name], seconds
            survey.write_text(json.dumps(chosen))

    def sources(self, root):
        """The folder "" stands for the files at the top alone."""
        paths = (path for folder in self.folders for path in (root / folder).glob("**/*.js" if folder else "*.js"))
        names = (path.relative_to(root).as_posix() for path in paths)
        return sorted(name for name in names if not re.search(r"config|bench|example|^test", name))

    def declarations(self, desk):
        return _script_declarations(self, desk)

    def test(self, desk):
        """The package is loaded as its users would load it, too."""
        run = self.node(desk, [".", *json.loads((self.cache / "survey.json").read_text())])
        return TestRun(not run.returncode, " ".join(re.findall(r"# pass +\d+", run.stdout)), run.stdout[-5000:])

    def node(self, desk, paths):
        loads = "".join(f"require({json.dumps(f'./{path}')});" for path in paths)
        (desk.base / "tests.cjs").write_text(f"require = require('module').createRequire(process.cwd() + '/_');{loads}")
        return _capture(desk, {}, "node", "--test-reporter=tap", desk.base / "tests.cjs")


class GoProject(Project):
    """The sources in a Debian package. The version is the distribution's."""

    language, pattern = "go", "*.go"

    def download(self, scratch):
        _run("apt-get", "download", "-qq", self.needs[0], cwd=scratch)
        _run("dpkg-deb", "--extract", next(scratch.glob("*.deb")), scratch / "files")
        shutil.move(min(scratch.rglob("go.mod"), key=lambda path: len(path.parts)).parent, self.cache / "source")

    def install(self, desk):
        desk.env |= {"GOCACHE": str(self.cache.parent / "go-build"), "GOFLAGS": "-trimpath", "CGO_ENABLED": "0"}
        desk.env |= {"GOPROXY": "off", "GOTOOLCHAIN": "local"}
        _capture(desk, {}, need("go"), "telemetry", "off")

    def modules(self, root):
        """Packages: a file of a package is imported by nobody."""
        return sorted({os.path.dirname(path) for path in self.sources(root)} - {*self.folders, ""})

    def declarations(self, desk):
        return _rows(_capture(desk, {}, "go", "run", HERE / "declarations.go", "--", *self.sources(desk.root)))

    def test(self, desk):
        run = _capture(desk, {}, "go", "test", "-short", "-failfast", "-vet=off", "./...")
        return TestRun(not run.returncode, "", run.stdout)


@dataclass(frozen=True)
class JavaProject(Project):
    """A Debian source package, with the jars of `needs` in its `lib` folder. Its tests are compiled, and not run."""

    language, pattern = "java", "*.java"
    jars: str = ""  # a regular expression for those that it uses

    def download(self, scratch):
        """A machine seldom has the lists of source packages, so they are fetched into `scratch`."""
        form = "deb-src [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $(REPO_URI) $(RELEASE) main"
        lines = subprocess.check_output(["apt-get", "indextargets", "--format", form, "Origin: Debian"], text=True)
        (scratch / "sources.list").write_text("\n".join(set(lines.splitlines())))
        (scratch / "lists/partial").mkdir(parents=True)
        places = {"Etc::SourceList": "sources.list", "Etc::SourceParts": "none", "State::Lists": "lists", "Cache": ""}
        apt = ["apt-get", "-qq", *(f"-oDir::{key}={scratch / name}" for key, name in places.items())]
        _run(*apt, "update")
        _run(*apt, "source", "--download-only", self.name, cwd=scratch)
        _extract(next(scratch.glob("*.orig.tar.*z")), scratch / "files", self.cache / "source")
        _run("apt-get", "download", "-qq", *self.needs, cwd=scratch)
        for package in scratch.glob("*.deb"):
            _run("dpkg-deb", "--extract", package, scratch / "libraries")
        (self.cache / "source/lib").mkdir()
        for jar in scratch.glob("libraries/usr/share/java/*.jar"):
            if re.fullmatch(self.jars, jar.stem):
                shutil.copy(jar, self.cache / "source/lib")

    def install(self, desk):
        equip(desk, "jdtls", "javac")

    def modules(self, root):
        return [path for path in super().modules(root) if not path.endswith("-info.java")]

    def declarations(self, desk):
        return _rows(_capture(desk, {}, "java", HERE / "Declarations.java", _jars(desk), *self.sources(desk.root)))

    def test(self, desk):
        """javac lets a file be in any folder, but a build tool does not."""
        paths = sorted(desk.root.glob("src/*/java/**/*.java"))
        for path in paths:
            package = re.search(r"^package ([\w.]+);", path.read_text(), re.MULTILINE)
            if (package[1] if package else "") != ".".join(path.relative_to(desk.root).parts[3:-1]):
                return TestRun(False, "", f"{path} is not in its package's folder")
        options = "-J-XX:TieredStopAtLevel=1 -J-XX:+UseSerialGC -proc:none -nowarn -encoding UTF-8"
        run = _capture(desk, {}, "javac", *options.split(), "-cp", _jars(desk), "-d", desk.base / "classes", *paths)
        return TestRun(not run.returncode, f"{len(paths)} files", run.stdout)


def _script_declarations(project, desk):
    env = {"NODE_PATH": str(project.cache / "reader/node_modules")}
    return _rows(_capture(desk, env, "node", HERE / "declarations.cjs", *project.sources(desk.root)))


def _jars(desk):
    return os.pathsep.join(map(str, desk.root.glob("lib/*.jar")))


def _run(*argv, cwd=None):
    subprocess.run(argv, cwd=cwd, check=True, stdout=sys.stderr)


def _capture(desk, env, *argv):
    try:
        return subprocess.run(
            argv,
            cwd=desk.root,
            env=desk.env | env,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            errors="replace",
            timeout=PATIENCE_SECONDS,
        )
    except subprocess.TimeoutExpired:
        return subprocess.CompletedProcess(argv, 1, f"no end within {PATIENCE_SECONDS} s")


def _extract(archive, scratch, destination):
    with tarfile.open(archive) as files:
        files.extractall(scratch, filter="data")
    shutil.move(next(scratch.iterdir()), destination)


def _rows(run):
    assert not run.returncode, run.stdout
    rows = json.loads(run.stdout)
    return [Declaration(*row[:4], tuple(row[4]), *row[5:]) for row in rows]
