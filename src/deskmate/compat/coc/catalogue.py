"""The coc-mcp tools: argument and result shapes only, with no logic of their own."""

from deskmate.compat.coc import (
    actions,
    batch,
    documents,
    editor,
    edits,
    files,
    locations,
    queries,
    rename,
    services,
    symbols,
    workspace,
)
from deskmate.tools.tool import Tool

TOOLS: tuple[Tool, ...] = (
    *editor.TOOLS,
    *documents.TOOLS,
    *edits.TOOLS,
    *workspace.TOOLS,
    *files.TOOLS,
    *locations.TOOLS,
    *queries.TOOLS,
    *symbols.TOOLS,
    *batch.TOOLS,
    *actions.TOOLS,
    *rename.TOOLS,
    *services.TOOLS,
)
