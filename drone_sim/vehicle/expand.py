"""From a user's file or text to plain XML, running xacro where it is needed."""

import contextlib
import os
import re
import threading
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any
from xml.dom import minidom
from xml.etree import ElementTree
from xml.parsers import expat

import xacro
from xacro import substitution_args

from drone_sim.errors import DescriptionError, read_limited, suggest
from drone_sim.vehicle.packages import find_package, resolve_uri

MAX_FILE_BYTES = 20_000_000
MAX_XML_DEPTH = 100
MAX_INCLUDE_DEPTH = 30
MAX_INCLUDES = 1000

# xacro keeps its state in module globals.
_xacro_lock = threading.Lock()


def read_file(path: Path) -> bytes:
    """Read bytes, not text, so that the XML parser settles encoding and byte-order mark."""
    return read_limited(path, MAX_FILE_BYTES, 'is it really a description?', DescriptionError)


def expand(content: bytes | str, source: str, mappings: Mapping[str, object]) -> str:
    """Return the XML that `content` stands for. Includes are relative to `source`."""
    document = _parse(content, source)
    arguments = _Arguments({name: _as_xacro_text(value) for name, value in mappings.items()})
    root = document.documentElement
    assert root is not None
    if root.hasAttribute('xmlns:xacro') or source.lower().endswith('.xacro'):
        _run_xacro(document, source, arguments)
    for name in mappings:
        if name not in arguments.asked_for:
            raise DescriptionError(f'{source}: the file has no xacro argument "{name}". '
                                   + suggest(name, sorted(arguments.asked_for)))
    return root.toxml()


def parse_tree(text: str) -> ElementTree.Element:
    """Parse expanded XML, ignoring a default namespace."""
    root = ElementTree.fromstring(text)
    namespace = root.tag[:root.tag.find('}') + 1]
    for element in root.iter():
        element.tag = element.tag.removeprefix(namespace)
    return root


def _as_xacro_text(value: object) -> str:
    text = str(value)
    return text.lower() if text in ('True', 'False') else text


class _Arguments(dict[str, str]):
    """xacro's table of arguments, which notes the names that the file asks for."""

    def __init__(self, given: dict[str, str]) -> None:
        super().__init__(given)
        self.asked_for: set[str] = set()

    def __getitem__(self, name: str) -> str:
        self.asked_for.add(name)
        return super().__getitem__(name)

    def __contains__(self, name: object) -> bool:
        self.asked_for.add(str(name))
        return super().__contains__(name)


def _parse(content: bytes | str, source: str) -> minidom.Document:
    if len(content) > MAX_FILE_BYTES:
        raise DescriptionError(f'{source}: the file is past the limit of '
                               f'{MAX_FILE_BYTES // 10**6} MB; is it really a description?')
    try:
        _check_limits(content, source)
        content = _with_sdf_prefixes(content)
        document = minidom.parseString(content)
    except DescriptionError:
        raise
    except (expat.ExpatError, ValueError, LookupError) as error:
        remedy = 'Mend the XML there, and save it as UTF-8.'
        if 'unbound prefix' in str(error):
            remedy = ('Declare the prefix; for xacro, add '
                      'xmlns:xacro="http://www.ros.org/wiki/xacro" to <robot>.')
        elif 'declaration not at start' in str(error):
            remedy = 'Remove everything before "<?xml".'
        raise DescriptionError(f'{source}: this is not valid XML: {error}. {remedy}') from None
    # xacro would refuse these without naming them. This way, one that has no value is named.
    for argument in document.getElementsByTagName('xacro:arg'):
        if not argument.hasAttribute('default') and argument.parentNode:
            argument.parentNode.removeChild(argument)
    return document


def _with_sdf_prefixes(content: bytes | str) -> bytes | str:
    """Gazebo lets a file use prefixes, such as gz:, without declaring them."""
    if isinstance(content, str) or not re.search(rb'<sdf\s', content):
        return content
    used = set(re.findall(rb'[<\s](\w+):\w+[\s=>/]', content)) - {b'xmlns', b'xml', b'xacro'}
    return re.sub(rb'<sdf(?=\s)', b'<sdf' + b''.join(
        b' xmlns:%s="urn:%s"' % (name, name) for name in sorted(used)
        if name[:1].isalpha() and b'xmlns:%s' % name not in content), content, count=1)


def _check_limits(content: bytes | str, source: str) -> None:
    depth = 0

    def enter(*_: object) -> None:
        nonlocal depth
        depth += 1
        if depth > MAX_XML_DEPTH:
            raise DescriptionError(f'{source}: line {parser.CurrentLineNumber}: elements nest '
                                   f'past the limit of {MAX_XML_DEPTH}; check the closing tags.')

    def leave(_: str) -> None:
        nonlocal depth
        depth -= 1

    def refuse_entity(name: str, *_: object) -> None:
        raise DescriptionError(f'{source}: the XML entity "{name}" is not supported; '
                               'use a xacro property in its place.')

    parser = expat.ParserCreate()
    parser.StartElementHandler, parser.EndElementHandler = enter, leave
    parser.EntityDeclHandler = refuse_entity
    parser.Parse(content, True)


def _parse_included(_: None, filename: str) -> minidom.Document:
    if len(xacro.filestack) > MAX_INCLUDE_DEPTH:
        raise DescriptionError(f'includes nest past the limit of {MAX_INCLUDE_DEPTH}, at '
                               f'{os.path.normpath(filename)}; does the file include itself?')
    if len(xacro.all_includes) > MAX_INCLUDES:
        raise DescriptionError(f'there are more includes than the limit of {MAX_INCLUDES}; '
                               'include each file of macros once.')
    try:
        return _parse(read_file(Path(filename)), filename)
    except DescriptionError as error:
        if Path(filename).exists():
            raise
        # This is the form by which xacro knows that an optional include is absent.
        xacro.filestack.pop()
        raise xacro.XacroException(str(error), exc=OSError()) from None


@contextlib.contextmanager
def _replaced(module: Any, name: str, replacement: object) -> Iterator[None]:
    original = getattr(module, name)
    setattr(module, name, replacement)
    try:
        yield
    finally:
        setattr(module, name, original)


def _run_xacro(document: minidom.Document, source: str, arguments: _Arguments) -> None:
    def find(package: str) -> str:
        return str(find_package(package, near=Path(source)))

    def locate(name: str) -> str:
        here = Path(xacro.filestack[-1])
        if name.startswith('package://'):
            find(name.split('/')[2])  # for its error
        return os.path.abspath(resolve_uri(name, here) or name)

    commas = [f'{name}="{value}"' for name, value in (
        *arguments.items(), *(each for element in document.getElementsByTagName('*')
                              for each in element.attributes.items()))
              if re.fullmatch(r'[-+\d\s,]*\d,\d[-+\d\s,eE]*', value)]
    with (_xacro_lock, _replaced(xacro, 'parse', _parse_included),
          _replaced(xacro, 'abs_filename_spec', locate),
          _replaced(substitution_args, '_eval_find', find)):
        xacro.init_stacks(source)
        try:
            xacro.process_doc(document, mappings=arguments)
        except Exception as error:  # A file's expressions can raise anything.
            hint = f' {commas[0]} has a decimal comma; use a decimal point.' if commas else ''
            raise DescriptionError(f'{source}: {_xacro_place()}{_explain(error)}{hint}') from None
        finally:
            xacro.all_includes.clear()


def _xacro_place() -> str:
    place = f'in {os.path.normpath(xacro.filestack[-1])}: ' if len(xacro.filestack) > 1 else ''
    if xacro.macrostack:
        place += f'in macro "{xacro.macrostack[-1].body.getAttribute("name")}": '
    return place


def _explain(error: BaseException) -> str:
    cause = error
    while getattr(cause, 'exc', None):
        cause = cause.exc  # type: ignore[attr-defined]
    if isinstance(cause, DescriptionError):
        return str(cause)
    if isinstance(cause, substitution_args.ArgException):
        return (f'the xacro argument "{cause}" has no value; pass {cause}:=VALUE, '
                f'or add <xacro:arg name="{cause}" default="..."/>.')
    if isinstance(cause, TypeError | ValueError):
        return (f'xacro stopped: {" ".join(str(error).split())}. Give numbers with no unit, and '
                'separate those of a list by spaces.')
    if isinstance(cause, RecursionError):
        return 'macros nest without end; check for a macro that calls itself.'
    return f'xacro stopped: {" ".join(str(error).split())}'
