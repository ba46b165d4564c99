"""Sharing work among threads."""

import itertools
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor


def in_threads(
    here: Callable[[int, int], None], apart: Callable[[int, int], None], count: int, shares: int,
) -> None:
    """Divide a range. This thread takes the first share, and each of the others gets its own."""
    first, *others = itertools.pairwise(count * share // shares for share in range(shares + 1))
    with ThreadPoolExecutor(shares) as pool:
        futures = [pool.submit(apart, *share) for share in others]
        here(*first)
    for future in futures:
        future.result()  # It raises what its thread raised.
