"""Textures from image files."""

import pickle
import struct
import zlib

import numpy as np
import pytest

from drone_sim.errors import InputError
from drone_sim.vehicle.appearance.images import file_texture, image_material
from support import need
from support.textured_files import QUARTERS, save_image, save_quarters


@pytest.mark.parametrize('suffix', ['png', 'tga', 'dds', 'bmp', 'tif', 'gif'])
def test_the_top_row_is_first_in_every_format(tmp_path, suffix):
    pixels = file_texture(save_quarters(tmp_path / f'a.{suffix}')).pixels()
    assert pixels.reshape(4, 4).tolist() == [[*color, 255] for color in QUARTERS]


def test_sixteen_bits_are_scaled_to_eight(tmp_path):
    path = save_image(tmp_path / 'a.png', np.array([[0, 257 * 100, 65_535]], np.uint16))
    assert file_texture(path).pixels()[0, :, 1].tolist() == [0, 100, 255]


def test_inks_become_red_green_and_blue(tmp_path):
    need('PIL.Image').new('CMYK', (8, 8), (0, 255, 255, 0)).save(tmp_path / 'a.jpg')
    pixel = file_texture(tmp_path / 'a.jpg').pixels()[0, 0]
    assert pixel == pytest.approx([255, 0, 0, 255], abs=2)


def test_a_palettes_transparent_entry_makes_holes(tmp_path):
    image = need('PIL.Image').new('P', (2, 1))
    image.putpalette([255, 0, 0, 0, 255, 0])
    image.putpixel((1, 0), 1)
    image.save(tmp_path / 'a.png', transparency=1)
    material = image_material(file_texture(tmp_path / 'a.png'))
    assert material.cutoff == 0.5 and material.texture.pixels()[0, :, 3].tolist() == [255, 0]


def test_an_image_without_alpha_has_no_cutoff(tmp_path):
    assert image_material(file_texture(save_quarters(tmp_path / 'a.png'))).cutoff == 0


def test_a_texture_is_the_same_until_its_file_changes(tmp_path):
    first = file_texture(path := save_quarters(tmp_path / 'a.png'))
    assert {first} == {file_texture(path), pickle.loads(pickle.dumps(first))}
    assert file_texture(save_quarters(path, [0] * 4)) != first


@pytest.mark.parametrize(('width', 'height'), [(16_385, 1), (8193, 8192), (10**5, 10**5)])
def test_a_huge_image_is_refused_by_its_header(tmp_path, width, height):
    content = save_quarters(path := tmp_path / 'a.png').read_bytes()
    header = b'IHDR' + struct.pack('>II', width, height) + content[24:29]
    path.write_bytes(content[:12] + header + struct.pack('>I', zlib.crc32(header)) + content[33:])
    for read in (file_texture(path).header, file_texture(path).pixels):
        with pytest.raises(InputError, match=r'a\.png: .* past the limit .* scale it down'):
            read()


@pytest.mark.parametrize(('content', 'said'), [
    (None, 'No such file'), (b'', 'broken'), (b'<html>', 'broken'),
    (b'version https://git-lfs.github.com/spec/v1\n', 'git lfs pull')])
def test_what_is_no_image_is_named(tmp_path, content, said):
    need('PIL.Image')
    if content is not None:
        (tmp_path / 'a.png').write_bytes(content)
    with pytest.raises(InputError, match=rf'a\.png: .*{said}'):
        file_texture(tmp_path / 'a.png').header()


def test_a_cut_off_image_is_named_only_when_its_pixels_are_read(tmp_path):
    noise = np.random.default_rng(0).integers(0, 256, (64, 32, 3), np.uint8)
    path = save_image(tmp_path / 'a.png', noise)
    path.write_bytes(path.read_bytes()[:2000])
    assert file_texture(path).header() == (32, 64, False)
    with pytest.raises(InputError, match=r'a\.png: this image is broken'):
        file_texture(path).pixels()
