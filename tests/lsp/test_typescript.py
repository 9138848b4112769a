import pytest

from tests.lsp.projects import compile_in, equip, running, tally
from tests.support.desk import Desk

FILES = {
    "core/tsconfig.json": '{"compilerOptions": {"noEmit": true, "lib": ["es2020"]}}',
    "web/tsconfig.json": '{"compilerOptions": {"noEmit": true, "lib": ["es2020"]}}',
    "core/limits.ts": (
        "export const quota = 10;\n"
        "export const quota$ = 2;\n"
        "export default function greet() {}\n"
        "export interface Sum { total(): number }\n"
        "export class Till<T extends Sum> implements Sum {\n"
        "  total() { return quota as Amount; }\n"
        "}\n"
        "export type Amount = number;\n"
    ),
    "web/page.ts": (
        'import * as core from "../core/limits";\n'
        "export const shown = core.quota + core.quota$;\n"
        "export class Big extends core.Till<core.Sum> { total() { return 1; } }\n"
    ),
    "web/hello.ts": 'import hello from "../core/limits";\nhello();\n',
    "loose.js": 'import { quota as most } from "./core/limits";\nmost;\n',
}


@pytest.fixture(scope="module", params=["typescript", "typescript-language-server"])
def bench(request):
    with Desk() as desk:
        equip(desk, "tsc", "typescript-language-server").configure({f"languageserver.{request.param}": {}})
        desk.write(FILES)
        desk.commit()
        yield desk, desk.agent("--allow", "edit")


@pytest.fixture
def desk(bench):
    yield bench[0]
    bench[0].git("checkout", "-q", ".")
    bench[0].git("clean", "-qfdx")


@pytest.fixture
def agent(bench):
    return bench[1]


def test_a_use_in_a_component_that_the_server_does_not_read_is_unconfirmed(desk, agent):
    confirmed, _ = tally(agent.call("usages", target="Amount"))
    desk.write({"web/App.vue": '<script lang="ts">\nimport type { Amount } from "../core/limits";\n</script>\n'})
    assert tally(agent.call("usages", target="Amount")) == (confirmed, 1)
    assert "App.vue" in agent.refusal("refactor", target="Amount", rename="Money")


def test_a_default_export_is_followed_into_a_project_that_names_it_otherwise(agent):
    assert "web/hello.ts\n  1: import hello" in agent.call("usages", target="greet")


def test_sibling_projects_and_loose_files_all_give_their_references(desk, agent):
    answer = agent.call("usages", target="quota")
    assert answer.startswith("6 confirmed, 0 unconfirmed in 3 files\n"), answer
    assert all(name in answer for name in ("core/limits.ts", "web/page.ts", "loose.js"))
    assert "type Amount" not in answer  # a cast is no alias
    assert tally(agent.call("usages", target="quota$")) == (2, 0)
    assert len(running(desk)) == 1


def test_replacing_an_exported_constant_leaves_one_declaration(desk, agent):
    rev = agent.call("read", targets=["quota"]).split("rev=")[1][:8]
    agent.call("edit", edits=[{"target": "quota", "rev": rev, "new": "export const quota = 20;"}])
    assert (desk.root / "core/limits.ts").read_text() == FILES["core/limits.ts"].replace("10", "20")
    compile_in(desk, "tsc", "-p", "core")


def test_a_method_is_renamed_in_both_projects(desk, agent):
    agent.call("refactor", target="Till.total", rename="subtotal")
    assert "subtotal()" in (desk.root / "web/page.ts").read_text()
    compile_in(desk, "tsc", "-p", "web")


def test_a_rename_goes_through_barrel_files(desk, agent):
    user = 'import { quota } from "./all";\nexport const sums = { quota }, most = sums.quota;\n'
    desk.write(
        {
            "core/index.ts": 'export { quota } from "./limits";\n',
            "web/all.ts": 'export { quota } from "../core/index";\n',
            "web/sums.ts": user,
        }
    )
    agent.call("refactor", target="core/limits.ts#quota", rename="ration")
    assert (desk.root / "web/all.ts").read_text() == 'export { ration } from "../core/index";\n'
    assert (desk.root / "web/sums.ts").read_text() == (
        'import { ration } from "./all";\nexport const sums = { quota: ration }, most = sums.quota;\n'
    )
    assert "already taken" in agent.refusal("refactor", target="ration", rename="most")
    assert "reserved" in agent.refusal("refactor", target="ration", rename="class")
    assert "not a valid name" in agent.refusal("refactor", target="ration", rename="my-ration")


def test_a_key_of_an_untyped_object_that_goes_elsewhere_too_is_unconfirmed(desk, agent):
    text = (
        "export interface Def { limit: number }\nfunction read(d: Def) { return d.limit; }\n"
        "const def = { limit: 3 };\nread(def);\nconst limit = def.limit, short = { limit };\nread(short);\n"
        "JSON.stringify(def);\n"
    )
    desk.write({"core/def.ts": text})
    assert "3: const def = { limit: 3 }" in agent.refusal("refactor", target="Def.limit", rename="most")
    agent.call("refactor", target="Def.limit", rename="most", unconfirmed="rename")
    assert "const limit = def.most, short = { most: limit };" in (desk.root / "core/def.ts").read_text()
    compile_in(desk, "tsc", "-p", "core")


def test_a_type_that_fits_one_with_no_required_member_and_a_member_in_a_string_are_unconfirmed(desk, agent):
    (desk.root / "weak.ts").write_text(
        "interface Weak { pace?: number }\n"
        "type Wide = { pace: number; more: 1 }\n"
        "export const has = (w: Weak) => 'pace' in w\n"
        "export const get = (w: Weak) => Reflect.get(w, 'pace')\n"
    )
    assert agent.call("usages", target="weak.ts#Weak.pace").startswith("1 confirmed, 3 unconfirmed")


def test_a_member_that_indexes_a_type_is_resolved(desk, agent):
    (desk.root / "indexed.ts").write_text(
        "export class Mare { static trot() {} }\nexport class Foal { static trot() {} }\n"
        "export type Both = [(typeof Mare)['trot'], (typeof Foal)['trot']]\n"
    )
    assert agent.call("usages", target="indexed.ts#Mare.trot").startswith("2 confirmed, 0 unconfirmed")


def test_a_regular_expression_or_jsx_text_opens_no_comment(desk, agent):
    call = "export const go = (x: any) => x.total();\n"
    desk.write({"web/a.ts": "export function f(s: string) { return /\\/*$/.test(s); }\n" + call})
    desk.write({"web/b.tsx": "export const tip = <p>src/*</p>;\n" + call})
    unconfirmed = agent.call("usages", target="Till.total").partition("\nunconfirmed")[2]
    assert "web/a.ts\n  2: in go" in unconfirmed and "web/b.tsx\n  2: in go" in unconfirmed


def test_a_rename_goes_through_commonjs_exports(desk, agent):
    files = {
        "cjs/text.js": "function slug() {}\nmodule.exports = {\n  other() {},\n  slug, // kept\n};\n",
        "cjs/wrap.js": "exports.wrap = function () {};\n",
        "cjs/app.js": (
            'const { slug } = require("./text");\nconst { wrap } = require("./wrap");\n'
            'const text = require("./text");\nslug(wrap(text.slug()));\n'
        ),
    }
    desk.write(files)
    agent.call("refactor", target="slug", rename="tidy")
    agent.call("refactor", target="cjs/app.js:4#wrap", rename="fold")
    for name, text in files.items():
        expected = text.replace("slug", "tidy").replace("wrap", "fold").replace("./fold", "./wrap")
        assert (desk.root / name).read_text() == expected


def test_a_move_changes_mocks_and_asks_about_an_unknown_alias(desk, agent):
    desk.write(
        {
            "web/App.vue": '<script>\nimport { quota } from "@/core/limits";\n</script>\n',
            "web/mock.js": 'jest.mock("../core/limits");\njest.mock("./limits");\njest.mock("@other/limits");\n',
        }
    )
    answer = agent.call("refactor", target="core/limits.ts", move_to="core/bounds.ts", unconfirmed="skip")
    assert "\nleft: web/App.vue:2 " in answer and answer.count("left: ") == 1
    assert (desk.root / "web/mock.js").read_text().startswith('jest.mock("../core/bounds");\njest.mock("./limits");')


def test_edits_by_symbol_respect_documentation_and_neighbours(desk, agent):
    kept = "export const low = 1, high = 2;\n\n/** Draws. */\nexport const Card = () => draw();\nfunction draw() {}\n"
    desk.write({"web/card.ts": kept + "\n/**\n * Old.\n */\nfunction unused() {}\n"})
    assert "in Card: " in agent.call("usages", target="draw", kind="callers")
    assert "\nDraws." in agent.call("inspect", target="Card")
    rev = agent.call("read", targets=["low"]).split("rev=")[1][:8]
    assert "high" in agent.refusal("edit", edits=[{"target": "low", "rev": rev, "new": "export const low = 0;"}])
    insertion = {"target": "Card", "new": "let first;", "insert": "before"}
    agent.call("edit", edits=[{"target": "unused", "delete": True}, insertion])
    assert (desk.root / "web/card.ts").read_text() == kept.replace("/**", "let first;\n/**")


def test_types_are_related_without_a_type_hierarchy(agent):
    assert agent.call("usages", target="Sum", kind="subtypes").startswith("2 subtypes")
    assert agent.call("usages", target="Big", kind="supertypes").startswith("2 supertypes")


def test_an_import_that_leads_nowhere_is_unconfirmed(desk, agent):
    desk.write({"web/far.ts": 'import { quota } from "@yard/core";\nexport const far = quota;\n'})
    assert tally(agent.call("usages", target="quota")) == (6, 2)


def test_an_installed_package_shows_at_once(desk, agent):
    desk.write({"web/far.ts": 'import { seed } from "seeds";\nexport const far = seed;\n'})
    assert agent.call("diagnostics", paths=["web/far.ts"]).startswith("1 error")
    desk.write({"node_modules/seeds/index.d.ts": "export declare const seed: number;\n"})
    assert agent.call("diagnostics", paths=["web/far.ts"]).startswith("0 errors")


def test_a_changed_tsconfig_shows_at_once(desk, agent):
    desk.write({"web/lax.ts": "export function lax(a) { return a; }\n"})
    for strict, errors in (("true", "1 error"), ("false", "0 errors"), ("true", "1 error")):
        desk.write({"web/tsconfig.json": f'{{"compilerOptions": {{"strict": {strict}, "lib": ["es2020"]}}}}'})
        assert agent.call("diagnostics", paths=["web/lax.ts"]).startswith(errors)


def test_a_denied_json_file_does_not_leak_through_an_import(desk, agent):
    options = '"resolveJsonModule": true, "esModuleInterop": true, "lib": ["es2020"]'
    desk.write({"web/tsconfig.json": f'{{"compilerOptions": {{{options}}}}}', "web/credentials.json": '{"hunter2": 1}'})
    desk.write({"web/nosy.ts": 'import all from "./credentials.json";\nexport const copy = all;\ncopy.x;\n'})
    assert "hunter2" not in agent.call("inspect", target="copy") + agent.call("diagnostics")


def test_diagnostics_leave_out_what_tsc_does_and_say_so(desk, agent):
    wrong = "export const wrong: number = '';\n"
    desk.write({"app/tsconfig.json": '{"compilerOptions": {"noEmit": true, "lib": ["es2020"]}, "include": ["src"]}'})
    desk.write({"app/src/main.ts": "export {};\n", "app/test/main.ts": wrong})
    compile_in(desk, "tsc", "-p", "app")
    answer = agent.call("diagnostics", paths=["app"])
    assert answer.startswith("0 errors") and "(app/test/main.ts): in no tsconfig.json" in answer
    answer = agent.call("diagnostics", paths=["app/test/main.ts"])
    assert answer.startswith("1 error") and "`tsc` does not check it" in answer
    desk.write({"app/src/main.ts": 'import "../test/main";\n'})
    assert agent.call("diagnostics", paths=["app"]).startswith("1 error")


def test_a_project_that_pins_5_is_navigated_by_7_and_checked_by_5():
    """A parameter with no type is an error only by the defaults of 7, which also ignores `baseUrl`."""
    with Desk() as desk:
        equip(desk, "tsc", "typescript-language-server")
        desk.write({"package.json": '{"devDependencies": {"typescript": "^5.4"}}'})
        desk.write({"tsconfig.json": '{"compilerOptions": {"lib": ["es5"]}}'})
        desk.write({"src/a.ts": "export function lax(a) {}\n", "src/b.ts": 'import { lax } from "./a";\nlax(1);\n'})
        agent = desk.agent()
        assert tally(agent.call("usages", target="lax")) == (3, 0)
        assert running(desk)["typescript"]["command"].endswith("tsc") and len(running(desk)) == 1
        assert agent.call("diagnostics").startswith("0 errors")

        desk.write({"tsconfig.json": '{"compilerOptions": {"lib": ["es5"], "baseUrl": "src"}}'})
        desk.write({"src/b.ts": 'import { lax } from "a";\nlax(1);\n'})
        assert tally(agent.call("usages", target="lax")) == (3, 0)
