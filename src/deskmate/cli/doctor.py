"""`deskmate doctor`."""

import json
from collections import Counter
from typing import Annotated

import typer

from deskmate.cli import terminal
from deskmate.cli.options import Root
from deskmate.cli.progress import Progress
from deskmate.text.wording import count

_COLOURS = {"ok": "green", "note": "blue", "warn": "yellow", "fail": "red"}
_MARGIN = 16


def command(root: Root = None, as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False) -> None:
    """Check what works here, and say how to mend the rest.

    Exit 1 if something is broken. A warning alone gives 0.
    """
    from deskmate.doctor.examination import examine

    report = []
    for section, check in examine(root):
        with Progress(f"checking {section}"):
            findings = list(check)
        report += [{"section": section, **finding._asdict()} for finding in findings]
        for index, (level, text, fix) in enumerate([] if as_json else findings):
            label = terminal.styled(f"{'' if index else section:<10}", bold=True)
            mark = terminal.styled(f"{level:<4}", fg=_COLOURS[level])
            print(label, mark, terminal.styled(terminal.wrapped(text, _MARGIN)), flush=True)
            if fix:
                print(f"{'':<{_MARGIN}}fix: {terminal.styled(fix, bold=True)}", flush=True)
    levels = Counter(finding["level"] for finding in report)
    if as_json:
        print(json.dumps(report, indent=2))
    else:
        print(f"\n{count(levels['fail'], 'fault')}, {count(levels['warn'], 'warning')}")
    raise typer.Exit(1 if levels["fail"] else 0)
