"""Noticing what changes in the workspace, for subscribers. Nothing here is loaded until there is one."""
