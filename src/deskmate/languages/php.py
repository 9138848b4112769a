"""PHP."""

from deskmate.languages.rules import LanguageRules


class PhpRules(LanguageRules):
    """An autoloader looks for a class in the file of its name."""

    names_files_after_types = True
