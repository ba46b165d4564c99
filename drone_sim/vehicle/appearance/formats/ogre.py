"""Ogre's material scripts, which Gazebo Classic uses."""

import math
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from drone_sim.vehicle.appearance.images import USUAL_CUTOFF
from drone_sim.vehicle.appearance.materials import Texture
from drone_sim.vehicle.appearance.stated import BLACK, TRANSLUCENCY, StatedMaterial, color_in

# Either kind of comment, words in quotes, a mark, or a word, which may have colons within it.
_TOKEN = re.compile(r'//[^\n]*|/\*.*?(?:\*/|\Z)|"[^"\n]*"|[{}\n:]'
                    r'|(?:(?!//)[^\s{}:"])+(?::+\w\S*)?', re.DOTALL)
_DEEPEST = 20  # of blocks within blocks, and of parents' parents


@dataclass
class Block:
    kind: str = ''
    name: str = ''
    parent: str = ''
    settings: dict[str, list[str]] = field(default_factory=dict)
    blocks: list['Block'] = field(default_factory=list)

    def of_kind(self, kind: str) -> list['Block']:
        return [block for block in self.blocks if block.kind == kind]


Blocks = Mapping[tuple[str, str], Block]  # those at the top of scripts, by their kinds and names


def parse_script(text: str) -> Blocks:
    open_blocks, words, is_line_over = [Block()], list[str](), False
    for token in [*_TOKEN.findall(text.replace('\r', '\n')), '}']:
        if token.startswith(('//', '/*')):
            continue
        if token == '\n':
            is_line_over = True
            continue
        if token == '{':  # The words before it, perhaps a line above, are its heading.
            block, words = _headed(words), []
            if len(open_blocks) < _DEEPEST:
                open_blocks[-1].blocks.append(block)
            open_blocks.append(block)
            continue
        if words and (is_line_over or token == '}'):
            _note_setting(open_blocks[-1], words)
            words = []
        is_line_over = False
        if token != '}':
            words.append(token.strip('"'))
        elif len(open_blocks) > 1:
            open_blocks.pop()
    return {(block.kind, block.name): block for block in open_blocks[0].blocks}


def _headed(words: list[str]) -> Block:
    words = words[1:] if words[:1] == ['abstract'] else words
    end = words.index(':') if ':' in words else len(words)
    return Block(''.join(words[:1]), ' '.join(words[1:end]), ' '.join(words[end + 1:]))


def _note_setting(block: Block, words: list[str]) -> None:
    if words[0] == 'set' and len(words) > 2:
        block.settings[words[1]] = ' '.join(words[2:]).split()
    elif words[0] == 'set_texture_alias' and len(words) > 2:
        block.settings[f'alias {words[1]}'] = words[2:]
    else:
        block.settings[words[0]] = words[1:]


def _inherited(block: Block, known: Blocks, depth: int = 0) -> Block:
    """With all that its parents have, and theirs."""
    if depth > _DEEPEST:
        return block
    whole = Block(block.kind, block.name, block.parent, block.settings,
                  [_inherited(inner, known, depth + 1) for inner in block.blocks])
    parent = known.get((block.kind, block.parent)) if block.parent else None
    if parent is None:
        return whole
    others = {key: other for key, other in known.items() if other is not parent}
    return _overlaid(_inherited(parent, others, depth + 1), whole)


def _overlaid(base: Block, top: Block) -> Block:
    """An inner block changes the one of the same name, or else the one at the same place."""
    blocks = []
    for kind in dict.fromkeys(block.kind for block in (*base.blocks, *top.blocks)):
        alike = base.of_kind(kind)
        names = [block.name for block in alike]
        for place, block in enumerate(top.of_kind(kind)):
            place = names.index(block.name) if block.name and block.name in names else place
            if place < len(names):
                alike[place] = _overlaid(alike[place], block)
            else:
                alike.append(block)
        blocks += alike
    return Block(top.kind, top.name, base.parent, base.settings | top.settings, blocks)


def script_material(name: str, known: Blocks, find_texture: Callable[[str], Texture],
                    find_parent: Callable[[str], StatedMaterial | None]) -> StatedMaterial:
    """Of its first technique. `find_parent` is for one that no script has."""
    material = _inherited(known['material', name], known)
    stated = find_parent(material.parent) or StatedMaterial()

    def setting(block: Block, key: str) -> list[str]:
        return [value for word in block.settings.get(key, ())
                for value in (material.settings.get(word, ()) if word[:1] == '$' else [word])]

    def image_of(unit: Block) -> list[str]:
        alias = ' '.join(setting(unit, 'texture_alias')) or unit.name
        return (material.settings.get(f'alias {alias}') or setting(unit, 'texture'))[:1]

    passes = [block for technique in material.of_kind('technique')[:1]
              for block in technique.of_kind('pass')]
    units = [(block, unit) for block in passes for unit in block.of_kind('texture_unit')
             if image_of(unit)]
    drawn = units[0][0] if units else next(iter(passes), Block())
    stated.color = color_in(setting(drawn, 'diffuse')) or stated.color
    stated.emissive = color_in(setting(drawn, 'emissive')) or stated.emissive
    stated.is_lit = setting(drawn, 'lighting') not in (['off'], ['false'])
    if units:
        unit = units[0][1]
        stated.texture = find_texture(image_of(unit)[0])
        stated.is_clamped = setting(unit, 'tex_address_mode')[:1] in (['clamp'], ['border'])
        across, down = (*_numbers(setting(unit, 'scale')), 1.0, 1.0)[:2]
        if all(1e-6 < scale < 1e6 for scale in (across, down)):
            stated.repeats = 1 / across, 1 / down
        else:
            stated.left_out.append("a texture's scale")
        stated.left_out += [f"a texture's {key}" for key in ('rotate', 'scroll', 'transform')
                            if any(_numbers(setting(unit, key)))]
        if not stated.is_lit:  # Ogre's colours are those of lighting.
            stated.color, stated.emissive = None, BLACK
    elif not stated.texture:
        stated.color = stated.color or color_in(setting(drawn, 'ambient'))
    if len({image_of(unit)[0] for _, unit in units}) > 1:
        stated.left_out.append('every texture but the first')
    if drawn.of_kind('fragment_program_ref'):
        stated.left_out.append('a shader')
    _read_alpha(setting(drawn, 'alpha_rejection'), setting(drawn, 'scene_blend'), stated)
    return stated


def _read_alpha(rejection: list[str], blend: list[str], stated: StatedMaterial) -> None:
    if rejection[:1] in (['greater'], ['greater_equal']):
        least = (*_numbers(rejection[1:]), 0.0)[0] + (rejection[0] == 'greater')
        stated.cutoff = min(max(least - 0.5, 0.0) / 255, 1.0)
    if blend in (['alpha_blend'], ['src_alpha', 'one_minus_src_alpha']):
        stated.cutoff = max(stated.cutoff, USUAL_CUTOFF)
        if not stated.texture:
            stated.left_out.append(TRANSLUCENCY)
    elif blend not in ([], ['replace'], ['one', 'zero']):
        stated.left_out.append(TRANSLUCENCY)


def _numbers(words: list[str]) -> list[float]:
    try:
        numbers = [float(word) for word in words]
    except ValueError:
        return []
    return numbers if all(map(math.isfinite, numbers)) else []
