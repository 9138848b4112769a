"""An agent that uses the coc tools, and checks every result against the tool's output schema."""

import json

from jsonschema import Draft202012Validator

from tests.support.agent import text_of

TOOLS = [
    "editor/state",
    *(f"document/{name}" for name in ("read", "read_lines", "apply_edits", "write", "format", "open")),
    *(f"workspace/{name}" for name in ("info", "configuration", "search", "files", "apply_edit")),
    *(f"workspace/{verb}_file" for verb in ("create", "rename", "delete")),
    *(f"lsp/{name}" for name in ("hover", "signature_help", "definition", "declaration", "type_definition")),
    *(f"lsp/{name}" for name in ("implementation", "references", "document_symbols", "workspace_symbols")),
    *(f"lsp/{name}" for name in ("diagnostics", "code_actions", "apply_code_action", "rename", "batch")),
    *(f"lsp/{name}" for name in ("execute_command", "request", "capabilities")),
]
ALLOWED = {"mcp.allowedTools": TOOLS}
MODERN = {
    "io.modelcontextprotocol/protocolVersion": "2026-07-28",
    "io.modelcontextprotocol/clientCapabilities": {},
}


class Coc:
    def __init__(self, agent):
        self.agent, self.refusal = agent, agent.refusal
        self.described = {tool["name"]: tool for tool in agent.request("tools/list")["tools"]}

    def __call__(self, tool, /, **arguments):
        Draft202012Validator(self.described[tool]["inputSchema"]).validate(arguments)
        result = self.agent.result(tool, **arguments)
        assert not result.get("isError"), text_of(result)
        data = result["structuredContent"]
        Draft202012Validator(self.described[tool]["outputSchema"]).validate(data)
        assert json.loads(text_of(result)) == data
        return data


def at(line, character):
    return {"line": line, "character": character}


def between(*numbers):
    return {"start": at(*numbers[:2]), "end": at(*numbers[2:])}


def edit(new, *numbers):
    return {"range": between(*numbers), "newText": new}


def heard(agent, method, wanted=lambda params: True):
    """The params of the next such notification."""
    while not wanted(params := agent.next_message(method)["params"]):
        pass
    return params


def all_heard(agent):
    """Every notification that the server sent before now."""
    agent.request("coc/status")
    return [agent.others.get() for _ in range(agent.others.qsize())]
