"""MkDocs hooks: the README becomes the home page, and each linked source file gets a page.

So links are written once, as a git host needs them. One to a file that doesn't exist is left
without its page, and MkDocs reports it.
"""

import posixpath
import re
from pathlib import Path

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files, InclusionLevel
from mkdocs.structure.pages import Page

_HOME = 'index.md'
# Code is matched only to be passed over.
_LINK = re.compile(r'```.*?```|`[^`\n]*`|(?<=\]\()(?P<target>[^)#:\s]+)(?=[)#])', re.S)


def on_files(files: Files, config: MkDocsConfig) -> None:
    root = Path(config.docs_dir).parent
    files.append(File.generated(config, _HOME, content=(root / 'README.md').read_text('utf-8')))
    linked = {_from_root(page.src_uri, found['target']) for page in files.documentation_pages()
              for found in _LINK.finditer(page.content_string) if found['target']}
    for name in sorted(linked):
        if _in_site(name).startswith('source/') and (root / name).exists():
            files.append(File.generated(config, _in_site(name), content=_listing(root, name),
                                        inclusion=InclusionLevel.NOT_IN_NAV))


def on_page_markdown(markdown: str, page: Page, **_: object) -> str:
    source = page.file.src_uri

    def mended(found: re.Match[str]) -> str:
        if not found['target']:
            return found[0]
        target = _in_site(_from_root(source, found['target']))
        return posixpath.relpath(target, posixpath.dirname(source) or '.')

    # MkDocs doesn't look into HTML, which the README needs to place its picture.
    return _LINK.sub(mended, markdown).replace('<img src="docs/', '<img src="')


def _from_root(page: str, target: str) -> str:
    is_at_root = page in (_HOME, _in_site('CHANGELOG.md'))
    folder = '' if is_at_root else posixpath.dirname(f'docs/{page}')
    return posixpath.normpath(posixpath.join(folder, target))


def _in_site(name: str) -> str:
    if name == 'README.md':
        return _HOME
    return name.removeprefix('docs/') if name.startswith('docs/') else f'source/{name}.md'


def _listing(root: Path, name: str) -> str:
    path = root / name
    if path.suffix == '.md':
        return path.read_text('utf-8')
    text = ('\n'.join(sorted(child.name for child in path.iterdir())) if path.is_dir()
            else path.read_text('utf-8'))
    return f'# {name}\n\n```{path.suffix[1:].replace("xacro", "xml")}\n{text.rstrip()}\n```\n'
