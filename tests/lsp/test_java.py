"""Java with jdtls, judged by javac. One server answers all, as it is slow to start."""

import subprocess

import pytest

from deskmate.languages.surfaces.parts import changed_names
from deskmate.languages.surfaces.registry import surface_reader
from deskmate.syntax.parsed import Parsed
from tests.lsp.projects import equip, tally
from tests.support.desk import Desk

MAIN = "src/main/java/yard/"
FILES = {
    "pom.xml": "<project>not even XML",
    f"{MAIN}Sum.java": "package yard;\n\npublic interface Sum {\n  int total();\n}\n",
    f"{MAIN}Till.java": """package yard;

import java.util.List;

/** See {@link Till#add(int)} and {@link Coin}. */
public class Till implements Sum {
  int drawer;

  public Till() { this(0); }

  public Till(int start) { drawer = start; }

  public void add(int cents) { drawer += cents; }

  public void add(final List<Coin> coins, String... notes) { coins.forEach(coin -> add(coin.cents())); }

  public static int round(int cents) { return cents; }

  public static int round(double cents) { return 0; }

  public int total() { return drawer; }

  @Override public String toString() { return "till"; }
}
""",
    f"{MAIN}Coin.java": "package yard;\n\npublic record Coin(int cents) {}\n",
    f"{MAIN}Clerk.java": "package yard;\n\npublic class Clerk {\n  int peek(Till till) { return till.drawer; }\n}\n",
    f"{MAIN}shop/Shop.java": """package yard.shop;

import static yard.Till.round;

import java.util.function.IntConsumer;
import yard.*;

public class Shop extends Till {
  Sum none = new Sum() { public int total() { return 0; } };
  IntConsumer pay = this::add;
  yard.Coin penny = new Coin(round(1) + round(1.0));

  Shop() { super(1); }

  @Override public int total() { return super.total() + none.total(); }
}
""",
    "src/test/java/yard/TillTest.java": "package yard;\n\nclass TillTest {\n"
    "  void adds() { new Till().add(java.util.List.of(new Coin(1))); }\n}\n",
}


@pytest.fixture(scope="module")
def bench():
    with Desk() as desk:
        equip(desk, "jdtls", "javac").write(FILES)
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


def assert_compiles(desk):
    argv = ["javac", "-J-XX:TieredStopAtLevel=1", "-Xdoclint:reference", "-d", desk.base, *desk.root.rglob("*.java")]
    done = subprocess.run(argv, env=desk.env, capture_output=True, text=True)
    assert not done.returncode, done.stderr + desk.git("diff")


def test_a_target_tells_overloads_apart(agent):
    choices = agent.refusal("usages", target="Till.add")
    assert "Till.add(int)" in choices and "Till.add(List,String...)" in choices
    assert tally(agent.call("usages", target="Till.add(int)")) == (4, 0)
    assert tally(agent.call("usages", target="Till.add(List<Coin>, String...)")) == (2, 0)
    assert "has no overload (long)" in agent.refusal("usages", target="Till.add(long)")


def test_renames_count_their_places_and_compile(desk, agent):
    for target, new, places in (
        ("Till.add(int)", "put", 4),
        ("Shop.total", "subtotal", 6),
        ("Till.round(double)", "nearest", 3),
        ("Coin.cents", "worth", 2),
        ("yard.Till", "Register", 9),
    ):
        answer = agent.call("refactor", target=target, rename=new)
        assert f" to {new} in {places} places" in answer and "no new errors" in answer, answer
        assert sum(path.read_text().count(new) for path in desk.root.rglob("*.java")) == places
    assert (desk.root / MAIN / "Register.java").exists()
    assert_compiles(desk)


def test_a_template_reads_a_getter_as_a_property(desk, agent):
    desk.write({f"{MAIN}Post.java": "package yard;\n\nclass Post { int getViewCount() { return 1; } }\n"})
    desk.write({"web/a.html": '<p th:text="${post.viewCount}">viewCount</p>\n', "web/b.jsp": "${post.viewCount}\n"})
    assert tally(agent.call("usages", target="Post.getViewCount")) == (1, 2)
    agent.call("refactor", target="Post.getViewCount", rename="getViews", unconfirmed="rename")
    assert (desk.root / "web/a.html").read_text() == '<p th:text="${post.views}">viewCount</p>\n'


def test_a_records_component_implements_a_method(desk, agent):
    desk.write({f"{MAIN}Bill.java": "package yard;\n\nrecord Bill(int total) implements Sum {}\n"})
    assert "Bill.java" in agent.call("usages", target="Sum.total", kind="implementations")
    for target, new in (("Sum.total", "sum"), ("Bill.sum", "amount")):
        assert "no new errors" in agent.call("refactor", target=target, rename=new)
    assert_compiles(desk)


def test_a_field_and_a_method_may_have_one_name(desk, agent):
    assert "no new errors" in agent.call("refactor", target="Till.drawer", rename="total")
    assert_compiles(desk)


def test_a_rename_that_cannot_work_is_refused(agent):
    assert "overrides a library's method" in agent.refusal("refactor", target="Till.toString", rename="shown")
    assert "reserved" in agent.refusal("refactor", target="Till.drawer", rename="native")
    assert "already taken" in agent.refusal("refactor", target="Till.total", rename="add")
    assert "already taken" in agent.refusal("refactor", target="yard.Coin", rename="Clerk")
    assert "would override the hashCode" in agent.refusal("refactor", target="Sum.total", rename="hashCode")


def test_a_package_s_name_is_no_use_and_a_string_is_doubted_only_where_it_may_name_code(desk, agent):
    body = 'Object peek() throws Exception { return Till.class.getMethod("total") + "".concat("total"); }'
    head = "package yard.total;\n\nimport yard.Till;\nimport yard.total.*;\n"
    desk.write({f"{MAIN}total/Spy.java": f"{head}class Spy {{ {body} }}\n"})
    assert tally(agent.call("usages", target="Till.total")) == (6, 1)
    desk.write({f"{MAIN}Mode.java": 'package yard;\n\nenum Mode { SLOW; Mode usual() { return valueOf("SLOW"); } }\n'})
    assert tally(agent.call("usages", target="Mode.SLOW")) == (1, 1)


def test_moves_update_packages_and_imports(desk, agent):
    desk.write({"src/test/java/yard/shop/ShopTest.java": "package yard.shop;\n\nclass ShopTest extends Shop {}\n"})
    for old, new in (("Coin.java", "cash/Money.java"), ("Sum.java", "shop/Sum.java"), ("shop", "front/store")):
        answer = agent.call("refactor", target=MAIN + old, move_to=MAIN + new)
        assert "no new errors" in answer and "left:" not in answer, answer
    assert (desk.root / MAIN / "cash/Money.java").read_text().startswith("package yard.cash;\n\npublic record Money(")
    assert (desk.root / MAIN / "front/store/Sum.java").read_text().startswith("package yard.front.store;")
    assert (desk.root / "src/test/java/yard/front/store/ShopTest.java").exists()
    assert_compiles(desk)


def test_a_move_stops_at_what_a_package_keeps_to_itself(agent):
    answer = agent.refusal("refactor", target=f"{MAIN}Clerk.java", move_to=f"{MAIN}shop")
    assert f"drawer at {MAIN}Till.java:7 is visible only in its package; see {MAIN}Clerk.java:4" in answer


def test_a_build_that_has_not_loaded_is_named_and_its_libraries_are_no_errors(desk, agent):
    text = "package yard;\n\nimport org.far.Away;\n\nclass Far {\n  Away away;\n  int wrong = new Till().none;\n}\n"
    desk.write({f"{MAIN}Far.java": text})
    answer = agent.call("diagnostics")
    assert answer.startswith("1 error") and "Maven build was not run" in answer
    assert "Maven build was not run" in desk.run("doctor").stdout

    desk.run("trust")
    equip(desk, "mvn")
    answer = agent.call("usages", target="Till.add(int)")
    assert tally(answer) == (4, 0) and "the Maven project has not loaded (" in answer
    assert "the Maven project has not loaded (" in desk.run("doctor").stdout
    assert desk.git("status", "--porcelain", "--ignored") == f"?? {MAIN}Far.java\n"


@pytest.mark.parametrize(
    ("old", "new", "reaches"), [("int start", "int first", False), ("int start", "long start", True)]
)
def test_a_parameter_s_type_bears_on_other_files_and_its_name_does_not(old, new, reaches):
    text, reader = FILES[f"{MAIN}Till.java"], surface_reader("java")
    texts = text, text.replace(old, new)
    assert (
        bool(changed_names(*(reader.read(Parsed(t, "java"), "Till.java", infers_returns=False) for t in texts)))
        is reaches
    )


def test_resources_and_lists_of_providers_follow_their_package_and_service(desk, agent):
    resources = desk.root / "src/main/resources"
    desk.write({f"{MAIN}io/Codec.java": "package yard.io;\n\npublic interface Codec {}\n"})
    desk.write({f"src/main/resources/{name}": "x\n" for name in ("yard/io/a.fxml", "META-INF/services/yard.io.Codec")})
    agent.call("refactor", target=f"{MAIN}io/Codec.java#Codec", rename="Coder")
    agent.call("refactor", target=f"{MAIN}io", move_to=f"{MAIN}net")
    names = {path.relative_to(resources).as_posix() for path in resources.rglob("*") if path.is_file()}
    assert names == {"yard/net/a.fxml", "META-INF/services/yard.net.Coder"}
