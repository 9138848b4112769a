"""Packs the VS Code extension, with no need for Node: `python -m deskmate.plugins.vsix [FILE]`."""

import argparse
import json
import shutil
import sysconfig
import zipfile
from pathlib import Path
from xml.sax.saxutils import escape

from deskmate import __version__
from deskmate.plugins import shipped

_CONTENT_TYPES = """<?xml version="1.0" encoding="utf-8"?>
<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types">
  <Default Extension=".js" ContentType="application/javascript"/>
  <Default Extension=".json" ContentType="application/json"/>
  <Default Extension=".md" ContentType="text/markdown"/>
  <Default Extension=".vsixmanifest" ContentType="text/xml"/>
</Types>
"""
_MANIFEST = """<?xml version="1.0" encoding="utf-8"?>
<PackageManifest Version="2.0.0" xmlns="http://schemas.microsoft.com/developer/vsx-schema/2011">
  <Metadata>
    <Identity Language="en-US" Id="{name}" Version="{version}" Publisher="{publisher}"/>
    <DisplayName>{displayName}</DisplayName>
    <Description xml:space="preserve">{description}</Description>
  </Metadata>
  <Installation><InstallationTarget Id="Microsoft.VisualStudio.Code"/></Installation>
  <Dependencies/>
  <Assets>
    <Asset Type="Microsoft.VisualStudio.Code.Manifest" Path="extension/package.json" Addressable="true"/>
    <Asset Type="Microsoft.VisualStudio.Services.Content.Details" Path="extension/README.md" Addressable="true"/>
  </Assets>
</PackageManifest>
"""


def build(destination: Path, program: str | None = None) -> None:
    """`program` becomes the default of `deskmate.path`. Without it, the extension looks on VS Code's PATH."""
    folder = shipped("vscode")
    package = json.loads((folder / "package.json").read_bytes())
    del package["scripts"], package["devDependencies"]
    if program:
        package["contributes"]["configuration"]["properties"]["deskmate.path"]["default"] = program
    facts = {key: escape(value) for key, value in package.items() if isinstance(value, str)}
    with zipfile.ZipFile(destination, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        archive.writestr("[Content_Types].xml", _CONTENT_TYPES)
        archive.writestr("extension.vsixmanifest", _MANIFEST.format_map(facts))
        archive.writestr("extension/package.json", json.dumps(package, indent=2))
        for file in [folder / "README.md", *sorted(folder.glob("out/*.js"))]:
            archive.write(file, f"extension/{file.relative_to(folder).as_posix()}")


def installed_program() -> str | None:
    """This environment's `deskmate`, which an editor started from the desktop may not have on its PATH."""
    return shutil.which("deskmate", path=sysconfig.get_path("scripts")) or shutil.which("deskmate")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m deskmate.plugins.vsix", description="Pack the VS Code extension.")
    parser.add_argument("file", nargs="?", type=Path, default=f"deskmate-{__version__}.vsix")
    parser.add_argument("--portable", action="store_true", help="for other machines: look for deskmate on PATH")
    options = parser.parse_args()
    try:
        build(options.file, None if options.portable else installed_program())
    except OSError as error:
        parser.error(str(error))
    print(options.file)


if __name__ == "__main__":
    main()
