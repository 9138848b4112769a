"""What we tell a language server about ourselves."""

import os
from collections.abc import Mapping, Sequence
from typing import Any

from deskmate import __version__
from deskmate.lsp.spec import Spec
from deskmate.text.uris import uri_of


def folders(projects: Sequence[str]) -> list[dict[str, str]]:
    return [{"uri": uri_of(folder), "name": os.path.basename(folder)} for folder in projects]


def initialize_params(spec: Spec, root: str, projects: Sequence[str] = ()) -> dict[str, Any]:
    root = projects[0] if len(projects) == 1 else root
    links = {"linkSupport": True}
    kinds = {"valueSet": list(range(1, 27))}
    action_kinds = ["", "quickfix", "refactor", "source", "source.organizeImports", "source.fixAll"]
    return {
        "processId": os.getpid(),
        "clientInfo": {"name": "deskmate", "version": __version__},
        "rootUri": uri_of(root),
        "rootPath": root,
        "workspaceFolders": folders(projects or [root]),
        "initializationOptions": spec.initialization_options,
        "capabilities": {
            "general": {"positionEncodings": ["utf-16"]},
            "window": {"workDoneProgress": True},
            "experimental": {"serverStatusNotification": True},
            "workspace": {
                "applyEdit": True,
                "configuration": True,
                "workspaceFolders": True,
                "didChangeWatchedFiles": {"dynamicRegistration": True, "relativePatternSupport": True},
                "symbol": {"symbolKind": kinds},
                "workspaceEdit": {"documentChanges": True, "resourceOperations": ["create", "rename", "delete"]},
                "fileOperations": {"willRename": True},
                "executeCommand": {},
            },
            "textDocument": {
                "synchronization": {"didSave": True},
                "definition": links,
                "declaration": links,
                "typeDefinition": links,
                "implementation": links,
                "references": {},
                "hover": {
                    "contentFormat": ["markdown"] if spec.startup.hovers_in_markdown else ["plaintext", "markdown"]
                },
                "signatureHelp": {},
                "documentSymbol": {"hierarchicalDocumentSymbolSupport": True, "symbolKind": kinds},
                "callHierarchy": {},
                "typeHierarchy": {},
                "diagnostic": {"dynamicRegistration": spec.startup.registers_pull},
                "publishDiagnostics": {"versionSupport": True, "relatedInformation": True},
                "rename": {"prepareSupport": True},
                "formatting": {},
                "rangeFormatting": {},
                "codeAction": {
                    "codeActionLiteralSupport": {"codeActionKind": {"valueSet": action_kinds}},
                    "isPreferredSupport": True,
                    "disabledSupport": True,
                    "dataSupport": True,
                    "resolveSupport": {"properties": ["edit"]},
                },
            },
        },
    }


def section_of(settings: Mapping[str, Any], section: str | None) -> Any:
    """The answer to one item of `workspace/configuration`."""
    if not section or section in settings:
        return settings[section] if section else settings
    head, _, rest = section.partition(".")
    inner = settings.get(head)
    return section_of(inner, rest) if isinstance(inner, Mapping) else None
