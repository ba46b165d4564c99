"""What the control system's components have in common: inputs, tests, limits and delays."""

from drone_sim.errors import suggest
from drone_sim.quantity import NOT_NEGATIVE
from drone_sim.vehicle.importers.jsbsim.control.signals import Signals
from drone_sim.vehicle.importers.jsbsim.reading.part import Part
from drone_sim.vehicle.importers.jsbsim.reading.units import FRAME_RATE
from drone_sim.vehicle.importers.jsbsim.translating.expressions import constant_of, group, number
from drone_sim.vehicle.importers.jsbsim.translating.functions import NUMBERS_PER_ELEMENT

_SIGNS = {'eq': '==', 'ne': '!=', 'gt': '>', 'ge': '>=', 'lt': '<', 'le': '<='}
_FEWEST_SAMPLES, _MOST_SAMPLES = 8, 32  # that a delay keeps


def path_of(part: Part, name: str = '') -> str:
    """The property that has a component's name."""
    name = name or part.attribute('name', 'unnamed')
    return name if '/' in name else f'fcs/{name.lower().replace(" ", "-")}'


def outputs_of(part: Part) -> list[str]:
    """Where its value goes. The first of them is named after it."""
    if part.xml.tag == 'function':
        paths = [part.attribute('name').replace(' ', '-'), part.attribute('copyto')]
        return [path for path in paths if path]
    if part.xml.tag == 'distributor':
        return []
    paths = [path_of(part), *(output.content for output in part.all('output'))]
    if function := part.one('function'):
        paths.append(function.attribute('copyto'))
    return list(dict.fromkeys(filter(None, paths)))


class Component:
    def __init__(self, part: Part, signals: Signals) -> None:
        self.part, self.signals, self.path = part, signals, path_of(part)
        self.formulas, self.functions = signals.formulas, signals.functions
        self.step, self.remember = signals.step, signals.remember

    def input(self) -> str:
        return group(self.functions.signed(self.part.required('input')))

    def parameter(self, tag: str, default: str | None = None, within: Part | None = None) -> str:
        """A child that holds a number or a property."""
        part = within or self.part
        if default is not None and not part.one(tag):
            return default
        return group(self.functions.parameter(part.required(tag)))

    def constant(self, tag: str, default: float = 0) -> float:
        return self.part.value(tag, default=default)

    def named(self, text: str) -> str:
        return group(self.formulas.value(f'{self.path}-part', text))

    def new_name(self, meaning: str) -> str:
        return self.formulas.new_name(f'{self.path}__{meaning}')  # Files seldom have such names.

    def test(self, test: Part) -> str:
        """The condition of a <test>."""
        lines = test.lines
        self.formulas.spend(NUMBERS_PER_ELEMENT * len(lines))
        conditions = [self._comparison(test, line) for line in lines]
        conditions += [group(self.test(inner)) for inner in test.all('test')]
        if not conditions:
            raise test.error('it is empty; give a comparison, such as "gear/wow == 1".')
        text, logic = conditions[0], test.choice('logic', ('AND', 'OR')).lower()
        for condition in conditions[1:]:
            text = self.formulas.short(f'{self.path}-test', f'{text} {logic} {condition}')
        return text

    def _comparison(self, test: Part, line: str) -> str:
        words = line.split(maxsplit=3)
        if len(words) != 3:
            raise test.error(f'it has "{line[:80]}"; give a property, a comparison and a value on '
                             'each line, with spaces between them.')
        sign = _SIGNS.get(words[1].lower(), words[1])
        if sign not in _SIGNS.values():
            raise test.error(f'"{sign[:80]}" is no comparison. '
                             + suggest(sign, [*_SIGNS, *_SIGNS.values()]))
        return (f'{self.functions.signed(test, words[0])} {sign} '
                f'{self.functions.parameter(test, words[2])}')

    def limits(self) -> tuple[str, str] | None:
        clip = self.part.one('clipto')
        if not (clip and clip.one('min') and clip.one('max')):
            if clip:  # JSBSim too ignores it.
                clip.leave_out()
            return None
        return self.parameter('min', within=clip), self.parameter('max', within=clip)

    def clipped(self, text: str) -> str:
        if not (limits := self.limits()):
            return text
        low, high = limits
        ends = [constant_of(end.strip('()')) for end in limits]
        is_cyclic = self.part.required('clipto').attribute('type') == 'cyclic'
        if ends[0] is not None and ends[1] is not None and not is_cyclic:
            return f'clamp({text}, {low}, {high})' if ends[0] <= ends[1] else text
        text = self.named(text)
        within = f'clamp({text}, {low}, {high})'
        if is_cyclic:
            within = f'{low} + ({text} - {low}) % max({high} - {low}, 1e-30)'
        return f'where({high} < {low}, {text}, {within})'

    def delayed(self, text: str) -> str:
        """Exact while it spans few steps. Beyond that, only every few steps leave a sample."""
        if not (delay := self.part.one('delay')):
            return text
        length = self._length_of(delay)
        if delay.choice('type', ('time', 'frames')) == 'frames':
            count, steps = int(length) - 1, number(int(length) - 1)
        else:
            count = max(int(length * FRAME_RATE), _FEWEST_SAMPLES) if length else 0
            steps = f'max(floor({length} / {group(self.step)}) - 1, 0)'
        if count < 1:
            return text
        count, text, steps = min(count, _MOST_SAMPLES), self.named(text), self.named(steps)
        stride = self.named(f'max(-floor(-{steps} / {count}), 1)')
        age = self.new_name('age')
        self.remember(age, f'where({age} + 1 < {stride}, {age} + 1, 0)')
        samples = [self.new_name(f'sample{index}') for index in range(count + 1)]
        for sample, newer in reversed(list(zip(samples, [text, *samples], strict=False))):
            self.remember(sample, f'where({age} == 0, {newer}, {sample})', text)
        chosen = self.named(f'floor(({steps} + 0.5) / {stride})')
        cases = [(f'{chosen} == {index}', sample) for index, sample in enumerate(samples[:-1])]
        return self.remember(self.new_name('delayed'),
                             self.functions.first_of(cases, samples[-1], self.path), text)

    def _length_of(self, delay: Part) -> float:
        """JSBSim reads a property here only once, as it loads."""
        if constant_of(self.functions.parameter(delay)) is not None:
            return delay.as_number(valid=NOT_NEGATIVE)
        return max(self.formulas.declared.get(self.formulas.read(delay.content), 0), 0)
