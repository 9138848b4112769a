"""Which class has the rules of which language."""

from functools import cache
from pkgutil import resolve_name

from deskmate.languages.rules import LanguageRules
from deskmate.syntax.table import language_for

# By name, so that a project's first call imports only the rules of its own language.
_BY_FAMILY = {
    "c": "deskmate.languages.c:CRules",
    "go": "deskmate.languages.go:GoRules",
    "java": "deskmate.languages.java.rules:JavaRules",
    "javascript": "deskmate.languages.javascript.rules:JavaScriptRules",
    "php": "deskmate.languages.php:PhpRules",
    "python": "deskmate.languages.python.rules:PythonRules",
    "rust": "deskmate.languages.rust:RustRules",
}
_DEFAULT = LanguageRules()


def rules_for(language_id: str) -> LanguageRules:
    """Any id will do. The languages of one family share one object."""
    return _of_family(language_for(language_id).family)


@cache
def _of_family(family: str) -> LanguageRules:
    rules: LanguageRules = resolve_name(_BY_FAMILY[family])() if family in _BY_FAMILY else _DEFAULT
    return rules
