"""Parsing XML as people write it, and the limits that keep a small file from taking long."""

import re
from xml.dom import minidom
from xml.parsers import expat

from drone_sim.errors import DescriptionError

MAX_FILE_BYTES = 20_000_000
MAX_XML_DEPTH = 100
# For a description with all that it includes and expands to.
LIMITS = {'elements and attributes': 150_000, 'includes': 1000, 'macro calls': 2000,
          'expressions': 15_000, 'characters': 2 * MAX_FILE_BYTES, 'copied elements': 50_000}
_NODES = 'elements and attributes'
_LONGEST_DEFAULT = 1000

_BYTE_ORDER_MARK = re.compile('\xef\xbb\xbf|\ufeff|')
_SPACE_OR_COMMENT = re.compile(r'\s+|<!--.*?-->', re.DOTALL)
_SHORT_NUMBER = re.compile(r'[-+.0-9eE]{1,12}')
_DECLARATION = re.compile(r'<\?xml\s[^>]*>')
_COMMENT = re.compile(r'<!\[CDATA\[.*?(?:\]\]>|\Z)|<!--(.*?)(-->|\Z)', re.DOTALL)


class Budget:
    """What is left of the limits, and whether the description is trusted to run code."""

    def __init__(self, may_run_xacro: bool = True) -> None:
        self._left, self.may_run_xacro = dict(LIMITS), may_run_xacro

    def spend(self, amount: int, of: str = _NODES) -> None:
        self._left[of] -= amount
        if self._left[of] < 0:
            raise DescriptionError(f'it grows past the limit of {LIMITS[of]} {of}; check for a '
                                   'macro or a file that calls itself, or merge parts.')


def parse_document(content: bytes | str, source: str, budget: Budget) -> minidom.Document:
    if len(content) > MAX_FILE_BYTES:
        raise DescriptionError(f'{source}: the file is past the limit of '
                               f'{MAX_FILE_BYTES // 10**6} MB; is it really a description?')
    try:
        budget.spend(len(content), 'characters')
        # Latin-1 keeps every byte, so that the parser still settles the encoding.
        text = content if isinstance(content, str) else content.decode('latin-1')
        # Far too many are refused before any parser has held them, or expanded the entities.
        if (marks := sum(map(text.count, ('<', '=', '--', '&')))) > 4 * LIMITS[_NODES]:
            budget.spend(marks)
        content = _mended(text) if isinstance(content, str) else _mended(text).encode('latin-1')
        _check_limits(content, budget)
        return minidom.parseString(content)
    except DescriptionError as error:
        raise DescriptionError(f'{source}: {error}') from None
    except (expat.ExpatError, ValueError, LookupError) as error:
        remedy = 'Mend the XML there, and save it as UTF-8.'
        if 'unbound prefix' in str(error):
            remedy = ('Declare the prefix; for xacro, add '
                      'xmlns:xacro="http://www.ros.org/wiki/xacro" to <robot>.')
        elif 'invalid token' in str(error):
            remedy += ' In a value, write < as &lt; and & as &amp;.'
        elif 'declaration not at start' in str(error):
            remedy = 'Remove everything before "<?xml".'
        raise DescriptionError(f'{source}: this is not valid XML: {error}. {remedy}') from None


def _declaration_first(text: str) -> str:
    """Move it ahead of the blank lines and comments that editors and builds put before it."""
    start = end = len(_BYTE_ORDER_MARK.findall(text[:3])[0])
    while before := _SPACE_OR_COMMENT.match(text, end):
        end = before.end()
    if declaration := _DECLARATION.match(text, end):
        return text[:start] + declaration[0] + text[start:end] + text[declaration.end():]
    return text


def _mended(text: str) -> str:
    """The parser of ROS and Gazebo allows these, and XML doesn't. Every line keeps its number."""
    def without_double_dashes(match: re.Match[str]) -> str:
        inner = match[1]
        return f'<!--{re.sub("-(?=-|$)", "- ", inner)}{match[2]}' if inner and (
            '--' in inner or inner.endswith('-')) else match[0]

    text = _COMMENT.sub(without_double_dashes, _declaration_first(text))
    if not re.search(r'<sdf\s', text):
        return text
    # Prefixes such as gz: need not be declared, and may end in two colons.
    text = re.sub(r'(</?\w{1,40})::(?=\w)', r'\1:', text)
    names = re.compile(r'[<\s]([A-Za-z]\w{0,40}):(\w{1,80})[\s=>/]', re.ASCII)
    used, declared = set(), {'xmlns', 'xml', 'xacro'}
    for match, _ in zip(names.finditer(text), range(LIMITS[_NODES]), strict=False):
        used.add(match[1])
        declared.add(match[2] if match[1] == 'xmlns' else 'xml')
    return re.sub(r'<sdf(?=\s)', '<sdf' + ''.join(
        f' xmlns:{name}="urn:{name}"' for name in sorted(used - declared)), text, count=1)


def _check_limits(content: bytes | str, budget: Budget) -> None:
    depth = 0

    def enter(_: str, attributes: list[str]) -> None:
        nonlocal depth
        depth += 1
        budget.spend(1 + len(attributes) // 2)
        if depth > MAX_XML_DEPTH:
            raise DescriptionError(f'line {parser.CurrentLineNumber}: elements nest past the '
                                   f'limit of {MAX_XML_DEPTH}; check the closing tags.')

    def leave(_: str) -> None:
        nonlocal depth
        depth -= 1

    def count(*_: object) -> None:
        budget.spend(1)

    def check_entity(name: str, _is_parameter: bool, value: str | None, *_: object) -> None:
        """JSBSim's systems name a few numbers so. Any other could grow, or bring in a file."""
        budget.spend(1)
        if not _SHORT_NUMBER.fullmatch(value or ''):
            raise DescriptionError(f'the XML entity "{name}" is not supported; use a xacro '
                                   'property in its place.')

    def check_default(_element: str, name: str, _kind: str, value: str | None, *_: object) -> None:
        """The parser would copy it for each element."""
        budget.spend(1)
        if len(value or '') > _LONGEST_DEFAULT:
            raise DescriptionError(f'the default of the attribute "{name[:80]}" is past the limit '
                                   f'of {_LONGEST_DEFAULT} characters; remove the <!ATTLIST>.')

    parser = expat.ParserCreate()
    parser.ordered_attributes = True
    parser.StartElementHandler, parser.EndElementHandler = enter, leave
    parser.CommentHandler = parser.ProcessingInstructionHandler = count
    parser.StartCdataSectionHandler = count
    parser.EntityDeclHandler, parser.AttlistDeclHandler = check_entity, check_default
    parser.Parse(content, True)
