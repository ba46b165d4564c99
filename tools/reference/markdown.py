"""The little Markdown that the pages need."""

import re
from collections.abc import Iterable, Sequence


def code(text: object) -> str:
    return f'`{text}`' if text != '' else ''


def prose(text: str) -> str:
    """Keep what Markdown would take for a tag or for emphasis, outside of code."""
    return re.sub(r'`[^`]*`|[<*|]', lambda found: {'<': '&lt;', '*': r'\*', '|': r'\|'}.get(
        found[0], found[0]), text)


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """It is empty without rows."""
    body = [[prose(' '.join(cell.split())) for cell in row] for row in rows]
    lines = [header, ['---'] * len(header), *body] if body else []
    return '\n'.join(f'| {" | ".join(line)} |' for line in lines)
