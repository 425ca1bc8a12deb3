import numpy as np
import pytest
from matplotlib.path import Path
from scipy import ndimage

from animat.scenario.maps.tiled.raster import covered

SIDE = 24
CENTERS = np.indices((SIDE, SIDE))[::-1].reshape(2, -1).T + 0.5


def taken(corners, closed=True):
    tiles = np.zeros((SIDE, SIDE), bool)
    tiles[tuple(covered(corners, closed, (SIDE, SIDE)))] = True
    return tiles


def inside(corners):
    return Path(np.c_[corners.real, corners.imag]).contains_points(CENTERS).reshape(SIDE, SIDE)


@pytest.mark.parametrize("seed", range(10))
def test_a_thick_rectangle_takes_just_the_centers_that_it_covers(seed):
    chance = np.random.default_rng(seed)
    (width, height), angle = chance.uniform(1.5, 12, 2), chance.uniform(0, 7)
    corners = 12 + 12j + np.array([0, width, width + 1j * height, 1j * height]) * np.exp(1j * angle)
    assert (taken(corners) == inside(corners)).all()


@pytest.mark.parametrize("seed", range(20))
@pytest.mark.parametrize("tower", [0, 9], ids=["thin", "with a thick part"])
def test_a_thin_wall_across_the_map_has_no_gap(seed, tower):
    chance = np.random.default_rng(seed)
    line = np.linspace(-1, SIDE + 1, 7) + 1j * chance.uniform(9, 13, 7)
    lower = line + 1j * (chance.uniform(0.05, 0.6) + tower * (np.arange(7) < 3))
    corners = np.concatenate([line, lower[::-1]])[:: chance.choice([1, -1])]
    tiles = taken(corners) if seed % 2 else taken(1j * corners.conjugate()).T
    regions, _ = ndimage.label(~tiles)
    assert regions[0, -1] != regions[-1, -1]
    assert tiles[inside(corners)].all()
    assert not tiles[:9].any()


def test_a_thin_frame_along_grid_lines_stays_on_its_own_side():
    corners = np.array([2 + 2j, 6 + 2j, 6 + 6j, 5 + 6j, 5 + 2.5j, 2.5 + 2.5j, 2.5 + 6j, 2 + 6j])
    expected = np.zeros((SIDE, SIDE), bool)
    expected[2, 2:6] = expected[2:6, 2] = expected[2:6, 5] = True
    assert (taken(corners) == expected).all()


def test_a_shape_far_larger_than_the_map_is_cut_to_it():
    assert taken(np.array([-1 - 1j, 1 - 1j, 1 + 1j, -1 + 1j]) * 1e9).all()
    assert np.flatnonzero(taken(np.array([-1e9 + 3.5j, 1e9 + 3.5j]), closed=False).all(axis=1)).tolist() == [
        3
    ]
