"""Which language servers there are: ours, changed or joined by the user's."""

import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import replace

from deskmate.lsp.servers import (
    clangd,
    gopls,
    intelephense,
    jdtls,
    lua,
    pyright,
    ruff,
    rust_analyzer,
    table,
    ty,
    typescript,
)
from deskmate.lsp.spec import Spec, merged
from deskmate.settings.model import LanguageServerSettings
from deskmate.syntax.table import language_named

# Linters that people run beside a language's main server.
_COMPANIONS = re.compile(r"ruff|eslint|biome|oxlint|efm|diagnostic-languageserver|tailwind|golangci|emmet|typos")


def first_class() -> list[Spec]:
    """The servers that deskmate is tested with. Each has its language's full parser."""
    compiled = (gopls.spec(), rust_analyzer.spec(), clangd.spec(), jdtls.spec())
    return [ty.spec(), *pyright.specs(), *typescript.specs(), *compiled, lua.spec(), intelephense.spec()]


def known() -> list[Spec]:
    return [*first_class(), ruff.spec(), *table.specs()]


def specs(
    configured: Mapping[str, LanguageServerSettings],
    choices: Mapping[str, str],
    offered: Mapping[str, LanguageServerSettings],
) -> list[Spec]:
    """A configured server takes the place of ours for its languages. An editor's takes only that of the table's.

    `choices` is `mcp.languageServiceMap`.
    """
    ours, further = known(), {spec.id for spec in table.specs()}
    result = _from_entries(configured, "languageserver", ours)
    taken = _served(result)
    for spec in ours:
        chosen = {language_named(name) for name, ident in choices.items() if ident == spec.id}
        if spec.role.on_demand:
            if configured.get(spec.id, LanguageServerSettings()).enable:
                result.append(spec)
        elif spec.id not in configured:
            result.append(_without(spec, (set(spec.languages) if spec.role.standby else taken) - chosen))
    taken = _served(spec for spec in result if spec.id not in further or spec.id in choices.values())
    editors = [
        replace(_without(spec, taken), role=replace(spec.role, always=False))
        for spec in _from_entries(offered, "editor", ours)
        if not spec.role.companion
    ]
    result = [_without(spec, _served(editors)) for spec in result] + editors
    return sorted((spec for spec in result if spec.languages), key=lambda spec: spec.role.companion)


def _served(servers: Iterable[Spec]) -> set[str]:
    return {language for spec in servers if _is_main(spec) for language in spec.languages}


def _is_main(spec: Spec) -> bool:
    return not spec.role.companion and not spec.role.on_demand


def _without(spec: Spec, languages: set[str]) -> Spec:
    if not _is_main(spec):
        return spec
    return replace(spec, languages=tuple(name for name in spec.languages if name not in languages))


def _from_entries(entries: Mapping[str, LanguageServerSettings], prefix: str, ours: list[Spec]) -> list[Spec]:
    found = (_from_entry(f"{prefix}.{name}", _base(name, entry, ours), entry) for name, entry in entries.items())
    return [spec for spec, entry in zip(found, entries.values(), strict=True) if entry.enable and spec.command]


def _base(name: str, entry: LanguageServerSettings, ours: list[Spec]) -> Spec:
    """A server that we know keeps its guards, under whatever name it is configured."""
    program = _program(entry.command)
    by_command = (spec for spec in ours if _program(spec.command) == program)
    by_name = (spec for spec in ours if spec.id == name)
    return next(by_command, None) or next(by_name, None) or Spec(name, "", (), ())


def _program(command: str) -> str:
    return re.sub(r"(?:-\d+)?(?i:\.exe|\.cmd)?\Z", "", os.path.basename(command))


def _from_entry(ident: str, base: Spec, entry: LanguageServerSettings) -> Spec:
    languages = [language_named(filetype) for filetype in entry.filetypes]
    return replace(
        base,
        id=ident,
        command=entry.command or base.command,
        args=base.args if entry.args is None else entry.args,
        languages=tuple(dict.fromkeys(languages)) or base.languages,
        root_patterns=entry.root_patterns or base.root_patterns,
        initialization_options=merged(base.initialization_options, entry.initialization_options),
        settings=merged(base.settings, entry.settings),
        env={**base.env, **entry.env},
        role=replace(
            base.role,
            standby=False,
            on_demand=False,
            always=True,
            companion=bool(_COMPANIONS.search(f"{ident} {_program(entry.command)}")),
        ),
    )
