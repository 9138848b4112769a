"""Warm `usages` in each language, beside the bare server's references and one `rg -w`.

Each project is that of tests/lsp with 300 more files, of which every tenth calls the function.
"""

import json
import subprocess
from dataclasses import replace

from benchmarks.bare_lsp import BareServer
from benchmarks.measuring import at_most, changer, medians
from deskmate.lsp.registry import known
from tests.lsp.projects import PROJECTS, desk_for, running, tally
from tests.support.desk import eventually

FILES, EVERY, FUNCTIONS = 300, 10, 20
NO_BASELINE = ("jdtls", "lua", "intelephense")  # a bare client would have to repeat their set-up
OPTIONS = {
    "typescript-language-server": {"disableAutomaticTypingAcquisition": True, "tsserver": {"useSyntaxServer": "never"}},
    "rust-analyzer": {"checkOnSave": False, "cachePriming": {"enable": False}},
}


def enlarged(project):
    name, head = project.new_file
    files = dict(project.files)
    for number in range(FILES):
        calls = [project.call.format(n=number * FUNCTIONS + n) for n in range(FUNCTIONS)]
        plain = [_without_call(call) for call in calls]
        files[name.replace("late", f"late{number}")] = head + "".join(
            calls[:1] + plain[1:] if number % EVERY == 0 else plain
        )
        if project.new_file_hook:
            files[project.new_file_hook[0]] += project.new_file_hook[1].replace("late", f"late{number}")
    return replace(project, files=files, places=project.places + FILES // EVERY)


def _without_call(line):
    for qualified in ("crate::limits::quota", "limits.quota", "quota"):
        line = line.replace(qualified, "")
    return line


def measure():
    for project in (enlarged(project) for project in PROJECTS if project.name not in NO_BASELINE):
        with desk_for(project) as desk:
            yield _warm(project, desk)


def _warm(project, desk):
    agent = desk.agent()
    unrelated = desk.root / project.new_file[0].replace("late", "late1")

    def ours():
        assert tally(agent.call("usages", target="quota")) == (project.places, 0)

    ours()
    with BareServer(desk, _bare_spec(project, desk)) as bare:
        position = bare.position(project.home, "quota", "quota")
        language = "c" if project.name == "clangd" else bare.spec.languages[0]
        opened = {"languageId": language, "version": 1, "text": project.files[project.home]}
        bare.notify("textDocument/didOpen", {"textDocument": position["textDocument"] | opened})
        eventually(lambda: _complete(bare, position, project), 120)

        def baseline():
            bare.changed(unrelated)
            while not _complete(bare, position, project):
                pass
            subprocess.run(["rg", "-w", "quota", "."], cwd=desk.root, env=desk.env, capture_output=True, check=True)

        times = medians(ours, baseline, before=changer(unrelated))
    return at_most(f"Warm `usages` / {project.name}'s references + `rg -w`", *times, 2)


def _complete(bare, position, project):
    try:
        return len(bare.references(position) or ()) == project.places
    except KeyError:  # an error, such as "content modified"
        return False


def _bare_spec(project, desk):
    """The same program, as an editor would start it: clangd with its background index."""
    spec = next(spec for spec in known() if spec.id == project.name)
    (server,) = running(desk).values()
    options = OPTIONS.get(project.name, spec.initialization_options)
    spec = replace(spec, command=server["command"], initialization_options=options)
    desk.env |= spec.env | {"CARGO_TARGET_DIR": str(desk.base / "target")}
    if project.name == "rust-analyzer":  # so that it has rustup download nothing
        options["cargo"] = {"sysrootSrc": str(next(desk.state.glob("roots/*/servers/rust-analyzer/library")))}
    if project.name == "clangd":
        sources = [name for name in project.files if name.endswith(".c")]
        entries = [{"directory": str(desk.root), "file": f, "arguments": ["cc", "-Iinclude", "-c", f]} for f in sources]
        (desk.base / "compile_commands.json").write_text(json.dumps(entries))
        spec = replace(spec, args=("--background-index", f"--compile-commands-dir={desk.base}"))
    return spec
