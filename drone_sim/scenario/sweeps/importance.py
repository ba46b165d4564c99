"""How well one parameter of a sweep predicts a pass, and where it fails."""

from dataclasses import dataclass

import numpy as np

from drone_sim.quantity import Array, Mask

_GROUPS = 10
# The best threshold of a parameter without effect explains up to this over the count of runs.
_CHANCE = 8
# A stretch of passes is called safe if it has this share of the runs, or is this unlikely.
_SAFE_SHARE, _LUCK = 0.1, 0.01


@dataclass(frozen=True, eq=False)
class Effect:
    share: float  # of the variance of passing that it explains, beyond chance
    at_threshold: float  # the same for the best threshold alone, with chance left in
    groups: Array  # rows of the lowest value, the highest, and the pass rate in %


def effect_of(values: Array, passed: Mask) -> Effect:
    """The larger of what one threshold explains, and of what up to ten groups do."""
    order, count = np.argsort(values, kind='stable'), len(values)
    values, passed = values[order], passed[order]
    cuts = np.flatnonzero(np.diff(values)) + 1
    if not (len(cuts) and passed.var()):
        return Effect(0.0, 0.0, np.array([[values[0], values[-1], 100 * passed.mean()]]))
    excess = np.cumsum(passed - passed.mean())[cuts - 1]
    explained = excess**2 / (cuts * (count - cuts)) / passed.var()
    threshold, best = cuts[explained.argmax()], float(explained.max())
    if len(cuts) >= min(2 * _GROUPS, count // 2):  # It is no grid.
        groups = min(_GROUPS, count // _GROUPS)
        cuts = np.searchsorted(values, values[count * np.arange(groups) // max(groups, 1)])
    starts = np.unique([0, *cuts])
    sizes = np.diff(starts, append=count)
    rates = np.add.reduceat(1.0 * passed, starts) / sizes
    within = (sizes * rates * (1 - rates)).sum() / (count - len(starts))
    share = max(0.0, 1 - within / passed.var(ddof=1),
                (best * count - _CHANCE) / (count - _CHANCE) if count > _CHANCE else 0)
    if best * count > 2 * _CHANCE:  # Or it would only draw the eye to noise.
        starts = np.unique([*starts, threshold])
    ends = np.append(starts[1:], count)
    return Effect(float(share), best, np.column_stack([
        values[starts], values[ends - 1],
        100 * np.add.reduceat(1.0 * passed, starts) / (ends - starts)]))


def failing_range(name: str, unit: str, values: Array, passed: Mask) -> str:
    """For a sweep in which some runs pass and some fail."""
    def said(value: float) -> str:
        return f'{value:.4g} {unit}'.strip()

    def span(failing: Array) -> str:
        low, high = failing.min(), failing.max()
        return f'at {said(low)}' if low == high else f'from {said(low)} to {said(high)}'

    failing = values[~passed]
    below, above = values[values < failing.min()], values[values > failing.max()]
    middle, spanned = _safe_middle(values, passed), len(values) - len(below) - len(above)
    # A few passes beyond the last failure are luck, and no sign that it is safe there.
    is_safe_below, is_safe_above = (
        len(end) >= _SAFE_SHARE * len(values) or _is_no_luck(len(end), passed)
        for end in (below, above))
    # Where other parameters make runs fail all over, the failures' own span would say nothing.
    is_scattered = spanned > len(values) / 2 and len(middle) <= (spanned - len(failing)) / 2
    densest = _densest(values, passed) if is_scattered else None
    if len(middle) and densest is None:
        low, high = middle.min(), middle.max()
        lower = span(failing[failing < low]) if is_safe_below else f'below {said(low)}'
        upper = span(failing[failing > high]) if is_safe_above else f'above {said(high)}'
        safe = len(middle) + is_safe_below * len(below) + is_safe_above * len(above)
        text = (f'Fails {lower} and {upper} of {name}, where {len(failing)} of '
                f'{len(values) - safe} runs fail. Every run between passes.')
    elif densest is not None:
        inside, outside = values[densest], values[~densest]
        is_on_both_sides = inside.min() < outside.min() and outside.max() < inside.max()
        where = span(inside)
        if is_on_both_sides:
            where = f'below {said(outside.min())} and above {said(outside.max())}'
        text = (f'Fails mostly {where} of {name}, where {(~passed[densest]).sum()} of '
                f'{len(inside)} runs fail. So do {(~passed[~densest]).sum()} of the other '
                f'{len(outside)}.')
    else:
        text = (f'The failures have {name} {span(failing)}, where {len(failing)} of {spanned} '
                'runs fail.')
    if is_safe_below:
        text += f' Every run up to {said(below.max())} passes.'
    if is_safe_above:
        text += f' Every run from {said(above.min())} on passes.'
    return text


def _safe_middle(values: Array, passed: Mask) -> Array:
    """The values of the longest stretch of passes between two failures, if it stands out."""
    failing = np.unique(values[~passed])
    is_spanned = (values >= failing[0]) & (values <= failing[-1])
    between = values[is_spanned & ~np.isin(values, failing)]
    if not len(between):
        return between
    stretches = np.searchsorted(failing, between)
    longest: Array = between[stretches == np.bincount(stretches).argmax()]
    holds_most_passes = len(longest) > passed[is_spanned].sum() / 2
    is_wide = holds_most_passes and len(longest) >= _SAFE_SHARE * len(values)
    is_rare = _is_no_luck(len(longest), passed[is_spanned], tries=len(failing))
    return longest if is_wide or is_rare else longest[:0]


def _densest(values: Array, passed: Mask) -> Mask | None:
    """The runs in one range, or on both sides of one, with the most failures beyond their share.

    None if chance could give as many, or if they hold all the failures.
    """
    distinct, numbers = np.unique(values, return_inverse=True)
    excess = np.cumsum(np.bincount(numbers, passed.mean() - passed))
    start, stop = distinct[excess.argmin()], distinct[excess.argmax()]
    is_after_start, is_before_stop = values > start, values <= stop
    chosen: Mask = (is_after_start & is_before_stop if start < stop
                    else is_after_start | is_before_stop)
    if passed[~chosen].all() or len(values) * np.corrcoef(chosen, passed)[0, 1]**2 < _CHANCE:
        return None
    return chosen


def _is_no_luck(passes: int, passed: Mask, tries: int = 1) -> bool:
    """Whether so many passes in a row would be rare, if the failures fell at random."""
    return bool(tries * passed.mean()**passes < _LUCK)
