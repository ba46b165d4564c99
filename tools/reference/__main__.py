"""Write the pages into docs/reference, or into the folder that is named."""

import sys
from pathlib import Path

from tools.reference import PAGES, ROOT, generate

folder = Path(sys.argv[1]) if sys.argv[1:] else ROOT / 'docs' / 'reference'
for page in PAGES:
    (folder / f'{page}.md').write_text(generate(page), 'utf-8')
