"""An MCP server that gives coding agents the workspace their user is really in."""

__version__ = "0.2.0"
