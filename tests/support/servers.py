"""Settings for a workspace that has only the parser."""

from deskmate.lsp.registry import known

NO_SERVERS = {"languageserver": {spec.id: {"enable": False} for spec in known()}}
