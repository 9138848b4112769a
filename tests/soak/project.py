"""The repository of a soak, and the cells that it is made of."""

from tests.soak.model import Cell, NameCell, TypedCell

HEAD = "from beacons import beacon\n"
BEACON = "beacon = len('light')\nlamp = 0\n"
DRAFT, SHARED = "draft.py", "shared.py"
BRANCHES = {"left": ("1", "2", None), "right": ("3", "4", "5")}
NAME_FILES = ("named.py", "caller_a.py", "caller_b.py")
RACED = [f"race/file{n:02}.txt" for n in range(20)]
_BULK = 110  # enough files for a switch to take the path for large changes


class Project:
    def __init__(self, desk, clients):
        self.desk = desk
        self.own = [Cell(f"own{n}", f"own{n}.py") for n in range(clients)]
        self.shared = [Cell(f"shared{n}", SHARED) for n in range(clients)]  # open in the editor, and clean
        self.drafted = [Cell(f"draft{n}", DRAFT) for n in range(3)]  # agents' lines in the user's unsaved buffer
        self.typed = TypedCell("typed", DRAFT)
        self.outside = [Cell(f"outside{n}", f"outside/file{n}.py") for n in range(3)]
        self.untracked = Cell("loose", "outside/loose.py", None)
        self.switched = [Cell(f"switched{n}", f"branch/file{n}.py", value) for n, value in enumerate(BRANCHES["left"])]
        self.name = NameCell("name", NAME_FILES[0])
        self.branch = Cell("branch", value="left")
        self.beacon = Cell("beacon", "beacons.py")  # how far down its file the declaration is
        self.unsaved = Cell("unsaved", value=False)
        self.in_draft = [self.typed, *self.drafted]
        self.saved = {cell: cell.value for cell in self.in_draft}  # as the user last saved them
        self.lines = [*self.own, *self.shared, *self.in_draft, *self.outside, self.untracked, *self.switched]
        self.users_own = [*self.outside, self.untracked, self.beacon, self.branch, self.typed]
        self._create()

    def cells_in(self, file):
        return [cell for cell in self.lines if cell.file == file]

    def text_of(self, file):
        """What a file should hold now, or None if it should not be there."""
        cells = self.cells_in(file)
        return None if cells[0].value is None else HEAD + "".join(cell.text(cell.value) for cell in cells)

    def texts(self):
        """The same, for every file that has a cell."""
        name = f"mark_name_{self.name.value}"
        caller = f"from named import {name}\n\n{name}()\n"
        named = dict(zip(NAME_FILES, (f"def {name}():\n    pass\n", caller, caller), strict=True))
        return {cell.file: self.text_of(cell.file) for cell in self.lines} | named

    def _create(self):
        desk = self.desk
        desk.write({"beacons.py": BEACON} | dict.fromkeys(RACED, "start\n"))
        desk.write({file: text for file, text in self.texts().items() if text and not file.startswith("branch/")})
        desk.commit("What both branches have")
        for branch, values in reversed(BRANCHES.items()):
            desk.git("switch", "-qc", branch, "main")
            pairs = zip(self.switched, values, strict=True)
            desk.write({cell.file: HEAD + cell.text(value) for cell, value in pairs if value})
            desk.write({f"branch/{branch}/bulk{n}.py": f"side = {branch!r}\n" for n in range(_BULK)})
            desk.commit(branch)
