"""Writing a suite's table into docs/performance.md."""

import os
import platform
import re
import subprocess
from pathlib import Path

import psutil

from benchmarks import chart

PAGE = Path(__file__).parents[1] / "docs/performance.md"
HEAD = "| Measure | deskmate | Baseline | Result | Target | Met |\n|---|---|---|---|---|---|"


def hardware():
    memory = f"{psutil.virtual_memory().total / 2**30:.0f} GiB"
    system = f"{platform.system()} {platform.machine()}"
    return f"{os.cpu_count()} cores of {_processor()}, {memory}, {system}, Python {platform.python_version()}"


def _processor():
    if psutil.MACOS:
        return subprocess.check_output(["sysctl", "-n", "machdep.cpu.brand_string"], text=True).strip()
    names = (line for line in Path("/proc/cpuinfo").read_text().split("\n") if line.startswith("model name"))
    return next(names, ": an unnamed processor").partition(":")[2].strip()


def write(name, figures, chart_name):
    """Put a suite's figures between its marks, or else their summary into its row of the last table."""
    text = re.sub(r"(?m)^- The machine .*", f"- The machine has {hardware()}.", PAGE.read_text())
    begin, end = f"<!-- begin {name} -->\n", f"<!-- end {name} -->\n"
    if begin in text:
        parts = ["\n".join([HEAD, *(figure.row() for figure in figures)])]
        if chart_name:
            PAGE.with_name(chart_name).write_text(chart.draw([figure for figure in figures if figure.bars]))
            parts.insert(0, f"![The table below, as pairs of bars]({chart_name})")
        before, after = text[: text.index(begin)], text[text.index(end) :]
        text = before + begin + "\n" + "".join(f"{part}\n\n" for part in parts) + after
    else:
        row = re.search(rf"(?m)^(\| `{name}` \| [^|]* \|).*", text)
        assert row, f"{PAGE.name} has neither marks nor a row for {name}"
        text = f"{text[: row.end(1)]} {summary(figures)} |{text[row.end() :]}"
    PAGE.write_text(text)


def summary(figures):
    """How many targets were met, and each one that was not."""
    judged = [figure for figure in figures if figure.target]
    if not judged:
        return f"All {len(figures)} ran"
    missed = [f"{f.name}: {f.ours}, {f.result} ({f.target})" for f in judged if not f.met]
    return f"{len(judged) - len(missed)} of {len(judged)}" + (f". **Missed:** {'; '.join(missed)}" if missed else "")
