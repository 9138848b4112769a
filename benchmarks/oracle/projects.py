"""Released projects with their tests. Each is downloaded once into the test cache, and copied for each run."""

import json
import os
import re
import shutil
import subprocess
import sys
import tarfile
import tempfile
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
        install = ["npm", "install", "--silent", "--no-audit", "--no-fund", "--ignore-scripts", "--prefix"]
        _run(*install, self.cache, "vitest@3", "vite@6", "@types/node@20", *self.needs)
        _run(*install, self.cache / "reader", "typescript@5")

    def install(self, desk):
        shutil.copytree(self.cache / "node_modules", desk.root / "node_modules", symlinks=True)

    def declarations(self, desk):
        env = {"NODE_PATH": str(self.cache / "reader/node_modules")}
        return _rows(_capture(desk, env, "node", HERE / "declarations.cjs", *self.sources(desk.root)))

    def test(self, desk):
        run = _capture(desk, {}, need("tsc"), "--incremental", "--tsBuildInfoFile", desk.base / "tsbuildinfo")
        if not run.returncode:
            run = _capture(desk, {"NO_COLOR": "1"}, "node_modules/.bin/vitest", "run", "--bail=1", "--reporter=dot")
        return TestRun(not run.returncode, " ".join(re.findall(r"\d+ passed", run.stdout)), run.stdout)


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


USUAL = (
    PythonProject("click", "8.5.1", ("src/click",)),
    PythonProject("attrs", "26.1.0", ("src/attr", "src/attrs"), ("hypothesis", "cloudpickle", "pympler")),
    PythonProject("marshmallow", "4.4.0", ("src/marshmallow",), ("simplejson", "tzdata")),
    PythonProject("jinja2", "3.1.6", ("src/jinja2",), ("markupsafe", "trio")),
    PythonProject(
        "flask", "3.1.3", ("src/flask",), ("werkzeug", "jinja2", "itsdangerous", "click", "blinker", "asgiref")
    ),
    PythonProject("sqlparse", "0.6.1", ("sqlparse",)),
    PythonProject("tinydb", "4.9.0", ("tinydb",), ("pyyaml",)),
    TypeScriptProject(
        "zod",
        "3.25.76",
        ("src/v3",),
        ("@standard-schema/spec@1",),
        weight=0.4,
        aliases=(("zod/v3", "src/v3/index.ts"),),
        dropped=("benchmarks", "language-server.*"),
    ),
    GoProject("go-cmp", "debian", ("cmp",), ("golang-github-google-go-cmp-dev",), weight=0.4),
)
# For a last run, on code that nothing was tuned to.
HELD_BACK = (
    PythonProject("cachetools", "8.0.5", ("src/cachetools",)),
    PythonProject("h11", "0.16.0", ("h11",)),
    PythonProject("itsdangerous", "2.2.0", ("src/itsdangerous",), ("freezegun",)),
    PythonProject("mistune", "3.4.0", ("src/mistune",)),
    PythonProject("tomlkit", "0.15.3", ("tomlkit",), ("pyyaml",)),
    PythonProject("toolz", "1.2.0", ("toolz",)),
    PythonProject("voluptuous", "0.16.0", ("voluptuous",)),
    PythonProject("wtforms", "3.3.2", ("src/wtforms",), ("markupsafe", "babel", "email-validator")),
    PythonProject("pathspec", "0.12.1", ("pathspec",)),
    PythonProject("wsproto", "1.2.0", ("src/wsproto",), ("h11",)),
    PythonProject("cssselect", "1.6.0", ("cssselect",), ("lxml",)),
    PythonProject("hpack", "4.2.0", ("src/hpack",), ("hypothesis",)),
    PythonProject("pyflakes", "4.1.0", ("pyflakes",)),
    PythonProject("pyjwt", "2.15.1", ("jwt",), ("cryptography",)),
    PythonProject("rfc3986", "2.0.0", ("src/rfc3986",), ("idna",)),
    PythonProject("h2", "4.4.1", ("src/h2",), ("hpack", "hyperframe", "hypothesis")),
    PythonProject("isodate", "0.7.2", ("src/isodate",)),
    PythonProject("pycparser", "3.12", ("pycparser",)),
    PythonProject("humanize", "4.17.0", ("src/humanize",), ("freezegun",)),
    PythonProject("pyasn1", "0.6.5", ("pyasn1",)),
    PythonProject("jmespath", "1.1.0", ("jmespath",)),
    PythonProject("boltons", "26.2.0", ("boltons",)),
    PythonProject("docstring_parser", "0.18.0", ("docstring_parser",)),
    PythonProject("webob", "1.8.11", ("src/webob",)),
    PythonProject("tenacity", "9.2.1", ("tenacity",), ("tornado", "typeguard")),
    PythonProject("parso", "0.8.8", ("parso",)),
    PythonProject("w3lib", "2.6.0", ("w3lib",), ("hypothesis",)),
    PythonProject("funcy", "2.1", ("funcy",), ("whatever",)),
    PythonProject("more_itertools", "11.2.1", ("more_itertools",)),
    PythonProject("idna", "3.22", ("idna",)),
    PythonProject("mako", "1.4.3", ("mako",), ("markupsafe",)),
    PythonProject("schema", "0.7.8", ("schema",)),
    PythonProject("uritemplate", "4.2.0", ("uritemplate",)),
    PythonProject("queuelib", "1.10.0", ("queuelib",)),
    PythonProject(
        "parsel", "1.12.1", ("parsel",), ("lxml", "cssselect", "w3lib", "jmespath", "packaging", "psutil", "sybil")
    ),
    PythonProject("oauthlib", "4.0.1", ("oauthlib",), ("cryptography", "pyjwt", "blinker")),
    PythonProject("dominate", "3.1.0", ("dominate",)),
    PythonProject("hyperlink", "21.0.0", ("src/hyperlink",), ("idna",)),
    PythonProject("apispec", "6.10.1", ("src/apispec",), ("marshmallow", "pyyaml", "packaging")),
    PythonProject("bleach", "6.4.0", ("bleach",), ("webencodings", "tinycss2")),
    PythonProject("natsort", "8.4.0", ("natsort",), ("hypothesis", "pytest-mock")),
    PythonProject("glom", "25.12.0", ("glom",), ("boltons", "attrs", "face", "pyyaml")),
    PythonProject("pyrsistent", "0.20.0", ("pyrsistent",), ("hypothesis", "typing_extensions")),
    PythonProject("tinycss2", "1.5.1", ("tinycss2",), ("webencodings",)),
    PythonProject("aniso8601", "10.0.1", ("aniso8601",)),
    PythonProject("textfsm", "2.1.2", ("textfsm",)),
    PythonProject("cssutils", "2.15.0", ("cssutils",), ("more_itertools", "encutils")),
    PythonProject("croniter", "8.0.1", ("src/croniter",), ("python-dateutil", "pytz")),
    PythonProject("pyhocon", "0.3.63", ("pyhocon",), ("pyparsing", "python-dateutil")),
    PythonProject("deprecated", "1.3.1", ("deprecated",), ("wrapt",)),
    PythonProject("itemadapter", "0.13.1", ("itemadapter",), ("attrs", "pydantic")),
    PythonProject("cattrs", "26.2.1", ("src/cattrs",), ("attrs", "typing_extensions", "hypothesis")),
    PythonProject(
        "environs",
        "15.2.0",
        ("src/environs",),
        ("marshmallow", "python-dotenv", "dj-database-url", "dj-email-url", "django-cache-url"),
    ),
    PythonProject("pyparsing", "3.3.4", ("pyparsing",), ("railroad-diagrams", "jinja2")),
    PythonProject("hyperframe", "6.2.1", ("src/hyperframe",)),
    PythonProject("priority", "2.0.0", ("src/priority",), ("hypothesis",)),
    PythonProject("annotated_types", "0.9.0", ("annotated_types",)),
    PythonProject("referencing", "0.37.0", ("referencing",), ("attrs", "rpds-py", "typing_extensions")),
    PythonProject("tabulate", "0.10.0", ("tabulate",)),
    PythonProject("prettytable", "3.19.0", ("src/prettytable",), ("wcwidth", "pytest-lazy-fixtures")),
    PythonProject("python_slugify", "10.0.1", ("slugify",), ("text-unidecode",)),
    PythonProject("validators", "0.36.0", ("src/validators",)),
    PythonProject("webcolors", "26.12.1", ("src/webcolors",)),
    PythonProject("icalendar", "7.3.3", ("src/icalendar",), ("python-dateutil", "tzdata", "pytz", "hypothesis")),
    PythonProject("bitstring", "5.0.0", ("bitstring",), ("bitarray", "tibs")),
    PythonProject("lark", "1.3.1", ("lark",)),
    PythonProject("pyee", "13.0.1", ("pyee",), ("typing_extensions",)),
    PythonProject("pathvalidate", "3.3.1", ("pathvalidate",), ("allpairspy", "faker", "tcolorpy", "click")),
    PythonProject("furl", "2.1.4", ("furl",), ("six", "orderedmultidict")),
    PythonProject("jsonpath_ng", "1.18.0", ("src/jsonpath_ng",), ("ply",)),
    PythonProject("cachecontrol", "0.15.0", ("cachecontrol",), ("requests", "msgpack", "cherrypy", "filelock")),
    PythonProject("itemloaders", "1.5.0", ("itemloaders",), ("parsel", "itemadapter", "jmespath")),
    PythonProject("protego", "0.7.0", ("src/protego",)),
    PythonProject("yamllint", "1.38.0", ("yamllint",), ("pathspec", "pyyaml")),
    PythonProject("semantic_version", "2.10.0", ("semantic_version",)),
    PythonProject("installer", "1.1.0", ("src/installer",)),
    PythonProject("docopt_ng", "0.9.0", ("docopt",)),
    PythonProject("cssselect2", "0.10.1", ("cssselect2",), ("tinycss2", "webencodings")),
    PythonProject("asttokens", "3.0.2", ("asttokens",), ("astroid",)),
    PythonProject("traitlets", "5.16.1", ("traitlets",), ("argcomplete",)),
    PythonProject("python_multipart", "0.0.37", ("python_multipart",), ("pyyaml",)),
    PythonProject("astor", "0.8.1", ("astor",)),
    PythonProject("automat", "25.4.16", ("src/automat",)),
    PythonProject("email_validator", "2.4.0", ("email_validator",), ("dnspython", "idna")),
    PythonProject("exceptiongroup", "1.3.2", ("src/exceptiongroup",)),
    PythonProject("freezegun", "1.5.5", ("freezegun",), ("python-dateutil",)),
    PythonProject("geojson", "3.3.0", ("geojson",)),
    PythonProject("mistletoe", "1.6.0", ("mistletoe",)),
    PythonProject("packageurl_python", "0.17.6", ("src/packageurl",)),
    PythonProject("pyproject_metadata", "0.9.1", ("pyproject_metadata",), ("packaging",)),
    PythonProject("schedule", "1.2.2", ("schedule",)),
    PythonProject("soupsieve", "4.1.6", ("soupsieve",), ("beautifulsoup4", "html5lib", "lxml", "pytest-cov")),
    PythonProject(
        "zipp", "4.1.2", ("zipp",), ("jaraco.itertools", "jaraco.functools", "more_itertools", "jaraco.test")
    ),
    PythonProject("arpeggio", "2.0.3", ("arpeggio",)),
    PythonProject("colander", "2.0", ("src/colander",), ("iso8601", "translationstring", "pytest-cov")),
    PythonProject("configobj", "5.0.9", ("src/configobj",)),
    PythonProject("emoji", "2.9.0", ("emoji",)),
    PythonProject("factory_boy", "3.3.3", ("factory",), ("faker",)),
    PythonProject("fire", "0.7.1", ("fire",), ("termcolor", "hypothesis")),
    PythonProject("hl7", "0.4.5", ("hl7",)),
    PythonProject("makefun", "1.9.5", ("makefun",)),
    PythonProject("markdown_it_py", "4.4.0", ("markdown_it",), ("mdurl", "pytest-regressions")),
    PythonProject("python_json_logger", "4.2.0", ("src/pythonjsonlogger",), ("freezegun",)),
    PythonProject("radon", "6.0.1", ("radon",), ("mando", "colorama", "pytest-mock")),
    PythonProject("unidiff", "1.0.1", ("unidiff",)),
    PythonProject("colorlog", "6.12.0", ("colorlog",)),
    PythonProject("id", "1.6.1", ("id",), ("urllib3", "pretend")),
    PythonProject("hjson", "3.1.0", ("hjson",)),
    PythonProject("tzlocal", "5.4.5", ("tzlocal",), ("pytest-mock",)),
    PythonProject("dynaconf", "3.3.5", ("dynaconf",)),
    PythonProject("json5", "0.18.0", ("json5",)),
    PythonProject("pydot", "4.0.1", ("src/pydot",), ("pyparsing", "pytest-cov")),
    PythonProject("josepy", "2.4.0", ("src/josepy",), ("cryptography",)),
    PythonProject("simpy", "4.1.2", ("src/simpy",)),
    PythonProject("vine", "5.1.0", ("vine",)),
    PythonProject("typedload", "2.41", ("typedload",)),
    PythonProject(
        "dataproperty", "1.1.1", ("dataproperty",), ("typepy", "mbstrdecoder", "tcolorpy", "python-dateutil", "pytz")
    ),
    PythonProject("pkginfo", "2.0", ("src/pkginfo",), ("pytest-cov",)),
    PythonProject("stamina", "26.2.0", ("src/stamina",), ("tenacity", "anyio", "dirty-equals")),
    PythonProject("pyquery", "2.1.0", ("pyquery",), ("lxml", "cssselect", "webtest")),
    PythonProject("num2words", "0.5.14", ("num2words",), ("docopt",)),
    PythonProject("amqp", "5.4.2", ("amqp",), ("vine",)),
    PythonProject("ftfy", "6.3.1", ("ftfy",), ("wcwidth",)),
    PythonProject("typepy", "2.0.0", ("typepy",), ("mbstrdecoder", "python-dateutil", "pytz", "packaging", "tcolorpy")),
    PythonProject("plaster", "1.1.2", ("src/plaster",), ("pytest-cov",)),
    PythonProject("dparse", "0.6.4", ("dparse",), ("packaging", "pytest-cov")),
    PythonProject("wheel", "0.48.0", ("src/wheel",)),
    PythonProject("readme_renderer", "46.0", ("readme_renderer",), ("docutils", "nh3", "pygments", "pytest-cov")),
    PythonProject("ijson", "3.6.0", ("src/ijson",)),
    PythonProject("termcolor", "3.4.0", ("src/termcolor",), ("pytest-cov",)),
    PythonProject("pyhamcrest", "2.1.0", ("src/hamcrest",)),
    PythonProject("mutagen", "1.48.1", ("mutagen",)),
    PythonProject("pybtex", "0.26.1", ("src/pybtex",), ("pyyaml", "latexcodec")),
    PythonProject("pyais", "3.3.1", ("pyais",), ("bitarray", "attrs")),
    PythonProject("ofxparse", "0.21", ("ofxparse",), ("beautifulsoup4", "lxml", "six")),
    PythonProject("pynmea2", "1.19.0", ("pynmea2",)),
    PythonProject("rich_argparse", "1.8.0", ("rich_argparse",), ("rich",)),
    PythonProject("everett", "3.5.0", ("src/everett",)),
    PythonProject("netaddr", "1.3.0", ("netaddr",)),
    PythonProject("apscheduler", "3.11.4", ("src/apscheduler",), ("tzlocal", "pytz", "pytest-mock")),
    PythonProject("pysubs2", "1.8.1", ("pysubs2",)),
    PythonProject("flexmock", "0.14.0", ("src/flexmock",)),
    PythonProject("jeepney", "0.9.0", ("jeepney",)),
    PythonProject("cleo", "2.1.0", ("src/cleo",), ("crashtest", "rapidfuzz", "pytest-mock")),
    PythonProject("mido", "1.3.3", ("mido",)),
    PythonProject("qrcode", "8.3.1", ("qrcode",), ("pypng",)),
    PythonProject("sly", "0.5", ("src/sly",)),
    PythonProject("smmap", "5.0.3", ("smmap",)),
    PythonProject("pure_eval", "0.2.4", ("pure_eval",)),
    PythonProject("pyte", "0.8.2", ("pyte",), ("wcwidth",)),
    PythonProject("pystache", "0.6.8", ("pystache",), ("pytest-cov",)),
    PythonProject("chameleon", "4.6.1", ("src/chameleon",)),
    PythonProject("genshi", "0.7.12", ("genshi",)),
    PythonProject("imapclient", "4.1.0", ("imapclient",)),
    PythonProject("routes", "2.5.1", ("routes",), ("repoze.lru", "six", "webob", "webtest")),
    PythonProject("transaction", "5.1", ("src/transaction",), ("zope.interface",)),
    PythonProject("kajiki", "1.0.2", ("kajiki",), ("linetable",)),
    PythonProject("bibtexparser", "2.1.0", ("bibtexparser",), ("pylatexenc",)),
    PythonProject("configupdater", "4.3", ("src/configupdater",), ("pytest-cov",)),
    PythonProject("intervaltree", "3.2.1", ("intervaltree",), ("sortedcontainers",)),
    PythonProject("parsimonious", "0.11.0", ("parsimonious",), ("regex",)),
    PythonProject("pylatexenc", "2.11", ("pylatexenc",)),
    PythonProject("pymarc", "5.4.0", ("pymarc",)),
    PythonProject("python_box", "8.3.0", ("box",)),
    PythonProject("segno", "1.6.6", ("segno",)),
    PythonProject("uritools", "7.0.3", ("src/uritools",), ("pytest-cov",)),
    PythonProject("webvtt_py", "1.0.0", ("webvtt",)),
    PythonProject("xlwt", "1.3.0", ("xlwt",), ("pytest-cov",)),
    PythonProject("pyleri", "1.5.1", ("pyleri",)),
    PythonProject("betamax", "0.9.0", ("src/betamax",), ("requests",)),
    PythonProject("stevedore", "5.10.0", ("stevedore",)),
    PythonProject("munch", "4.0.0", ("munch",)),
    PythonProject("odfpy", "1.4.1", ("odf",)),
    PythonProject("bitmath", "2.1.1", ("bitmath",)),
    PythonProject("bitstruct", "8.24.0", ("src/bitstruct",)),
    PythonProject("crccheck", "1.3.1", ("crccheck",)),
    PythonProject("defusedxml", "0.7.1", ("defusedxml",)),
    PythonProject("executing", "2.3.0", ("executing",)),
    PythonProject("geographiclib", "2.1", ("geographiclib",)),
    PythonProject("ordered_set", "4.1.0", ("ordered_set",)),
    PythonProject("parsy", "2.2", ("src/parsy",)),
    PythonProject("pyaml", "26.7.0", ("pyaml",), ("PyYAML",)),
    PythonProject("pyserial", "3.5", ("serial",)),
    PythonProject("pyxdg", "0.28", ("xdg",)),
    PythonProject("logbook", "1.10.1", ("src/logbook",), ("typing-extensions",)),
    PythonProject("wcmatch", "13.0.3", ("wcmatch",), ("bracex",)),
    PythonProject("bracex", "3.4", ("bracex",)),
    PythonProject("dpath", "2.2.0", ("dpath",)),
    PythonProject("yattag", "1.16.1", ("yattag",)),
    PythonProject("python_sql", "1.8.1", ("sql",)),
    PythonProject("pysrt", "1.1.2", ("pysrt",)),
    PythonProject("wrapt", "2.5.2", ("src/wrapt",)),
    PythonProject("mwparserfromhell", "0.7.2", ("src/mwparserfromhell",)),
    PythonProject("leather", "0.4.1", ("leather",)),
    PythonProject("fastjsonschema", "2.22.3", ("fastjsonschema",)),
    PythonProject("unittest_xml_reporting", "4.0.0", ("xmlrunner",), ("lxml",)),
    PythonProject("inflect", "7.6.0", ("inflect",), ("jaraco.functools", "more_itertools", "typeguard", "pytest-cov")),
    PythonProject(
        "marshmallow_dataclass", "8.7.1", ("marshmallow_dataclass",), ("marshmallow", "typing-inspect", "typeguard")
    ),
    PythonProject("mashumaro", "3.23", ("mashumaro",), ("typing_extensions",)),
    PythonProject("argh", "0.31.3", ("src/argh",), ("pytest-cov",)),
    PythonProject("html2text", "2025.4.15", ("html2text",), ("pytest-cov",)),
    PythonProject("rebulk", "6.0.1", ("rebulk",)),
    PythonProject("svgelements", "1.9.6", ("svgelements",)),
    PythonProject("pygal", "3.1.3", ("pygal",), ("importlib-metadata",)),
    PythonProject("frozendict", "2.5.1", ("src/frozendict",)),
    PythonProject("timelength", "3.0.4", ("src/timelength",)),
    PythonProject("pegen", "0.3.0", ("src/pegen",), ("pytest-cov",)),
    PythonProject("wasabi", "1.1.3", ("wasabi",)),
    PythonProject("transitions", "0.9.3", ("transitions",), ("six", "dill", "pycodestyle")),
    PythonProject("vulture", "2.18", ("vulture",), ("pytest-cov",)),
    PythonProject("semver", "3.2.2", ("src/semver",), ("pytest-cov",)),
    PythonProject("marko", "2.2.6", ("marko",), ("pygments", "python-slugify")),
    PythonProject("anytree", "2.13.0", ("src/anytree",), ("pytest-cov", "test2ref")),
    PythonProject("ezodf", "0.3.2", ("ezodf",), ("lxml",)),
    PythonProject("jsonmerge", "1.9.2", ("jsonmerge",), ("jsonschema",)),
    PythonProject("uncertainties", "3.2.4", ("uncertainties",), ("numpy",)),
    PythonProject("punq", "0.9.0", ("punq",), ("typing-extensions", "expects")),
    PythonProject("resolvelib", "1.2.1", ("src/resolvelib",), ("packaging",)),
    PythonProject("asteval", "1.0.10", ("asteval",), ("pytest-cov",)),
    PythonProject("lesscpy", "0.15.2", ("lesscpy",), ("ply",)),
    PythonProject("pydash", "8.1.0", ("src/pydash",), ("typing-extensions", "pytest-cov", "invoke")),
    PythonProject("tablib", "3.10.0", ("src/tablib",), ("pytest-cov", "odfpy", "openpyxl", "xlrd", "xlwt", "pyyaml")),
    PythonProject("pyformlang", "1.0.11", ("pyformlang",), ("networkx", "numpy", "pydot")),
    PythonProject("prompt_toolkit", "3.0.53", ("src/prompt_toolkit",), ("wcwidth",)),
    PythonProject(
        "arrow", "1.4.0", ("arrow",), ("python-dateutil", "tzdata", "pytz", "dateparser", "simplejson", "pytest-cov")
    ),
    PythonProject("mando", "0.8.2", ("mando",)),
    PythonProject("genson", "1.4.0", ("genson",), ("jsonschema",)),
    PythonProject("sqlparams", "6.2.0", ("sqlparams",)),
    PythonProject("mockito", "2.0.4", ("mockito",), ("numpy",)),
    PythonProject("luaparser", "4.2.0", ("luaparser",), ("antlr4-python3-runtime", "multimethod")),
    PythonProject("pysm", "0.4.1", ("pysm",)),
    PythonProject("cron_descriptor", "2.3.30", ("cron_descriptor",), ("babel", "typing_extensions")),
    PythonProject("edtf", "5.0.2", ("edtf",), ("python-dateutil", "pyparsing", "pytest-cov")),
    PythonProject("langcodes", "3.5.2", ("langcodes",)),
    PythonProject("dataclass_wizard", "1.0.0", ("dataclass_wizard",), ("typing_extensions", "pyyaml", "pytest-mock")),
    PythonProject("jsondiff", "2.2.1", ("jsondiff",), ("pyyaml", "hypothesis")),
    PythonProject("spans", "1.1.1", ("spans",), ("pytest-cov",)),
    PythonProject("pymonad", "2.4.0", ("pymonad",)),
    PythonProject("casbin", "1.43.0", ("casbin",), ("simpleeval",)),
    PythonProject("http_sf", "1.5.0", ("http_sf",), ("typing_extensions",)),
    PythonProject("greenery", "4.2.3", ("greenery",)),
    PythonProject("geomdl", "5.3.1", ("geomdl",)),
    PythonProject("astral", "3.2", ("src/astral",), ("freezegun",)),
    PythonProject("pychord", "1.4.1", ("pychord",), ("parameterized",)),
    PythonProject("feedgen", "1.0.0", ("feedgen",), ("lxml", "python-dateutil")),
    PythonProject("intervals", "0.9.2", ("intervals",), ("infinity",)),
    PythonProject("colorful", "0.5.8", ("colorful",)),
    PythonProject("python_ulid", "4.2.0", ("ulid",), ("freezegun", "pydantic", "pytest-cov")),
    PythonProject("pyhcl", "0.4.5", ("src/hcl",)),
    PythonProject("asyncstdlib", "3.14.0", ("asyncstdlib",)),
    PythonProject("sqids", "0.5.2", ("sqids",)),
    PythonProject("svgpathtools", "1.8.0", ("svgpathtools",), ("numpy", "svgwrite", "scipy")),
    PythonProject("pymeeus", "0.5.12", ("pymeeus",)),
    PythonProject("confuse", "2.3.1", ("confuse",), ("pyyaml", "typing_extensions", "pytest-cov")),
    PythonProject("license_expression", "30.4.4", ("src/license_expression",), ("boolean.py", "setuptools")),
    PythonProject("injector", "0.24.0", ("injector",), ("pytest-cov",)),
    PythonProject(
        "recurring_ical_events", "3.10.3", ("recurring_ical_events",), ("icalendar", "x-wr-timezone", "pytz")
    ),
    PythonProject("pytools", "2026.1.1", ("pytools",), ("platformdirs", "siphash24", "typing-extensions", "numpy")),
    PythonProject("workalendar", "17.0.0", ("workalendar",), ("lunardate", "convertdate", "pyluach", "freezegun")),
    PythonProject("goodconf", "7.1.0", ("goodconf",), ("pydantic", "pydantic-settings", "pytest-cov")),
    TypeScriptProject("entities", "6.0.1", ("src",), weight=0.4, dropped=("index.spec.ts",)),
    GoProject("pflag", "debian", ("",), ("golang-github-spf13-pflag-dev",), weight=0.4),
    GoProject("mux", "debian", ("",), ("golang-github-gorilla-mux-dev",), weight=0.4),
    GoProject("goldmark", "debian", ("",), ("golang-github-yuin-goldmark-dev",), weight=0.4),
)
_JUNIT = ("junit5", "libapiguardian-java", "libopentest4j-java")
_JUNIT_JARS = "junit-jupiter-(api|params)|junit-platform-commons|apiguardian-api|opentest4j"
# Apart, as each change costs a whole compilation.
JAVA = (
    JavaProject(
        "jsoup",
        "debian",
        ("src/main/java",),
        (*_JUNIT, "libjsr305-java", "libgoogle-gson-java", "libjetty9-java", "libservlet-api-java"),
        jars=f"{_JUNIT_JARS}|jsr305|gson|jetty9-(server|servlet|util|http|io|security)|servlet-api",
    ),
)
