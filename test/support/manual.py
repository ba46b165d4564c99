"""Which names of test/data/interface.txt the user's manual shows."""

import re

from support import ROOT

FOR_DEVELOPERS = ('architecture.md', 'benchmarks.md', 'development.md')
# The tests' own sensors have these names, and the manual writes NAME.
EXAMPLES = 'front|top|ring|tail'


def words_in_code(page):
    # The reference lists whatever is pinned, so a member counts there only with a meaning.
    text = re.sub(r'(?m)^\| `[^|]*\|[^|]*\|  \|$', '', page.read_text('utf-8'))
    code = ' '.join(re.findall(r'(?ms)```.*?```|`[^`]*`|^(?: {4}|#+ drone-sim )[^\n]*', text))
    return {*re.findall(r'\w+', code), *re.findall(r'[\w-]+', code)}


PAGES = [words_in_code(page) for page in (ROOT / 'README.md', *(ROOT / 'docs').rglob('*.md'))
         if page.name not in FOR_DEVELOPERS]


def words_to_look_for(line):
    kind, *words = re.split(r'\(|=| \[', line)[0].split()
    name = words[2] if kind in ('ros', 'topic') else words[-1]
    if kind in ('python', 'policy', 'attribute', 'fixture'):
        return {name.rpartition('.')[2]}
    if kind == 'operator':  # It has no name, so its class stands for it.
        return {name.partition('.')[0]}
    if kind == 'frame':
        return {re.sub(EXAMPLES, 'NAME', name).replace('base_link', 'LINK').replace('imu', 'KIND')}
    if kind == 'macro':
        solid, _, ending = name.rpartition('_')
        if ending in ('inertial', 'link') and solid != 'principal':
            return {solid, f'SOLID_{ending}'}
    if kind == 'choice':  # A flag's help lists its choices.
        name = ' '.join(words[:-1])
    if kind in ('command', 'element', 'firmware'):
        name = ' '.join(words)
    name = name.partition('/_action')[0]  # ROS makes an action of several topics and services.
    return {word for word in re.findall(r'[\w-]+', name)
            if not re.fullmatch(rf'\d+|{EXAMPLES}', word)}


def is_documented(line):
    """One page has to show all the words of the name, as code."""
    words = words_to_look_for(line)
    return any(words <= page for page in PAGES)
