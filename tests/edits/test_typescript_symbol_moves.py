"""Moving TypeScript symbols. The compiler checks the result, and Node.js runs it."""

import json
import random
import subprocess

import pytest

from tests.support.programs import need

OPTIONS = {"strict": True, "module": "nodenext", "target": "es2022", "noUnusedLocals": True, "types": []}
PROJECT = {
    "tsconfig.json": json.dumps({"compilerOptions": OPTIONS | {"verbatimModuleSyntax": True}}),
    "package.json": '{"type": "module"}',
}
F = "export function f() {\n  return 1;\n}\n"


def run(yard):
    out = yard.desk.base / "compiled"
    built = subprocess.run([need("tsc"), "--outDir", out, "--rootDir", "."], cwd=yard.root, capture_output=True)
    assert not built.returncode, built.stdout.decode()
    (out / "package.json").write_text(PROJECT["package.json"])
    return subprocess.run([need("node"), out / "main.js"], capture_output=True, check=True).stdout


def move(yard, files, target="a.ts#f", to="b.ts", **arguments):
    yard.write(PROJECT | {"main.ts": "export {};\n"} | files)
    before = run(yard)
    answer = yard.refactor(target, move_to=to, **arguments)
    assert run(yard) == before, answer
    return answer


def test_it_takes_its_comment_overloads_and_imports_and_leaves_none_unused(yard):
    code = (
        "/** Rounds. */\nexport function f(x: Money): number;\nexport function f(x: number): number;\n"
        "export function f(x: Money | number) {\n  const other = RATE;\n"
        "  return round(typeof x === 'number' ? x : x.cents) * other * c.unit;\n}\n"
    )
    imports = (
        "import round, { other } from './c.js';\nimport * as c from './c.js';\nimport type { Money } from './c.js';\n"
    )
    files = {
        "a.ts": f"{imports}\nconst RATE = 2;\n\n{code}\nexport const g = other;\n",
        "c.ts": "export default Math.round;\nexport const other = 1, unit = 3;\nexport type Money = {cents: number};\n",
        "main.ts": "import { f, g } from './a.js';\nconsole.log(f(1.5), g);\n",
    }
    answer = move(yard, files, to="lib/b.ts")
    assert answer.endswith("nothing left")
    assert yard.text("a.ts") == "import { other } from './c.js';\n\nexport const RATE = 2;\n\nexport const g = other;\n"
    assert yard.text("lib/b.ts") == (
        "import type { Money } from '../c.js';\nimport { RATE } from '../a.js';\nimport round from '../c.js';\n"
        f"import * as c from '../c.js';\n\n{code}"
    )
    assert yard.text("main.ts").startswith("import { g } from './a.js';\nimport { f } from './lib/b.js';\n")


USERS = [
    ('import { f as h } from "./a.js"\nh()\n', 'import { f as h } from "./b.js"\nh()\n'),
    ('export { f, g } from "./a.js";\n', 'export { g } from "./a.js";\nexport { f } from "./b.js";\n'),
    ('export * from "./a.js";\n', 'export * from "./a.js";\nexport { f } from "./b.js";\n'),
    ('import * as a from "./a.js";\na.f();\n', 'import * as b from "./b.js";\nb.f();\n'),
    (
        'import type { f, g } from "./a.js";\nexport type T = typeof f | typeof g;\n',
        'import type { g } from "./a.js";\nimport type { f } from "./b.js";\nexport type T = typeof f | typeof g;\n',
    ),
    (
        'import { f } from "./a.js";\nimport { k } from "./b.js";\nf(), k();\n',
        'import { k, f } from "./b.js";\nf(), k();\n',
    ),
    ('export const { f } = await import("./a.js");\n', 'export const { f } = await import("./b.js");\n'),
]


def test_each_user_keeps_its_form(yard):
    files = {f"u{number}.ts": old for number, (old, _) in enumerate(USERS)}
    answer = move(yard, files | {"a.ts": F + "export const g = 2;\n", "b.ts": "export const k = () => 2;\n"})
    assert [yard.text(name) for name in files] == [new for _, new in USERS]
    assert answer.endswith("nothing left")


@pytest.mark.parametrize(
    ("source", "destination", "imported"),
    [
        ("export default function f() { return 1; }\n", "export {};\n", 'import h from "./b.js"'),
        ("const f = () => 1;\nexport default f;\n", "export default 2;\n", 'import { f as h } from "./b.js"'),
    ],
)
def test_a_default_export_stays_one_if_it_can(yard, source, destination, imported):
    move(yard, {"a.ts": source, "b.ts": destination, "main.ts": 'import h from "./a.js";\nconsole.log(h());\n'})
    assert yard.text("main.ts").startswith(imported)


def test_a_type_moves_with_its_value_and_the_destination_has_it_in_time(yard):
    files = {
        "a.ts": "type f = { n: number };\nconst f: f = { n: 1 };\nexport { f };\nexport const g = (x: f) => x.n;\n",
        "b.ts": 'import { f as mine } from "./a.js";\n\nconsole.log({ mine });\n',
        "main.ts": 'import "./b.js";\n',
    }
    move(yard, files)
    assert yard.text("a.ts") == 'import type { f } from "./b.js";\n\nexport const g = (x: f) => x.n;\n'


def test_a_module_that_is_taken_whole_goes_on_exporting_it(yard):
    main = 'import * as a from "./a.js";\nconsole.log(Object.keys(a));\n'
    assert "a.ts still exports it, since main.ts:2" in move(yard, {"a.ts": F, "main.ts": main})


REGISTRY = "export const f: number[] = [];\nexport function note(n: number) {\n  f.push(n);\n  return n;\n}\n"


@pytest.mark.parametrize("filling", ["note(1);\n", "f.push(1);\n", "f[0] = 1;\n"])
def test_a_table_is_not_parted_from_what_fills_it(yard, filling):
    yard.write(PROJECT | {"a.ts": REGISTRY + filling, "main.ts": 'import { f } from "./a.js";\nconsole.log(f);\n'})
    assert "a.ts:6 changes it when" in yard.refused("refactor", target="a.ts#f", move_to="b.ts")


def test_what_registers_itself_is_still_loaded(yard):
    files = {
        "c.ts": REGISTRY,
        "a.ts": 'import { note } from "./c.js";\nexport const one = note(1);\nexport const two = 2;\n',
        "main.ts": 'import { two } from "./a.js";\nimport { f } from "./c.js";\nconsole.log(f, two);\n',
    }
    move(yard, files, "a.ts#one")


def test_a_project_that_imports_sources_by_their_own_names(yard):
    settings = json.dumps({"compilerOptions": OPTIONS | {"rewriteRelativeImportExtensions": True}})
    move(yard, {"tsconfig.json": settings, "a.ts": F + "export const g = () => f();\n"})
    assert '"./b.ts"' in yard.text("a.ts")


def test_a_circle_of_calls_is_made(yard):
    source = "const n = 2;\nexport function f() { return n; }\nexport const g = () => f();\n"
    move(yard, {"a.ts": source, "main.ts": 'import { f, g } from "./a.js";\nconsole.log(f(), g());\n'})


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ({"a.ts": "class Base {}\nexport class f extends Base {}\nexport const g = () => new f();\n"}, "Base would"),
        ({"a.ts": "const n = 1;\nexport const f = () => n;\nexport const g = f();\n"}, "import cycle"),
        ({"a.ts": "let n = 0;\nexport function f() { n++; }\n"}, "shared state. n would have to move"),
        ({"a.ts": "export let f = 0;\nexport function g() { f = 1; }\n"}, "g would have to move"),
        ({"a.ts": F, "b.ts": "export const f = 2;\n"}, "another f at b.ts:1"),
        ({"a.ts": "export const f = () => name;\n", "b.ts": "export const name = 2;\n"}, "another name"),
        ({"a.ts": "const t = [1];\nexport const f = t.length;\nt.push(2);\n"}, "before a.ts:3 changes t"),
        ({"a.ts": "export const f = 1, g = 2;\n"}, "also declares g"),
    ],
)
def test_what_would_go_wrong_is_refused_with_its_cause(yard, files, words):
    yard.write(PROJECT | files)
    assert words in yard.refused("refactor", target="a.ts#f", move_to="b.ts")


def test_a_mock_of_the_old_module_is_pointed_out(yard):
    yard.write(PROJECT | {"a.ts": F, "a.test.ts": 'declare const vi: any;\nvi.mock("./a.js");\nexport {};\n'})
    assert "left: a.test.ts:2" in yard.refactor("a.ts#f", move_to="b.ts")


def test_a_component_takes_its_directive_and_react(yard):
    opening, code = '"use client";\n\nimport React from "react";\n\n', "export const F = () => <p />;\n"
    yard.write(PROJECT | {"a.tsx": f"{opening}{code}\nexport const g = 1;\n"})
    assert "JSX" in yard.refused("refactor", target="a.tsx#F", move_to="b.ts")
    yard.refactor("a.tsx#F", move_to="b.tsx")
    assert yard.text("b.tsx") == opening + code
    assert yard.text("a.tsx") == '"use client";\n\nexport const g = 1;\n'


@pytest.mark.parametrize("seed", range(2))
def test_a_move_there_and_back_leaves_the_output_unchanged(yard, seed):
    rng, files, homes = random.Random(seed), {}, {}
    for module in ("m0", "m1", "m2", "main"):
        imports, body = [], []
        for _ in range(3):
            name, terms = f"{rng.choice('fCK')}{len(homes)}", [str(len(homes))]
            for used in rng.sample(sorted(homes), len(homes) if module == "main" else min(len(homes), 2)):
                home = homes[used]
                clause, text = rng.choice(
                    [
                        (f"{{ {used} }}", used),
                        (f"{{ {used} as {used}_ }}", f"{used}_"),
                        (f"* as {home}", f"{home}.{used}"),
                    ]
                )
                imports += [f'import {clause} from "./{home}.js";'] if home != module else []
                terms.append((used if home == module else text) + {"f": "()", "C": ".n", "K": ""}[used[0]])
            shapes = {
                "f": "function %s(): number { return %s; }",
                "C": "class %s { static n = %s; }",
                "K": "const %s = %s;",
            }
            if module == "main":
                body.append(f"console.log({', '.join(terms)});")
            else:
                body.append("export " + shapes[name[0]] % (name, " + ".join(terms)))
                homes[name] = module
        files[f"{module}.ts"] = "\n".join([*dict.fromkeys(imports), *body, ""])
    yard.write(PROJECT | files)
    expected, made = run(yard), 0
    for name in rng.sample(sorted(homes), 4):
        home = f"{homes[name]}.ts"
        away = rng.choice([path for path in ("m0.ts", "m1.ts", "m2.ts", "new.ts") if path != home])
        result = yard.agent.result("refactor", target=f"{home}#{name}", move_to=away)
        if result.get("isError"):
            assert "import cycle" in str(result)
            continue
        assert run(yard) == expected
        yard.refactor(f"{away}#{name}", move_to=home)
        assert run(yard) == expected
        made += 1
    assert made


def test_an_import_keeps_its_attributes_and_set_up_that_stays_is_pointed_out(yard):
    imported = 'import rates from "./rates.json" with { type: "json" };\n'
    code = "rates.push(2);\nexport const first = rates[0];\n"
    yard.write(PROJECT | {"a.ts": imported + code, "rates.json": "[1]"})
    assert "left: a.ts:2 (the moved code may depend on this" in yard.refactor("a.ts#first", move_to="b.ts")
    assert yard.text("b.ts").startswith(imported)


def test_statements_that_come_to_follow_each_other_are_not_joined(yard):
    files = {
        "a.ts": "export const x = 1 // one\nexport function f() { return 1 }\n[x].forEach((n) => console.log(n))\n",
        "c.ts": "export const y = 2\n",
        "d.ts": "import { y } from './c.js'\n[y].forEach((n) => console.log(n))\n",
        "main.ts": "import './a.js'\nimport './d.js'\n",
    }
    move(yard, files)
    assert yard.text("a.ts").startswith("export const x = 1; // one\n")
    move(yard, {"main.ts": files["main.ts"]}, "c.ts#y", "d.ts")


def test_an_import_that_only_runs_a_module_goes_to_a_new_file_and_is_pointed_out_for_another(yard):
    files = {"a.ts": 'import "./setup.js";\n' + F + F.replace("f()", "g()"), "setup.ts": "export {};\n"}
    assert move(yard, files, to="sub/b.ts").endswith("nothing left")
    assert yard.text("sub/b.ts") == 'import "../setup.js";\n\n' + F
    assert "left: a.ts:1 (the moved code may depend on this" in move(yard, {"c.ts": "export {};\n"}, "a.ts#g", "c.ts")


@pytest.mark.parametrize(("mode", "is_imported"), [("react", True), ("react-jsx", False)])
def test_react_is_imported_only_if_jsx_compiles_to_calls_of_it(yard, mode, is_imported):
    text = "import React from 'react';\nexport const A = () => <b />;\nexport type Child = React.ReactNode;\n"
    yard.write({"tsconfig.json": json.dumps({"compilerOptions": {"jsx": mode}}), "a.tsx": text})
    yard.refactor("a.tsx#A", move_to="b.tsx")
    assert ("React" in yard.text("b.tsx")) == is_imported


def test_code_does_not_change_sides_in_silence(yard):
    hook = "export const useOne = () => useState(1);\n"
    yard.write({"server.ts": f"'use server';\n{F}", "client.ts": f"'use client';\n{hook}export const two = 2;\n"})
    yard.write({"shared.ts": "export const three = 3;\n"})
    assert "use server" in yard.refused("refactor", target="server.ts#f", move_to="shared.ts")
    assert "use client" in yard.refactor("client.ts#useOne", move_to="shared.ts", dry_run=True).rpartition("left:")[2]
    assert "use client" in yard.refactor("shared.ts#three", move_to="client.ts", dry_run=True).rpartition("left:")[2]
    assert yard.refactor("client.ts#two", move_to="shared.ts").endswith("nothing left")


@pytest.mark.parametrize(
    ("old", "text", "name", "export"),
    [
        ("route.ts", "export function GET() {}\n", "GET", "export { GET }"),
        ("page.ts", "export default function Page() {}\n", "Page", "export { default }"),
        ("src/index.ts", F, "f", "export { f }"),
    ],
)
def test_an_export_that_is_taken_from_outside_stays(yard, old, text, name, export):
    assert "still exports it" in move(yard, {old: text}, f"{old}#{name}")
    assert export in yard.text(old)


def test_a_mock_or_a_spy_that_the_move_gets_round_is_left(yard):
    test = "import * as a from './a.js';\ndeclare const vi: any;\nvi.mock('./b.js');\nvi.spyOn(a, 'f');\n"
    yard.write(PROJECT | {"a.ts": F, "b.ts": "export {};\n", "a.test.ts": test})
    answer = yard.refactor("a.ts#f", move_to="b.ts")
    assert "a.test.ts:3 (mocks the module that it has come to)" in answer and "a.test.ts:4 (a spy" in answer


def test_values_from_a_counter_keep_their_order(yard):
    text = "let n = 0;\nconst next = () => ++n;\nexport const f = next();\nexport const g = next();\n"
    yard.write(PROJECT | {"a.ts": text})
    assert "before a.ts:4 changes next" in yard.refused("refactor", target="a.ts#f", move_to="b.ts")


def test_a_new_file_is_no_start_in_a_project_that_only_loads_through_its_barrel(yard):
    files = {
        "all.ts": "export * from './base.js';\nexport * from './heir.js';\nexport * from './a.js';\n",
        "base.ts": "export class Base {}\n",
        "a.ts": "import { Heir } from './all.js';\nexport const f = () => Heir;\nexport const g = 1;\n",
        "heir.ts": "import { Base, g } from './all.js';\nexport class Heir extends Base { n = g; }\n",
        "main.ts": "import { f } from './all.js';\nconsole.log(f().name);\n",
    }
    assert "moved f" in move(yard, files)


@pytest.mark.parametrize("target", ["Repo", "Service"])
@pytest.mark.parametrize(
    "service",
    [
        "@mark\nexport class Service {\n  constructor(readonly repo: Repo) {}\n}\n",
        "export class Service {\n  run(@mark repo: Repo) {\n    return repo;\n  }\n}\n",
        "export class Service {\n  @mark\n  run(repo: Repo) {\n    return repo;\n  }\n}\n",
        "export class Service {\n  @mark repo?: Repo;\n}\n",
    ],
)
def test_a_class_that_a_decorator_is_told_of_stays_a_value(yard, target, service):
    options = OPTIONS | {"experimentalDecorators": True, "emitDecoratorMetadata": True}
    mark = "(Reflect as any).metadata = (key: string, value: any) => () => console.log(key, `${value}`);\n"
    files = {
        "tsconfig.json": json.dumps({"compilerOptions": options}),
        "mark.ts": f"{mark}export function mark(..._: any[]) {{}}\n",
        "a.ts": f"import {{ mark }} from './mark.js';\n\nexport class Repo {{}}\n\n{service}",
        "main.ts": "import { Service } from './a.js';\nconsole.log(Service.name);\n",
    }
    assert "import type" not in move(yard, files, f"a.ts#{target}")
