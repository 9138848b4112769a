"""Every name that `deskmate setup` takes."""

from deskmate.setup import agents, helix, lines, vim, vscode
from deskmate.setup.clients.claude import ClaudeSetup
from deskmate.setup.clients.codex import CodexSetup
from deskmate.setup.clients.gemini import GeminiSetup
from deskmate.setup.clients.opencode import OpencodeSetup
from deskmate.setup.integration import Integration


def integrations() -> dict[str, Integration]:
    return {
        "codex": CodexSetup(),
        "claude": ClaudeSetup(),
        "gemini": GeminiSetup(),
        "opencode": OpencodeSetup(),
        "cursor": agents.cursor(),
        "vscode": vscode.VsCodeSetup(),
        "nvim": vim.nvim(),
        "vim": vim.vim(),
        "helix": helix.helix(),
        "emacs": lines.emacs(),
    }
