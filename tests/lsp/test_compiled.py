"""What is particular to Go, Rust and C++."""

import json

from tests.lsp.projects import compile_in, equip, tally
from tests.support.desk import eventually

GO = """package store

const Quota = 10

type Till struct{}

func (t *Till) Total() int { return Quota }

type Box[K any] struct{}

func (b Box[K]) Total() int { return 2 }

type Summer interface{ Total() int }

func Sum(s Summer) int { return s.Total() + (&Till{}).Total() }

type Shop struct{ *Till }

var _ Summer = &Till{}

// Spare is not used.
//
//go:noinline
func Spare() {}
"""
RUST = """pub const QUOTA: i32 = 1;
#[derive(Debug)]
pub struct Till<K> { pub cash: K }
impl<K> Till<K> {
    pub fn open(&self) {}
}
pub trait Sum { fn total(&self) -> i32; }
impl Sum for Till<i32> { fn total(&self) -> i32 { QUOTA } }
pub fn show(till: &Till<i32>) -> String { format!("{QUOTA} {}", till.total()) }
"""
CPP = {
    "src/till.h": (
        "namespace shop {\nstruct Till { virtual int total(); };\n"
        "struct Big : Till { int total() override; };\nint quota(int);\n}\n"
    ),
    "src/till.cpp": (
        '#include "till.h"\nnamespace shop {\nint Till::total() { return 1; }\nint quota(int a) { return a; }\n}\n'
        "int shop::Big::total() { return 2; }\n"
    ),
    "src/all.h": '#include "till.h"\n',
    "src/use.cpp": '#include "all.h"\nint use(shop::Big& big) { return big.total() + shop::quota(LEVEL); }\n',
}


def manifest(name, more=""):
    return f'[package]\nname = "{name}"\nversion = "0.1.0"\nedition = "2021"\n{more}'


def test_go_methods_modules_and_other_platforms(desk):
    equip(desk, "gopls", "go").write(
        {
            "go.mod": "module yard\n\ngo 1.21\n",
            "store/store.go": GO,
            "store/store_plan9.go": "package store\n\nvar Far = Quota\n",
            "store/sep_plan9.go": "package store\n\nfunc sep() int { return 9 }\n",
            "store/sep.go": "//go:build !plan9 && !odd\n\npackage store\n\nfunc sep() int { return 1 }\n",
            "store/odd.go": "//go:build odd\n\npackage store\n\nfunc sep() (size int) { return 2 }\n",
            "store/odder.go": '//go:build odd\n\npackage store\n\nimport "far"\n\nvar odder = far.sep\n',
            "store/use.go": "package store\n\nfunc Use() { defer func() { _ = int64(sep()) }() }\n",
            "tool/go.mod": "module yardtool\n\ngo 1.21\n\nrequire yard v0.0.0\n\nreplace yard => ../\n",
            "tool/tool.go": 'package tool\n\nimport "yard/store"\n\nvar Most = store.Quota\n',
        }
    )
    agent = desk.agent("--allow", "edit")
    assert "7\tfunc (t *Till) Total()" in agent.call("read", targets=["Till.Total"])
    assert agent.call("usages", target="store.Quota").startswith("4 confirmed, 0 unconfirmed in 3 files")
    assert tally(agent.call("usages", target="Box.Total")) == (5, 0)
    agent.call("refactor", target="Till.Total", rename="Subtotal")
    agent.call("refactor", target="Quota", rename="Ration")
    assert "Ration" in (desk.root / "store/store_plan9.go").read_text()
    assert "type Till struct" in agent.call("read", targets=["Till"])  # and not the field that embeds it
    assert agent.call("usages", target="Use", kind="callees").startswith("1 callee\n")
    assert tally(agent.call("usages", target="store/sep.go#sep")) == (4, 0)
    assert "odd.go:5" in agent.refusal("refactor", target="store/sep.go#sep", rename="size")
    agent.call("refactor", target="store/sep.go#sep", rename="slash")
    assert "slash" in (desk.root / "store/sep_plan9.go").read_text()
    agent.call("edit", edits=[{"target": "Spare", "delete": True}])
    compile_in(desk, "go", "build", "-C", "tool", "./...")

    desk.write({"tool/go.mod": "module yardtool\nrequire (\n"})
    assert "tool/tool.go" in agent.call("usages", target="Ration")
    desk.write({"go.mod": "module yard\nrequire (\n"})  # gopls withdraws the report whenever a sound module loads
    eventually(lambda: "gopls may be incomplete" in agent.result("inspect", target="Ration")["content"][0]["text"])


def test_rust_impl_blocks_traits_macros_and_nested_crates(desk):
    equip(desk, "rust-analyzer", "cargo").write(
        {
            "parts/core/Cargo.toml": manifest("store"),
            "parts/core/src/lib.rs": RUST,
            "parts/core/src/loose.rs": "fn forgotten() {}\n",
            "parts/app/Cargo.toml": manifest("app", '[dependencies]\nstore = { path = "../core" }\n'),
            "parts/app/src/lib.rs": "pub fn most() -> i64 { store::QUOTA as i64 }\n",
        }
    )
    desk.commit()
    agent = desk.agent("--allow", "edit")
    assert "lib.rs:2-3 " in agent.call("read", targets=["Till"])
    assert "pub fn open" in agent.call("read", targets=["Till::open"])
    assert "store::QUOTA as i64" in agent.call("usages", target="QUOTA")
    checkup = agent.call("diagnostics")
    assert checkup.startswith("0 errors")
    assert "1 file not checked (parts/core/src/loose.rs)" in checkup
    assert desk.git("status", "--porcelain", "--ignored") == ""
    agent.call("refactor", target="Till.total", rename="subtotal", unconfirmed="rename")
    agent.call("refactor", target="QUOTA", rename="RATION", unconfirmed="rename")
    assert agent.call("usages", target="show", kind="callees").startswith("1 callee\n")  # inside a macro
    compile_in(desk, "cargo", "check", "--offline", "-q", "--manifest-path", "parts/app/Cargo.toml")


def test_cpp_prototypes_overrides_headers_and_compile_commands(desk):
    def configure(*flags):
        sources = ("src/till.cpp", "src/use.cpp")
        entries = [{"directory": str(desk.root), "file": f, "arguments": ["c++", *flags, "-c", f]} for f in sources]
        desk.write({"build/compile_commands.json": json.dumps(entries)})

    equip(desk, "clangd", "c++").write(CPP | {".gitignore": "build/\n"})
    configure()
    agent = desk.agent("--allow", "edit")
    assert agent.call("diagnostics").startswith("1 error")
    configure("-DLEVEL=1")
    assert agent.call("diagnostics").startswith("0 errors")

    assert agent.call("read", targets=["shop::quota"]).startswith("src/till.cpp:4-4 ")
    assert agent.call("usages", target="quota", kind="callers").startswith("1 call\n")
    assert tally(agent.call("usages", target="Big::total")) == (5, 0)
    desk.write({"src/till.h": CPP["src/till.h"].replace("quota(int)", "quota(int, int)")})
    assert agent.call("diagnostics", paths=["src/use.cpp"]).startswith("1 error")
    desk.write(CPP)
    agent.call("refactor", target="Big::total", rename="subtotal")
    compile_in(desk, "c++", "-fsyntax-only", "-DLEVEL=1", "src/till.cpp", "src/use.cpp")
    assert [path.name for path in (desk.root / "build").iterdir()] == ["compile_commands.json"]

    most = "template <typename T,\n          typename U>\nT most(T a, U) { return a; }\n"
    box = "struct Box { Box(); };\nBox::Box() {}\nnamespace {\nint hidden();\n}\n"
    desk.write({"src/box.cpp": box + most})
    assert agent.call("read", targets=["Box", "Box::Box"]).count("rev=") == 2
    assert "function hidden," in agent.call("inspect", target="hidden")
    rev = agent.call("read", targets=["most"]).split("rev=")[1][:8]
    agent.call("edit", edits=[{"target": "most", "rev": rev, "new": most.replace("a;", "-a;")}])
    assert (desk.root / "src/box.cpp").read_text() == box + most.replace("a;", "-a;")

    desk.write(
        {
            "src/k.hpp": "struct K {\n  int spare();\n};\n",
            "src/k.cpp": '#include "k.hpp"\nint K::spare() { return 1; }\n',
        }
    )
    deletes = [{"target": f"src/k.{extension}#K.spare", "delete": True} for extension in ("cpp", "hpp")]
    assert "Delete that in the same call: src/k.hpp#K.spare" in agent.refusal("edit", edits=deletes[:1])
    assert "no new errors" in agent.call("edit", edits=deletes)

    desk.write({"src/table.def": "ROW(shop::quota(1))\n"})
    assert tally(agent.call("usages", target="quota")) == (3, 1)

    desk.write({".env": "hunter2 here\n", "src/nosy.cpp": '#include "../.env"\n'})
    assert "hunter2" not in agent.call("diagnostics")
