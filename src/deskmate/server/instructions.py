"""What an agent is told about us when it connects. It names only tools that the agent has."""

from collections.abc import Collection

# Many agents see the first 250 characters and nothing else, until they choose to look at the tools.
_SELLING_POINTS = {
    "search": "mode=ranked takes a question or bug report",
    "read": "gives a symbol or (outline) a repo map",
    "usages": "real references",
    "diagnostics": "errors",
    "lsp/references": "finds a symbol's references",
    "lsp/diagnostics": "checks a file",
}
_POINT_LIMIT = 4
_TAKING_TARGETS = ("read", "usages", "inspect", "context", "edit", "refactor", "show")
_TARGETS = (
    "A target is one string: Class.method, pkg.mod.func, path, path#Symbol, path:10-40, path:10#name or path:10:5 "
    "(1-based). Whatever an answer prints can be passed back."
)


def instructions_for(tools: Collection[str]) -> str:
    if not tools:
        return "deskmate has no tools in this session."
    points = [f"`{name}` {point}" for name, point in _SELLING_POINTS.items() if name in tools]
    sentences = [f"Use instead of grep and cat: {'; '.join(points[:_POINT_LIMIT])}."] if points else []
    sentences.append("Sees unsaved text.")
    if pointer := next((name for name in ("context", "editor/state") if name in tools), None):
        sentences.append(f'Call `{pointer}` for "this" or "here".')
    if "context" in tools:
        sentences.append("It also says what the project is and how its tests are run.")
    if "usages" in tools:
        sentences.append("`usages` also gives the tests to run after a change, and dead code.")
    if any(name in tools for name in _TAKING_TARGETS):
        sentences.append(_TARGETS)
    if any("/" in name for name in tools):
        sentences.append("In the tools with a slash in their names, positions are 0-based, in UTF-16 units.")
    return " ".join(sentences)
