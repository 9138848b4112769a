"""Which class has the rules of which language."""

from deskmate.languages.c import CRules
from deskmate.languages.go import GoRules
from deskmate.languages.java.rules import JavaRules
from deskmate.languages.javascript.rules import JavaScriptRules
from deskmate.languages.php import PhpRules
from deskmate.languages.python.rules import PythonRules
from deskmate.languages.rules import LanguageRules
from deskmate.languages.rust import RustRules
from deskmate.syntax.table import language_for

_BY_FAMILY: dict[str, LanguageRules] = {
    "c": CRules(),
    "go": GoRules(),
    "java": JavaRules(),
    "javascript": JavaScriptRules(),
    "php": PhpRules(),
    "python": PythonRules(),
    "rust": RustRules(),
}
_DEFAULT = LanguageRules()


def rules_for(language_id: str) -> LanguageRules:
    """Any id will do. The languages of one family share one object."""
    return _BY_FAMILY.get(language_for(language_id).family, _DEFAULT)
