"""The one rule for how much fits in an answer. Worker processes apply it as they read, and so stop early."""


class Budget:
    """Room for a run of items. The first always fits, so that paging moves on, and none does after one that did not."""

    def __init__(self, characters: int) -> None:
        self._characters = characters
        self._is_empty = True
        self.used = 0
        self.is_full = False

    def admits(self, length: int) -> bool:
        """Whether the next item fits. If it does, it takes up its room."""
        if self.used + length > self._characters and not self._is_empty:
            self.is_full = True
        if self.is_full:
            return False
        self.used += length
        self._is_empty = False
        return True
