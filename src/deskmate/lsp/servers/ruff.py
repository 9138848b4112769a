"""ruff, which formats and fixes Python, as ty does not."""

from deskmate.base.processes import shipped_program
from deskmate.lsp.spec import FileSync, ServerRole, Spec, Startup


def spec() -> Spec:
    return Spec(
        id="ruff",
        command=shipped_program("ruff"),
        args=("server",),
        languages=("python",),
        install="pip install ruff",
        env={"RUFF_NO_CACHE": "true"},
        role=ServerRole(on_demand=True),
        startup=Startup(pushes_settings=False, progress_is_indexing=False),
        sync=FileSync(lags=False, opens_mentions=False),
    )
