"""What a file takes from other modules, and what it gives them."""

from typing import NamedTuple

from deskmate.text.positions import Span


class Import(NamedTuple):
    """One thing that is imported: `from a import b, c` is two. What is absent is "", and its span is None."""

    module: str  # as written, such as `..a.b` or `./a.js`
    module_span: Span  # without quotes
    span: Span  # of this item alone, such as `b as c`
    statement: Span
    name: str = ""  # the member that is taken, `*` or `default`; none for the module itself
    name_span: Span | None = None
    binding: str = ""  # what it is called here (`a` for `import a.b`), or what a re-export calls it
    binding_span: Span | None = None
    aliased: bool = False  # the binding is written apart from the name, as with `as`
    exported: bool = False  # the statement itself passes it on: `export ... from`, or Python's `import a as a`
    type_only: bool = False  # it never runs
    deferred: bool = False  # it does not run when the file is loaded


class Export(NamedTuple):
    """A name that a file lists for others. The span is that of the name, without quotes."""

    name: str
    span: Span


class Exports(NamedTuple):
    """`closed` says that a star import takes the listed names and no others."""

    listed: tuple[Export, ...] = ()
    closed: bool = False
    private_prefix: str = ""  # of names that a star import leaves, unless they are listed

    def passes_on(self, name: str) -> bool:
        """Whether a star import may carry a name that the file has."""
        if any(export.name == name for export in self.listed):
            return True
        return not self.closed and not (self.private_prefix and name.startswith(self.private_prefix))
