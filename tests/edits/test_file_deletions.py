"""The answer to the deletion of a file says what still refers to it."""

APP = {"app/__init__.py": "", "app/cli.py": "def main(): ...\n"}
DELETE = {"target": "app/cli.py", "delete": True}


def left(answer):
    return sorted(line.split()[1] for line in answer.split("\n") if line.startswith("left: "))


def test_imports_and_dotted_paths_are_left_and_prose_is_counted(yard):
    yard.write(APP | {"use.py": "import os\nfrom app.cli import main\n", "README.md": "See app.cli.\n"})
    yard.write({"pyproject.toml": '[project.scripts]\ns = "app.cli:main"\n', "other.py": "cli = 1\n"})
    answer = yard.edit(DELETE)
    assert left(answer) == ["pyproject.toml:2", "use.py:2"] and "README.md 1" in answer


def test_it_is_judged_on_the_text_after_the_whole_edit(yard):
    yard.write(APP | {"use.py": "from app.cli import main\n"})
    mend = {"target": "use.py", "old": "from app.cli import main", "new": "main = 1"}
    assert yard.edit(DELETE, mend, dry_run=True).endswith("\nnothing left")
    assert left(yard.edit(DELETE, mend, {"target": "new.py", "new": "import app.cli\n"})) == ["new.py:1"]


def test_a_module_that_comes_back_as_a_package_or_keeps_its_source_is_not_gone(yard):
    yard.write(APP | {"app/cli.pyi": "def main(): ...\n", "use.py": "from app.cli import main\n"})
    assert not left(yard.edit({"target": "app/cli.pyi", "delete": True}))
    assert not left(yard.edit(DELETE, {"target": "app/cli/__init__.py", "new": APP["app/cli.py"]}))


def test_a_folder_is_not_kept_by_its_own_files(yard):
    yard.write(APP | {"app/db.py": "from app import cli\n", "use.py": "import app.db\n"})
    assert left(yard.edit({"target": "app", "delete": True})) == ["use.py:1"]


def test_where_a_file_is_no_module_its_names_are_looked_for(yard):
    yard.write({"till.rb": "class Till\nend\n", "use.rb": "# Till\nTill.new\n"})
    assert left(yard.edit({"target": "till.rb", "delete": True})) == ["use.rb:2"]
