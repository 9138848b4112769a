"""Grammars and their queries, each loaded when first used."""

import importlib
from functools import cache
from pathlib import Path

import tree_sitter

_QUERIES = Path(__file__).with_name("queries")


@cache
def load_grammar(name: str) -> tree_sitter.Language:
    module, _, function = name.partition(":")
    return tree_sitter.Language(getattr(importlib.import_module(module), function or "language")())


@cache
def load_query(grammar: str, folders: tuple[str, ...], name: str) -> tree_sitter.Query | None:
    """The files `queries/FOLDER/NAME.scm` as one query, if there are any."""
    files = [_QUERIES / folder / f"{name}.scm" for folder in folders]
    source = "\n".join(file.read_text("utf-8") for file in files if file.exists())
    return tree_sitter.Query(load_grammar(grammar), source) if source else None


@cache
def has_query(folders: tuple[str, ...], name: str) -> bool:
    return any((_QUERIES / folder / f"{name}.scm").exists() for folder in folders)
