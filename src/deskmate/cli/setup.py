"""`deskmate setup`."""

import sys
from typing import Annotated

import typer

from deskmate.base.errors import BadInput, Refused
from deskmate.cli import completion, terminal
from deskmate.cli.options import Allow
from deskmate.cli.progress import Progress
from deskmate.wire.groups import parse_groups


def command(
    name: Annotated[
        str,
        typer.Argument(
            metavar="NAME",
            help="codex, claude, gemini, opencode, cursor, vscode, nvim, vim, helix or emacs.",
            autocompletion=completion.setups,
        ),
    ],
    allow: Allow = None,
    remove: Annotated[bool, typer.Option("--remove", help="Undo the set-up.")] = False,
    no_hooks: Annotated[bool, typer.Option("--no-hooks", help="Leave the agent's hooks out.")] = False,
    only_print: Annotated[bool, typer.Option("--print", help="Print what to add by hand, and change nothing.")] = False,
) -> None:
    """Connect an agent or an editor to deskmate.

    It shows what it changes, and leaves the rest of each file as it is. Run it again to change --allow.
    """
    from deskmate.setup.integrations import integrations
    from deskmate.setup.lines import ManualSetup
    from deskmate.setup.plan import SetupPlan

    known, name = integrations(), name.lower()
    if name not in known:
        raise BadInput(f"there is no set-up for {name!r}; the names are {', '.join(known)}")
    integration = known[name]
    groups = [group for group in parse_groups(",".join(allow or []).lower()) if group != "read"]
    if groups and not integration.is_agent:
        print(f"--allow is for agents, and has no effect on {integration.title}.", file=sys.stderr)
    if not remove and (only_print or isinstance(integration, ManualSetup)):
        where, lines = integration.by_hand(groups)
        print(f"Put this in {where}:\n", file=sys.stderr)
        print(lines, end="")
        return

    with SetupPlan(name, with_hooks=not no_hooks) as plan:
        try:
            with Progress(f"setting up {integration.title}"):
                integration.remove(plan) if remove else integration.install(plan, groups)
                if not only_print:
                    plan.apply()
        except Refused as error:
            way_out = "" if remove else f"\n`deskmate setup {name} --print` gives the lines to add by hand."
            raise Refused(f"{error}{way_out}") from None
    would_be = "would be " if only_print else ""
    for file in plan.changed:
        verb = "created" if file.old is None else "deleted" if file.new is None else "changed"
        print(terminal.styled(f"{would_be}{verb}: {file.name}", bold=True))
        for line in file.difference():
            print("  " + terminal.styled(line, fg="green" if line[0] == "+" else "red"))
    for done in plan.commands:
        print(terminal.styled(f"would have {done}" if only_print else done, bold=True))
    if not plan.changed and not plan.commands:
        print("nothing to remove" if remove else f"{integration.title} is already set up")
    for note in plan.notes:
        print(terminal.wrapped(note, 0))
