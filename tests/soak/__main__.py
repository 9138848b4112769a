"""Clients, a typing Neovim, racing writes, cancellations, branch switches and kills, checked against a model."""

import argparse
import random
import shutil
import sys

from tests.soak.run import CLIENTS, soak

parser = argparse.ArgumentParser(prog="scripts/soak", description=__doc__)
parser.add_argument("--seed", type=int, default=random.randrange(10**6), help="fixes the choices, but not the timing")
parser.add_argument("--duration", type=float, default=600, metavar="SECONDS", help="600 by default")
options = parser.parse_args()
if options.duration <= 0:
    parser.error("--duration must be more than 0")
if missing := [program for program in ("nvim", "tmux") if not shutil.which(program)]:
    parser.error(f"install {' and '.join(missing)} first")

print(f"seed {options.seed}, {CLIENTS} clients, {options.duration:g} s", flush=True)
findings, vitals = soak(options.seed, options.duration)
print(vitals, findings.report(), sep="\n\n")
sys.exit(bool(findings.faults))
