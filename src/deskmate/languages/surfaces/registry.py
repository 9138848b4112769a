"""Which class reads the surfaces of which language."""

from deskmate.languages.surfaces.compiled import CSurfaces, GoSurfaces, RustSurfaces, TypedSurfaces
from deskmate.languages.surfaces.javascript import JavaScriptSurfaces
from deskmate.languages.surfaces.outline import SurfaceReader
from deskmate.languages.surfaces.python import PythonSurfaces
from deskmate.syntax.table import language_for

_BY_FAMILY: dict[str, SurfaceReader] = {
    "c": CSurfaces(),
    "csharp": TypedSurfaces(),
    "go": GoSurfaces(),
    "java": TypedSurfaces(),
    "javascript": JavaScriptSurfaces(),
    "python": PythonSurfaces(),
    "rust": RustSurfaces(),
}
_DEFAULT = SurfaceReader()


def surface_reader(language_id: str) -> SurfaceReader:
    return _BY_FAMILY.get(language_for(language_id).family, _DEFAULT)
