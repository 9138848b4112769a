"""What a framework finds in an application by a name or a place, with no import and no call."""

import pytest

from tests.edits.test_script_and_go_conventions import delete, left

APP = {"site_/__init__.py": "", "site_/base.py": "APPS = []\n_OWN = 1\n"}
APP["site_/settings.py"] = "from .base import *\n\nZONE = 'UTC'\n"


@pytest.mark.parametrize("target", ["site_/settings.py#ZONE", "site_/base.py#APPS"])
def test_a_name_in_a_module_that_only_a_framework_loads(yard, target):
    yard.write(APP)
    assert "whatever loads it" in left(yard.refactor(target, rename="OTHER", dry_run=True))[0]
    assert "whatever loads it" in left(yard.agent.call("edit", **delete(target), dry_run=True))[0]
    assert "still imports it" in yard.refactor(target, move_to="site_/more.py")


def test_a_private_name_and_one_in_an_imported_module_are_no_frameworks(yard):
    yard.write(APP | {"main.py": "from site_ import settings\nprint(settings)\n"})
    assert not left(yard.refactor("site_/base.py#_OWN", rename="_MINE"))
    assert not left(yard.refactor("site_/base.py#APPS", rename="OTHER"))


@pytest.mark.parametrize(
    ("old", "new", "line"),
    [
        ("shop/commands/purge_old.py", "shop/commands/purge.py", "Procfile:1 (may name it by its last name)"),
        ("worker.py", "jobs.py", "Procfile:2 (may name it by its last name)"),
        ("shop/migrations/0001_start.py", "shop/migrations/0001_a.py", "other.py:1 (may name it by its last name)"),
        ("shop", "store", "other.py:1 (may name it by its last name)"),
        ("shop/models.py", "shop/tables.py", "shop/tables.py:1 (django looks for a module named models"),
        ("shop/templates/list.html", "shop/templates/all.html", "shop/templates/all.html:1 (nothing in the project"),
    ],
)
def test_a_file_that_is_found_by_its_name_or_place(yard, old, new, line):
    yard.write(dict.fromkeys(("shop/commands/purge_old.py", "shop/migrations/0001_start.py", "worker.py"), "A = 1\n"))
    yard.write({"shop/__init__.py": "", "shop/models.py": "import django\n", "shop/templates/list.html": "<p>\n"})
    yard.write({"Procfile": "a: manage.py purge_old\nb: celery -A worker\n"})
    yard.write({"other.py": "NEEDS = ['0001_start', 'shop.Order']\n"})
    assert any(each.startswith(line) for each in left(yard.refactor(old, move_to=new, unconfirmed="skip")))


def test_a_parameter_that_a_framework_fills(yard):
    tasks = "from lib import task, View\n@task\ndef send(subject): ...\n@task\ndef hear(created): ...\n"
    tasks += "send.delay(subject=1)\nclass One(View):\n    def get(self, order_id): return {}.get(1)\n"
    yard.write({"a.py": tasks, "urls.py": "from a import One\nROUTES = [('<int:order_id>', One)]\n"})
    assert "send.delay" in yard.refused("refactor", target="a.py#send.subject", rename="topic")
    assert "a framework may call it" in left(yard.refactor("a.py#hear.created", rename="is_new"))[0]
    assert left(yard.refactor("a.py#One.get.order_id", rename="key"))[0].startswith("urls.py:2 (a part of a route")


@pytest.mark.parametrize(
    ("base", "other", "text"),
    [
        ("BaseSettings", "", "a variable such as STATE"),
        ("Model", "ORDER = ['-state']\n", "['-state']"),
        ("Model", "def clean_state(): ...\n", "def clean_state"),
        ("Model", "class Out(Schema):\n    from_attributes = True\n    state: str\n", "filled from the other"),
    ],
)
def test_a_field_that_a_library_reads_by_its_name(yard, base, other, text):
    code = f"from lib import {base}, Schema\nclass Row({base}):\n    state: str = ''\nprint(Row().state)\n"
    yard.write({"a.py": code + other})
    assert any(text in line for line in left(yard.refactor("a.py#Row.state", rename="phase")))


@pytest.mark.parametrize(
    ("call", "new", "is_left"),
    [
        ("Blueprint('a', __name__)", "web/main/views.py", True),
        ("Blueprint('a', __name__)", "web/pages.py", False),
        ("getLogger(__name__)", "web/main/views.py", False),
        ("getLogger(__name__)", "common/views.py", True),
    ],
)
def test_a_module_that_tells_a_library_its_name(yard, call, new, is_left):
    yard.write({"web/__init__.py": "", "web/views.py": f"from lib import *\nthing = {call}\n"})
    yard.write({"main.py": "from web.views import thing\n"})
    assert any("__name__" in line for line in left(yard.refactor("web/views.py", move_to=new))) == is_left


def test_what_a_server_starts_from(yard):
    yard.write({"web/__init__.py": "import flask\ndef create_app(): ...\n"})
    yard.write({"wsgi.py": "from web import create_app\napplication = create_app()\n"})
    assert "flask looks for" in left(yard.refactor("web/__init__.py#create_app", rename="build", dry_run=True))[0]
    assert "whatever loads it" in left(yard.refactor("wsgi.py#application", rename="site", dry_run=True))[0]
    assert "whatever loads it" in left(yard.refactor("wsgi.py", move_to="serve.py"))[0]


def test_a_model_that_leaves_its_application(yard):
    yard.write({"crm/__init__.py": "", "shop/__init__.py": "", "crm/migrations/0001_a.py": "MADE = ['Buyer']\n"})
    yard.write({"crm/models.py": "class Buyer: ...\n", "main.py": "from crm.models import Buyer\n"})
    assert not left(yard.refactor("Buyer", move_to="crm/people.py"))
    assert "0001_a.py:1 (it leaves this application" in left(yard.refactor("Buyer", move_to="shop/models.py"))[0]


def test_a_test_that_leaves_its_fixtures(yard):
    yard.write({"tests/conftest.py": "", "tests/test_a.py": "def test_one(till): ...\ndef test_two(till): ...\n"})
    assert not left(yard.refactor("test_one", move_to="tests/more/test_b.py"))
    assert "fixtures of tests/conftest.py" in left(yard.refactor("test_two", move_to="other/test_b.py"))[0]


def test_a_symbol_that_goes_into_a_generated_file(yard):
    yard.write({"a.py": "import os\nSEP = os.sep\n", "made.py": "# generated by a tool\n# don't change\nA = 1\n"})
    assert left(yard.refactor("SEP", move_to="made.py"))[0].startswith("made.py:1 (generated")


@pytest.mark.parametrize("line", ["return locals()", "return property(**locals())", "return render('a', vars())"])
@pytest.mark.parametrize("name", ["fget", "doc"])
def test_variables_that_are_handed_on_by_their_names(yard, line, name):
    yard.write({"a.py": f"from lib import render\ndef size(doc):\n    def fget(self): ...\n    {line}\n"})
    assert "hands the variables on" in yard.refused("refactor", target=f"a.py#size.{name}", rename="other")
