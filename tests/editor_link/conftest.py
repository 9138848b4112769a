import contextlib

import pytest

from tests.support.desk import eventually
from tests.support.editors import Editor


@pytest.fixture(scope="module")
def agent(shared_desk):
    return shared_desk.agent("--allow", "edit")


@pytest.fixture(params=["nvim", "vim"])
def program(request):
    return request.param


@pytest.fixture
def launch(shared_desk, agent, program):
    """Writes files, and opens the first in a new editor. No editor is left attached afterwards."""
    with contextlib.ExitStack() as editors:

        def launch(files, **options):
            shared_desk.write({name: content for name, content in files.items() if content is not None})
            return editors.enter_context(Editor(shared_desk, program, *list(files)[:1], **options))

        yield launch
    eventually(lambda: "none attached" in agent.call("context"))
    shared_desk.configure()
    shared_desk.git("clean", "-fdxq")
