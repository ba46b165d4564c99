"""Terrain from elevation models and from images, as Gazebo has it."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from drone_sim import InputError
from drone_sim.world import make_world
from support import need
from support.gazebo_worlds import bounds, gazebo_world, model

pytestmark = pytest.mark.filterwarnings('ignore:Dataset has no geotransform')

SLOPE = np.linspace(1300, 1200, 5)[:, None] * np.ones(5)  # It is highest in the north.


def save_geotiff(path, heights, cell=None, corner=(500_000, 5_000_000), **options):
    rasterio = need('rasterio')
    if cell:
        options['transform'] = rasterio.Affine(cell, 0, corner[0], 0, -cell, corner[1])
    with rasterio.open(path, 'w', driver='GTiff', height=len(heights), width=len(heights[0]),
                       count=1, dtype='float32', **options) as file:
        file.write(np.float32(heights), 1)
    return str(path)


def height_map(folder, name='dem.tif', more='', pose='0 0 0 0 0 0'):
    shape, = gazebo_world(folder, model(
        'land', f'<heightmap><uri>{name}</uri>{more}</heightmap>', pose)).collisions
    return shape


@pytest.mark.parametrize('relief', [100, 30])
def test_size_z_is_the_relief_above_the_lowest_elevation(tmp_path, relief):
    save_geotiff(tmp_path / 'dem.tif', SLOPE)
    shape = height_map(tmp_path, more=f'<size>160 120 {relief}</size>')
    assert_allclose(bounds(shape), [(-80, -60, 1200), (80, 60, 1200 + relief)])
    assert shape.heights[0, 0] == pytest.approx(1200 + relief)


@pytest.mark.parametrize(('value', 'nodata'), [
    (-32768, -32768), (np.nan, None), (-9999, None), (-32768, None), (-3.4e38, None)])
def test_a_cell_without_data_is_filled_from_around_it(tmp_path, value, nodata):
    heights = SLOPE.copy()
    heights[2, 2] = value
    save_geotiff(tmp_path / 'dem.tif', heights, nodata=nodata)
    assert_allclose(height_map(tmp_path, more='<size>9 9 100</size>').heights, SLOPE, atol=10)


def test_a_model_that_is_not_square_is_padded_as_in_gazebo(tmp_path):
    save_geotiff(tmp_path / 'dem.tif', SLOPE[:, :3])
    heights = height_map(tmp_path, more='<size>9 9 100</size>').heights
    assert heights[0].tolist() == [1300, 1300, 1300, 1200, 1200]


@pytest.mark.parametrize(('crs', 'cell', 'corner', 'extent'), [
    ('EPSG:32632', 30, (500_000, 5_000_000), (120, 120)),
    ('EPSG:2227', 100, (6e6, 2e6), (121.92, 121.92)),  # in feet
    # At 60°, a degree is 55,800 m to the east and 111,412 m to the north.
    ('EPSG:4326', 0.001, (8, 60.0025), (223.2, 445.65))])
def test_without_a_size_it_has_its_own_heights_and_extent(tmp_path, crs, cell, corner, extent):
    path = save_geotiff(tmp_path / 'dem.tif', SLOPE, cell, corner, crs=crs)
    for shape in (height_map(tmp_path), *make_world([{'terrain': {'heights': path}}]).collisions):
        assert_allclose(shape.heights, SLOPE)
        assert_allclose(shape.size[:2], extent, atol=0.01)


def test_a_web_maps_cells_are_half_their_stated_size_at_60_degrees(tmp_path):
    save_geotiff(tmp_path / 'dem.tif', SLOPE, 30, (1e6, 8_399_738), crs='EPSG:3857')
    assert_allclose(height_map(tmp_path).size[:2], (60, 60), rtol=0.005)


def test_heights_in_feet_become_metres(tmp_path):
    save_geotiff(tmp_path / 'dem.tif', SLOPE, 100, (6e6, 2e6), crs='EPSG:2227+6360')
    assert_allclose(height_map(tmp_path).heights, SLOPE * 0.3048, rtol=1e-5)


def test_one_with_neither_a_size_nor_an_extent_is_refused(tmp_path):
    save_geotiff(tmp_path / 'dem.tif', SLOPE)
    with pytest.raises(InputError, match=r'dem\.tif.*give a size'):
        height_map(tmp_path)


def test_a_large_one_is_thinned_with_a_warning(tmp_path, caplog):
    save_geotiff(tmp_path / 'dem.tif', np.linspace(0, 100, 4100) * np.ones((8, 1)), 1)
    shape = height_map(tmp_path)
    assert shape.heights.shape == (2, 1025) and 'thinned' in caplog.text
    assert_allclose(bounds(shape)[1], (2048, 2, 100), atol=0.1)


def test_a_file_of_another_format_is_refused_whatever_it_is_called(tmp_path):
    need('rasterio')
    (tmp_path / 'dem.tif').write_text('<VRTDataset rasterXSize="2" rasterYSize="2">'
                                      '<VRTRasterBand dataType="Byte" band="1"/></VRTDataset>')
    with pytest.raises(InputError, match=r'dem\.tif: this elevation model cannot be read'):
        height_map(tmp_path, more='<size>9 9 9</size>')


@pytest.mark.parametrize('mode', ['RGB', 'RGBA', 'P'])
def test_a_colour_image_counts_by_its_first_channel(tmp_path, mode):
    pixels = np.uint8([[(255, 0, 0), (0, 255, 0)], [(0, 0, 255), (51, 255, 255)]])
    need('PIL.Image').fromarray(pixels).convert(mode).save(tmp_path / 'a.png')
    shape = height_map(tmp_path, 'a.png', '<size>9 9 10</size>')
    assert_allclose(shape.heights, [[10, 0], [0, 2]])


@pytest.mark.parametrize(('pose', 'pos', 'top', 'warns'), [
    (-2, -2, 0, False), (-2, 0, 0, False), (0, -2, 0, False), (5, -2, 0, True)])
def test_a_height_maps_pos_and_pose_are_not_added(tmp_path, caplog, pose, pos, top, warns):
    need('PIL.Image').fromarray(np.uint8([[255, 255], [0, 0]])).save(tmp_path / 'a.png')
    shape = height_map(tmp_path, 'a.png', f'<size>9 9 2</size><pos>0 0 {pos}</pos>',
                       f'0 0 {pose} 0 0 0')
    assert bounds(shape)[1, 2] == top and ('<pos>' in caplog.text) == warns
