"""The ledger of a name: each of its occurrences in the project, with one verdict. `ledgers.py` is the way in."""
