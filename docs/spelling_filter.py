"""Keeps names out of the spelling check."""
import re

from enchant.tokenize import Filter  # type: ignore[import]


class Names(Filter):  # type: ignore[misc]
    """Skips what has a digit, an underscore or an inner dot: gfx90a, 0xC33A, hsa_init, libaqlprof.so."""

    def _skip(self, word: str) -> bool:
        return re.search(r"[\d_]|\w\.\w", word) is not None
