"""Every name that `deskmate setup` takes."""

from deskmate.setup import agents, lines, vim, vscode
from deskmate.setup.integration import Integration


def integrations() -> dict[str, Integration]:
    return {
        "codex": agents.codex(),
        "claude": agents.claude(),
        "gemini": agents.gemini(),
        "cursor": agents.cursor(),
        "vscode": vscode.VsCodeSetup(),
        "nvim": vim.nvim(),
        "vim": vim.vim(),
        "helix": lines.helix(),
        "emacs": lines.emacs(),
    }
