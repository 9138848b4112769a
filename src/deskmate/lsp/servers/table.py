"""Further servers, as data. They get the guards that suit an unknown server."""

from deskmate.lsp.spec import ServerRole, Spec

# id, command line, languages, the names that mark a project, how to install it, whether it runs the project's code
_TABLE = (
    ("jdtls", "jdtls", "java", "pom.xml build.gradle* settings.gradle*", "brew install jdtls", True),
    (
        "kotlin",
        "kotlin-language-server",
        "kotlin",
        "pom.xml build.gradle* settings.gradle*",
        "brew install kotlin-language-server",
        True,
    ),
    ("metals", "metals", "scala", "build.sbt build.sc build.mill", "cs install metals", True),
    ("csharp-ls", "csharp-ls", "csharp", "*.sln *.slnx *.csproj", "dotnet tool install -g csharp-ls", True),
    ("ruby-lsp", "ruby-lsp", "ruby", "Gemfile", "gem install ruby-lsp", True),
    ("intelephense", "intelephense --stdio", "php", "composer.json", "npm install -g intelephense", False),
    ("lua", "lua-language-server", "lua", ".luarc.json .luarc.jsonc", "brew install lua-language-server", True),
    ("bash", "bash-language-server start", "shellscript", "", "npm install -g bash-language-server", False),
    ("zls", "zls", "zig", "build.zig", "brew install zls", True),
    ("sourcekit", "sourcekit-lsp", "swift", "Package.swift", "xcode-select --install", True),
    ("dart", "dart language-server", "dart", "pubspec.yaml", "brew install dart-sdk", True),
    ("elixir-ls", "elixir-ls", "elixir", "mix.exs", "brew install elixir-ls", True),
    ("haskell", "haskell-language-server-wrapper --lsp", "haskell", "*.cabal stack.yaml", "ghcup install hls", True),
    ("ocaml", "ocamllsp", "ocaml", "dune-project", "opam install ocaml-lsp-server", True),
    ("clojure", "clojure-lsp", "clojure", "deps.edn project.clj", "brew install clojure-lsp", True),
    ("terraform", "terraform-ls serve", "terraform", ".terraform.lock.hcl", "brew install terraform-ls", True),
)


def specs() -> list[Spec]:
    return [
        Spec(
            name,
            line.split()[0],
            tuple(line.split()[1:]),
            (language,),
            install,
            tuple(marks.split()),
            role=ServerRole(needs_trust=runs),
        )
        for name, line, language, marks, install, runs in _TABLE
    ]
