"""Sharing work among threads."""

import itertools
import threading
from collections.abc import Callable


def in_threads(
    here: Callable[[int, int], None], apart: Callable[[int, int], None], count: int, shares: int,
) -> None:
    """Divide a range. This thread takes the first share, and each of the others gets its own."""
    first, *others = itertools.pairwise(count * share // shares for share in range(shares + 1))
    helpers = [threading.Thread(target=apart, args=share) for share in others]
    for helper in helpers:
        helper.start()
    try:
        here(*first)
    finally:
        for helper in helpers:
            helper.join()
