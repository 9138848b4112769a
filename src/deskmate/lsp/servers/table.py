"""Further servers, as data. They get the guards that suit an unknown server."""

from deskmate.base.install_hints import install_hint
from deskmate.lsp.spec import ServerRole, Spec


def specs() -> list[Spec]:
    kotlin, dart = "kotlin-language-server", "dart-sdk"
    return [
        _spec(
            "kotlin",
            kotlin,
            "kotlin",
            "pom.xml build.gradle* settings.gradle*",
            install_hint(f"https://github.com/fwcd/{kotlin}", brew=kotlin, conda=kotlin),
        ),
        _spec("metals", "metals", "scala", "build.sbt build.sc build.mill", "cs install metals"),
        _spec("csharp-ls", "csharp-ls", "csharp", "*.sln *.slnx *.csproj", "dotnet tool install -g csharp-ls"),
        _spec("ruby-lsp", "ruby-lsp", "ruby", "Gemfile", "gem install ruby-lsp"),
        Spec("bash", "bash-language-server", ("start",), ("shellscript",), "npm install -g bash-language-server"),
        _spec("zls", "zls", "zig", "build.zig", install_hint("https://zigtools.org", brew="zls", pacman="zls")),
        _spec("sourcekit", "sourcekit-lsp", "swift", "Package.swift", "https://www.swift.org/install"),
        _spec(
            "dart",
            "dart language-server",
            "dart",
            "pubspec.yaml",
            install_hint("https://dart.dev/get-dart", brew=dart, conda=dart),
        ),
        _spec("elixir-ls", "elixir-ls", "elixir", "mix.exs", _brewed("elixir-lsp", "elixir-ls")),
        _spec("haskell", "haskell-language-server-wrapper --lsp", "haskell", "*.cabal stack.yaml", "ghcup install hls"),
        _spec("ocaml", "ocamllsp", "ocaml", "dune-project", "opam install ocaml-lsp-server"),
        _spec("clojure", "clojure-lsp", "clojure", "deps.edn project.clj", _brewed("clojure-lsp", "clojure-lsp")),
        _spec(
            "terraform", "terraform-ls serve", "terraform", ".terraform.lock.hcl", _brewed("hashicorp", "terraform-ls")
        ),
    ]


def _spec(name: str, line: str, language: str, markers: str, install: str) -> Spec:
    """One that runs the project's build files, and that nobody has tried."""
    command, *args = line.split()
    role = ServerRole(needs_trust=True, untested=True)
    return Spec(name, command, tuple(args), (language,), install, tuple(markers.split()), role=role)


def _brewed(owner: str, name: str) -> str:
    return install_hint(f"https://github.com/{owner}/{name}", brew=name)
