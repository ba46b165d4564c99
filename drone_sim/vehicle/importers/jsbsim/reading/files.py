"""Finding and reading the files that an aircraft names, where JSBSim looks for them."""

import os
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

from drone_sim.vehicle.importers.jsbsim.reading.part import Part
from drone_sim.vehicle.xml.expand import parse_tree, read_file
from drone_sim.vehicle.xml.remarks import listing
from drone_sim.vehicle.xml.text import Budget, parse_document

# The folders within the aircraft's own, and the one beside `aircraft` in JSBSim's root.
_ENGINES = ('Engines', 'engines', 'Engine', 'engine'), 'engine'
_FOLDERS = {'engine': _ENGINES, 'thruster': _ENGINES, 'propulsion': _ENGINES,
            'system': (('Systems', 'systems'), 'systems')}


class Files:
    def __init__(self, top: Part, budget: Budget) -> None:
        self._folder, self._budget = Path(os.path.abspath(top.place)).parent, budget
        self.documents: list[ElementTree.Element] = [top.xml]

    def document_of(self, part: Part) -> Part:
        """The top element of the file that it names."""
        name = part.text('file')
        if not self._budget.may_run_xacro:
            raise part.error('it names another file, and the description came over the network; '
                             'send what "drone-sim info FILE --urdf" prints, or start the node '
                             'with allow_xacro:=true.')
        self._budget.spend(1, 'includes')
        path = self._find(part, name if name.endswith('.xml') else f'{name}.xml')
        root = parse_document(read_file(path), str(path), self._budget).documentElement
        assert root is not None
        self.documents.append(parse_tree(root.toxml()))
        return Part(self.documents[-1], f'{part.place}: {path}')

    def with_included(self, section: Part) -> Part:
        if not section.attribute('file'):
            return section
        document = self.document_of(section)
        if document.xml.tag != section.xml.tag:
            raise document.error(f'its top element is <{document.xml.tag[:80]}>; name a file that '
                                 f'has <{section.xml.tag}>.')
        return replace(section, included=document)

    def _find(self, part: Part, name: str) -> Path:
        folders, remedy = [self._folder], 'put it there'
        if part.xml.tag in _FOLDERS:
            within, shared = _FOLDERS[part.xml.tag]
            folders += [self._folder / folder for folder in within]
            if part.xml.tag in ('engine', 'thruster'):  # JSBSim prefers these to the top one.
                folders.append(folders.pop(0))
            folders += [self._folder.parent.parent / shared, self._folder.parent / shared]
            remedy += f", or copy the folder {shared}/ of JSBSim's root beside the aircraft's"
        for folder in folders:
            if os.path.isfile(folder / name):
                return folder / name
        existing = [folder for folder in folders if os.path.isdir(folder)] or folders
        raise part.error(f'there is no file "{name[:200]}" in {listing(existing)}; {remedy}.')
