"""Runs the suites named on the command line, or all. A suite is a module in `suites/` with `measure()`."""

import argparse
import importlib
import pkgutil
import signal
import sys
import time
import traceback

from benchmarks import other_commit, page, suites

PATIENCE_SECONDS = 900


def run(name, write):
    """Print a suite's table as it grows. Returns whether every target was met."""
    suite, figures = importlib.import_module(f"benchmarks.suites.{name}"), []
    print(page.HEAD, flush=True)
    for figure in suite.measure():
        figures.append(figure)
        print(figure.row(), flush=True)
    if write:
        page.write(name, figures, getattr(suite, "CHART", None))
    return all(figure.met for figure in figures)


def give_up(*_):
    raise TimeoutError(f"the suite did not end within {PATIENCE_SECONDS} s")


def main():
    known = [module.name for module in pkgutil.iter_modules(suites.__path__)]
    parser = argparse.ArgumentParser(prog="scripts/benchmark", epilog="Exits with 1 if a suite could not finish.")
    parser.add_argument("names", nargs="*", metavar="SUITE", help=f"{', '.join(known)}; default: all")
    parser.add_argument("--write", action="store_true", help="put each finished suite's table in docs/performance.md")
    parser.add_argument("--against", metavar="REV", help="the commit that `regressions` compares with; default: 0.1.0")
    options = parser.parse_args()
    if options.against:
        other_commit.REVISION = options.against
        options.names = options.names or ["regressions"]
    if unknown := set(options.names) - set(known):
        parser.error(f"no suite {', '.join(unknown)}; there are: {', '.join(known)}")

    print(page.hardware())
    signal.signal(signal.SIGALRM, give_up)
    missed, failed = [], []
    for name in options.names or known:
        print(f"\n### {name}\n")
        started = time.monotonic()
        signal.alarm(PATIENCE_SECONDS)
        try:
            missed += [] if run(name, options.write) else [name]
        except KeyboardInterrupt:
            raise
        except BaseException:  # pytest's skip for a missing program is no `Exception`
            traceback.print_exc()
            failed.append(name)
        print(f"\n{name} took {time.monotonic() - started:.0f} s")
    print(f"\nMissed a target: {', '.join(missed) or 'none'}. Did not finish: {', '.join(failed) or 'none'}.")
    sys.exit(bool(failed))


main()
