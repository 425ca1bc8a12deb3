import numpy as np
import pytest
from matplotlib.path import Path
from worlds import make


@pytest.mark.parametrize("wrap", [False, True])
@pytest.mark.parametrize("cone", [70, 250, 360])
@pytest.mark.parametrize("walls", [0, 0.12])
def test_the_polygon_holds_the_places_that_it_sees(wrap, cone, walls):
    draws = np.random.default_rng(cone)
    world = make({"Guard": {"senses": {"sight": 9, "cone": cone}}}, size=(24, 16), wrap=wrap)
    solid = draws.random((16, 24)) < walls
    solid[5, 4] = False
    if walls:
        world.terrain.set("solid", solid)
    guard = world.spawn("Guard", at=(4.3, 5), facing=200 if wrap else 30)
    polygon = Path(guard.field_of_view())
    places = draws.random((1500, 2)) * world.size
    places = places[~solid[places[:, 1].astype(int), places[:, 0].astype(int)]]
    seen = np.array([guard.sees(place) for place in places])
    half = np.array(world.size) / 2
    nearest = (places - (4.3, 5) + half) % world.size - half + (4.3, 5) if wrap else places
    assert seen.sum() > 5 and (polygon.contains_points(nearest) == seen).all()


def test_the_blind_have_no_field_of_view():
    assert make({"Mole": {}}).spawn("Mole").field_of_view().shape == (0, 2)
