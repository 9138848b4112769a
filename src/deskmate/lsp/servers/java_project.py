"""An Eclipse project for a root's Java files, kept outside it, with links to its source folders.

Left to import a build, jdtls runs it, writes into the repository, and answers with nothing if that fails.
"""

import os
import xml.etree.ElementTree as ET
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path

from deskmate.documents.store import Store
from deskmate.languages.java.packages import DESCRIPTORS, source_folder
from deskmate.wire.roots import within

_MAIN = "sources"
# What javac does not report either. jdtls shows each as a warning, and so would bury the errors.
_IGNORED = ("missingSerialVersion", "rawTypeReference", "uncheckedTypeOperation", "unhandledWarningToken")


def folders_of(paths: Iterable[str], store: Store) -> set[str]:
    """The source folders that these files are in, by what each says of its package."""
    documents = (store.find(path) for path in paths if os.path.basename(path) != "module-info.java")
    return {source_folder(document.path, document.syntax.package) for document in documents if document}


def one_a_folder(paths: Iterable[str]) -> list[str]:
    """Enough files to find every source folder."""
    kept = {os.path.dirname(path): path for path in sorted(paths) if os.path.basename(path) not in DESCRIPTORS}
    return list(kept.values())


def write_projects(
    home: str, folders: Collection[str], paths: Collection[str], modules: list[str], libraries: Collection[str]
) -> None:
    """`modules` are the folders that have a build file, outer ones first."""
    groups = _grouped(_classes(folders, paths), modules)
    for number, sources in enumerate(groups):
        name = f"{_MAIN}{number or ''}"
        project = Path(home, name)
        (project / ".settings").mkdir(parents=True)
        links = {f"folder{index}": folder for index, folder in enumerate(sources)}
        _write(project / ".project", _description(name, links))
        _write(project / ".classpath", _classpath(links, folders, libraries, sees_main=bool(number)))
        options = "".join(f"org.eclipse.jdt.core.compiler.problem.{option}=ignore\n" for option in _IGNORED)
        (project / ".settings" / "org.eclipse.jdt.core.prefs").write_text(options, "utf-8")


def _classes(folders: Collection[str], paths: Collection[str]) -> dict[str, set[str]]:
    """The files of each source folder, by their paths inside it."""
    classes: dict[str, set[str]] = {folder: set() for folder in sorted(folders)}
    for path in paths:
        folder = next((str(above) for above in Path(path).parents if str(above) in classes), None)
        if folder and os.path.basename(path) not in DESCRIPTORS:
            classes[folder].add(path[len(folder) :])
    return classes


def _grouped(classes: Mapping[str, set[str]], modules: list[str]) -> list[list[str]]:
    """One project takes all, but for each module or folder that declares a class a second time."""
    by_module: dict[str, list[str]] = {}
    for folder in classes:
        by_module.setdefault(next((m for m in reversed(modules) if within(folder, m)), folder), []).append(folder)
    groups: list[tuple[list[str], set[str]]] = [([], set())]
    for folders in by_module.values():
        if any(classes[folder] & groups[0][1] for folder in folders):
            groups.append(([], set()))
            own = groups[-1]
        else:
            own = groups[0]
        for folder in folders:
            if classes[folder] & own[1]:
                groups.append(([folder], set()))
            else:
                own[0].append(folder)
                own[1].update(classes[folder])
    return [folders for folders, _ in groups]


def _description(name: str, links: Mapping[str, str]) -> ET.Element:
    description = ET.Element("projectDescription")
    ET.SubElement(description, "name").text = name
    ET.SubElement(ET.SubElement(description, "natures"), "nature").text = "org.eclipse.jdt.core.javanature"
    linked = ET.SubElement(description, "linkedResources")
    for link_name, folder in links.items():
        link = ET.SubElement(linked, "link")
        for tag, text in (("name", link_name), ("type", "2"), ("locationURI", Path(folder).as_uri())):
            ET.SubElement(link, tag).text = text
    return description


def _classpath(
    links: Mapping[str, str], folders: Collection[str], libraries: Collection[str], *, sees_main: bool
) -> ET.Element:
    classpath = ET.Element("classpath")

    def add(kind: str, path: str, **more: str) -> None:
        ET.SubElement(classpath, "classpathentry", {"kind": kind, "path": path, **more})

    for name, folder in links.items():
        inner = (Path(other).relative_to(folder) for other in folders if other != folder and within(other, folder))
        add("src", name, excluding="|".join(["module-info.java", *(f"{path.as_posix()}/" for path in inner)]))
    if sees_main:
        add("src", f"/{_MAIN}", combineaccessrules="false")
    add("con", "org.eclipse.jdt.launching.JRE_CONTAINER")
    for library in libraries:
        add("lib", library)
    add("output", "classes")
    return classpath


def _write(path: Path, element: ET.Element) -> None:
    ET.ElementTree(element).write(path, encoding="utf-8", xml_declaration=True)
