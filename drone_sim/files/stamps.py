"""Telling whether a file has changed, for what keeps something that was read from it."""

from pathlib import Path


def file_stamp(path: Path) -> tuple[int, ...]:
    """It differs after any write, even by a copy that keeps the date. Empty if it is missing."""
    try:
        status = path.stat()
    except (OSError, ValueError):
        return ()
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
