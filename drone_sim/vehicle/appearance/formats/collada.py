"""The materials of a DAE file."""

from dataclasses import dataclass
from xml.etree import ElementTree

from drone_sim.vehicle.appearance.images import EmbeddedTexture
from drone_sim.vehicle.appearance.library import Library
from drone_sim.vehicle.appearance.materials import WHITE, Texture
from drone_sim.vehicle.appearance.stated import (
    BLACK,
    TRANSLUCENCY,
    Color,
    StatedMaterial,
    color_in,
)

Xml = ElementTree.Element

_SHADERS = ('phong', 'blinn', 'lambert', 'constant')


def read_collada(content: bytes, library: Library) -> None:
    root = ElementTree.fromstring(content)
    images = {image.get('id'): image for image in root.iterfind('.//{*}image')}
    effects = {effect.get('id'): effect for effect in root.iterfind('*/{*}effect')}
    for material in root.iterfind('{*}library_materials/{*}material'):
        for instance in material.iterfind('{*}instance_effect'):
            effect = effects.get(instance.get('url', '').removeprefix('#'))
            stated = None if effect is None else _Effect(effect, images, library).stated()
            if stated:
                library.add(material.get('id', ''), stated)


@dataclass(frozen=True)
class _Effect:
    xml: Xml
    images: dict[str | None, Xml]
    library: Library

    def stated(self) -> StatedMaterial | None:
        shaders = [(kind, shader) for kind in _SHADERS
                   for shader in self.xml.iterfind(f'.//{{*}}technique/{{*}}{kind}')]
        if not shaders:
            return None
        kind, shader = shaders[0]
        stated = StatedMaterial(self._color(shader, 'diffuse'), self._texture(shader, 'diffuse'),
                                self._color(shader, 'emission') or BLACK,
                                self._texture(shader, 'emission'), is_lit=kind != 'constant')
        if stated.emissive_texture:
            stated.emissive = WHITE
        if kind == 'constant' and not stated.texture and stated.emissive != BLACK:
            stated.color = stated.color or BLACK
        if stated.color:  # Its alpha means nothing in this format.
            stated.color = (*stated.color[:3], 1.0)
        transparent = shader.find('{*}transparent')
        if transparent is not None:
            stated.mask = self._texture(shader, 'transparent')
            self._read_transparency(shader, transparent.get('opaque', 'A_ONE'), stated)
        if self.xml.find('.//{*}bump/{*}texture') is not None:
            stated.left_out.append('a normal map')
        wraps = [self.xml.findtext(f'.//{{*}}wrap_{axis}', '').strip() for axis in 'st']
        stated.is_clamped = wraps == ['CLAMP', 'CLAMP']
        return stated

    def _read_transparency(self, shader: Xml, mode: str, stated: StatedMaterial) -> None:
        if stated.mask:
            # Exporters name any mode beside a colour texture, and mean its alpha.
            stated.is_mask_inverted = mode.endswith('ZERO') and stated.mask != stated.texture
            return
        color = self._color(shader, 'transparent') or WHITE
        factor = color_in(shader.findtext('{*}transparency/{*}float', '1').split()) or WHITE
        share = factor[0] * (color[3] if mode.startswith('A') else max(color[:3]))
        if 0 < share < 1:  # They don't agree on which of the two ends is opaque, either.
            stated.left_out.append(TRANSLUCENCY)

    def _color(self, shader: Xml, tag: str) -> Color | None:
        text = shader.findtext(f'{{*}}{tag}/{{*}}color', '')
        for reference in shader.iterfind(f'{{*}}{tag}/{{*}}param'):
            text = self._parameter(reference.get('ref', ''), '{*}float4') or text
        return color_in(text.split())

    def _parameter(self, name: str, path: str) -> str:
        for parameter in self.xml.iterfind('.//{*}newparam'):
            found = parameter.find(path)
            if parameter.get('sid') == name and found is not None:
                return (found.get('url') or found.text or '').strip().removeprefix('#')
        return ''

    def _texture(self, shader: Xml, tag: str) -> Texture | None:
        """It names a sampler, which names a surface, which names an image. Many skip a step."""
        texture = shader.find(f'{{*}}{tag}/{{*}}texture')
        if texture is None:
            return None
        name = texture.get('texture', '')
        for path in ('*/{*}instance_image', '*/{*}source', '{*}surface/{*}init_from'):
            name = self._parameter(name, path) or name
        image = self.images.get(name)
        if image is None:
            return self.library.texture(name)
        if digits := image.findtext('{*}data') or image.findtext('{*}init_from/{*}hex'):
            return EmbeddedTexture(f'{self.library.mesh}: image "{name}"', bytes.fromhex(digits))
        address = image.findtext('{*}init_from/{*}ref') or image.findtext('{*}init_from')
        return self.library.texture(address or name)
