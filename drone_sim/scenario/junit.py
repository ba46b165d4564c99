"""JUnit XML, for CI servers."""

import re
from collections.abc import Sequence
from pathlib import Path
from xml.etree import ElementTree

_NOT_IN_XML = re.compile('[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]')


def write_junit(path: Path, suite_name: str, cases: Sequence[tuple[str, str]], error: str) -> None:
    """Each case is a name, and why it failed or else nothing. Reaching the end is a case too."""
    def add(parent: ElementTree.Element, tag: str, **attributes: object) -> ElementTree.Element:
        return ElementTree.SubElement(parent, tag, {name: _NOT_IN_XML.sub('?', str(value))
                                                    for name, value in attributes.items()})

    root = ElementTree.Element('testsuites')
    suite = add(root, 'testsuite', name=suite_name, tests=len(cases) + 1, errors=int(bool(error)),
                failures=sum(bool(why) for _, why in cases))
    for tag, name, why in (('error', 'runs to its end', error),
                           *(('failure', *case) for case in cases)):
        case = add(suite, 'testcase', classname=suite_name, name=name)
        if why:
            add(case, tag, message=why)
    ElementTree.indent(root)
    ElementTree.ElementTree(root).write(path, 'utf-8', xml_declaration=True)
