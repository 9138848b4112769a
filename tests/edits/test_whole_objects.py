"""A member can be reached through its whole object: by a listing of the names, or by a library that is given it."""

import pytest

from tests.edits.test_occurrences import left

TILL = "class Till:\n    def __init__(self): self.size = 1\n    def area(self): return self.size\n"
PARSER = (
    "import {0}\nclass Parser:\n    def __init__(self): self.made = {0}.build(module=self)\n"
    "    def p_sum(self): ...\n    def p_word(self): ...\n    def p_sign(self): ...\n    def spare(self): ...\n"
)


@pytest.mark.parametrize(
    "listing", ["json.dumps(self.__dict__)", "list(vars(self))", "dict(self.__dict__.items())", "self.__slots__[:1]"]
)
def test_a_listing_of_the_attributes_is_pointed_out(yard, listing):
    yard.write({"a.py": f"import json\n{TILL}    def shown(self): return {listing}\n"})
    answer = yard.refactor("Till.size", rename="width")
    assert [line.partition(")")[0] for line in left(answer)] == ["a.py:5 (this reads the names of all its members"]
    assert yard.refactor("Till.area", rename="room").endswith("nothing left")


@pytest.mark.parametrize(
    "method",
    [
        "def __eq__(self, other): return list(vars(self)) == list(vars(other))",
        "def shown(self, other): return list(vars(other)), list(other.__dict__)",
        "def shown(self): return self.__dict__['made'], 'made' in self.__dict__, self.__dict__.get('made')",
        "__slots__ = ('size',)",
    ],
)
def test_other_uses_of_the_table_of_attributes_are_not(yard, method):
    yard.write({"a.py": f"{TILL}    {method}\n"})
    assert yard.refactor("Till.size", rename="width").endswith("nothing left")


def test_names_that_are_made_from_the_slots_and_written_out_are_asked_about(yard):
    body = "    __slots__ = ('_size',)\n    NAMES = [each[1:] for each in __slots__]\n"
    body += "    def __init__(self): self._size = self.NAMES.index('size')\n"
    yard.write({"a.py": f"class Till:\n{body}"})
    assert "reads the names of all its members" in yard.refused("refactor", target="a.py:4#_size", rename="_width")


def test_a_method_that_only_a_library_can_be_calling_keeps_its_place_and_its_signature(yard):
    yard.write({"a.py": PARSER.format("grammars")})
    assert "a library is given the object" in yard.refused("refactor", target="Parser.p_sum", signature="(self, p)")
    assert "a.py:3 " in yard.refused_edit({"target": "Parser.p_sum", "delete": True})
    assert "a library is given the object" in left(yard.refactor("Parser.p_sum", rename="sum"))[0]
    assert "a library is given the object" in left(yard.edit({"target": "Parser.spare", "delete": True}))[0]


@pytest.mark.parametrize("taker", ["copy", "own"])
def test_one_is_deleted_if_only_the_project_and_python_itself_are_given_the_object(yard, taker):
    yard.write({"a.py": PARSER.format(taker), "own.py": "def build(module): ...\n"})
    assert yard.edit({"target": "Parser.p_sum", "delete": True}).endswith("nothing left")


def test_a_class_that_its_base_stores_is_renamed_and_not_deleted(yard):
    base = "ALL = []\nclass Base:\n    def __init_subclass__(cls):\n        ALL.append(cls)\n"
    yard.write({"a.py": base, "b.py": "from a import Base\nclass Middle(Base): ...\nclass Till(Middle): ...\n"})
    yard.refactor("Till", rename="Desk")
    assert "a.py:4 ALL.append(cls)" in yard.refused_edit({"target": "b.py#Desk", "delete": True})


def test_a_string_is_pointed_out_if_a_base_makes_its_own_kind_from_a_mapping(yard):
    base = "class Base:\n    @classmethod\n    def of(cls, found): return cls(**found.as_dict())\n"
    yard.write({"a.py": f"{base}class Day(Base):\n    def __init__(self, year=0): ...\n", "b.py": "print('year')\n"})
    assert left(yard.refactor("a.py:5#year", rename="when"))[0].startswith("b.py:1 (a string that may be passed")


@pytest.mark.parametrize(("value", "is_asked"), [("1", True), ("'RAISE'", False)])
def test_the_name_of_an_enumeration_s_member_is_asked_about_unless_it_is_its_value_too(yard, value, is_asked):
    yard.write({"a.py": f"import enum\nclass Action(enum.Enum):\n    RAISE = {value}\n", "b.py": "print('RAISE')\n"})
    if is_asked:
        assert "b.py\n  1: " in yard.refused("refactor", target="Action.RAISE", rename="FAIL")
    else:
        assert "in 1 place" in yard.refactor("Action.RAISE", rename="FAIL")


@pytest.mark.parametrize("name", ["CashDesk", "POSDesk", "S3Desk", "cash_Desk"])
def test_a_class_whose_name_another_module_puts_together_is_pointed_out(yard, name):
    yard.write({"a.py": f"class {name}: ...\n", "b.py": "def load(home, kind): return getattr(home, kind + 'Desk')\n"})
    assert left(yard.refactor(name, rename="Till"))[0].startswith("b.py:1 (a computed name")


def test_a_listing_in_a_base_is_pointed_out(yard):
    base = "class Row:\n    def columns(self): return ','.join(vars(self))\n"
    yard.write({"b.py": base, "a.py": "from b import Row\n" + TILL.replace("Till:", "Till(Row):")})
    assert left(yard.refactor("Till.size", rename="width"))[0].startswith("b.py:2 (this reads the names")


def test_a_base_that_only_checks_its_subclasses_lets_one_go(yard):
    base = "class Base:\n    def __init_subclass__(cls): assert hasattr(cls, 'x'), f'{cls}'\n"
    yard.write({"a.py": f"{base}class Till(Base):\n    x = 1\n"})
    yard.edit({"target": "a.py#Till", "delete": True})
    assert yard.text("a.py") == base


def test_a_copy_of_a_library_that_lists_methods_may_be_calling_one(yard):
    yard.write({"app/__init__.py": "", "app/ply.py": "def build(module): return dir(module)\n"})
    yard.write({"app/a.py": "from . " + PARSER.format("ply")})
    assert "app/a.py:3 " in yard.refused_edit({"target": "Parser.p_sum", "delete": True})
