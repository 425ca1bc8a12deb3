"""Tile rules, world rules, diffusion, and the layers that they start from."""

import numpy as np
import pytest
from PIL import Image
from scipy import ndimage
from worlds import make, python, reloaded

import animat
from animat import AnimatError


def tiled(phases, layers, behaviors=(), size=(7, 5), **rest):
    return make({}, size=size, phases=phases, layers=layers, behaviors=behaviors, **rest)


def both_ways(function):
    return [function, animat.behavior(compiled=False)(function.function)]


def life_step(alive, wrap):
    padded = np.pad(alive.astype(int), 1, "wrap" if wrap else "constant")
    neighbors = np.lib.stride_tricks.sliding_window_view(padded, (3, 3)).sum(axis=(2, 3)) - alive
    return (neighbors == 3) | (alive & (neighbors == 2))


@pytest.mark.parametrize("wrap", [True, False])
def test_life_equals_numpy_on_any_number_of_threads(wrap, caplog):
    worlds = [
        animat.load("life", overrides={"world.size": [210, 170], "world.wrap": wrap}, threads=threads)
        for threads in (1, 3)
    ]
    alive = worlds[0].terrain.get("alive")
    assert alive.mean() == pytest.approx(0.3, abs=0.01)
    for _ in range(20):
        alive = life_step(alive, wrap)
    for world in worlds:
        world.step(12)
        (world := reloaded(world)).step(8)
        assert (world.terrain.get("alive") == alive).all()
    assert "uncompiled" not in caplog.text


@animat.behavior
def survey(tile):
    around = tile.around(tile.params.radius, tile.params.diagonal)
    tile.layers.total = sum(other.layers.height for other in around)
    tile.layers.count = len(around)
    tile.layers.height += 1000
    tile.layers.echo = tile.layers.height + tile.tile_at((tile.x - 1, tile.y)).layers.height
    tile.layers.luck = tile.random() + 10 * tile.randint(1, 2) + tile.globals.bonus
    if tile.layers.height == tile.params.broken:
        raise ValueError("broken")


def surveyed(rule=survey, radius=1, diagonal=True, broken=-1, size=(7, 5), **rest):
    height = np.arange(size[0] * size[1]).reshape(size[::-1])
    layers = dict.fromkeys(("total", "count", "echo", "luck"), 0) | {"height": height}
    params = {"radius": radius, "diagonal": diagonal, "broken": broken}
    world = tiled([{"tiles": "survey"}], layers, [rule], size, params=params, globals={"bonus": 100}, **rest)
    return world, height


@pytest.mark.parametrize("wrap", [True, False])
@pytest.mark.parametrize("diagonal", [True, False])
@pytest.mark.parametrize("radius", [0, 1, 2, 3, 50])
def test_a_tile_reads_the_others_as_the_phase_began(radius, diagonal, wrap):
    digests = set()
    for rule in both_ways(survey):
        world, height = surveyed(rule, radius, diagonal, wrap=wrap)
        world.step()
        y, x = np.indices(height.shape).reshape(2, -1)
        dx, dy = abs(x - x[:, None]), abs(y - y[:, None])
        if wrap:
            dx, dy = np.minimum(dx, 7 - dx), np.minimum(dy, 5 - dy)
        steps = np.maximum(dx, dy) if diagonal else dx + dy
        near = (steps > 0) & (steps <= radius)
        assert (world.terrain.get("count").ravel() == near.sum(axis=1)).all()
        assert (world.terrain.get("total").ravel() == near @ height.ravel()).all()
        west = np.roll(height, 1, axis=1) * (wrap | (np.arange(7) > 0))
        assert (world.terrain.get("echo") == height + 1000 + west).all()
        digests.add(world.digest())
    assert len(digests) == 1


def test_tiles_draw_independently_and_alike_on_any_number_of_threads():
    (one, _), (three, _) = (surveyed(size=(200, 150), threads=threads) for threads in (1, 3))
    one.step()
    before = one.terrain.get("luck")
    one.step()
    three.step(2)
    assert one.digest() == three.digest()
    luck = one.terrain.get("luck")
    assert (luck % 1).mean() == pytest.approx(0.5, abs=0.01) and set((luck // 10).ravel()) == {11, 12}
    for other in (before % 1, np.roll(luck % 1, 1, 0), np.roll(luck % 1, 1, 1), luck // 10):
        assert abs(np.corrcoef(luck.ravel() % 1, other.ravel())[0, 1]) < 0.02


def test_a_tile_rule_that_fails_changes_no_tile():
    world, height = surveyed(size=(200, 150), broken=1000 + 200 * 90 + 7, threads=3)
    with pytest.raises(
        AnimatError, match=r"test_rules.py:\d+: survey failed for the tile \(7, 90\) on tick 1"
    ):
        world.step()
    assert (world.terrain.get("height") == height).all() and not world.terrain.get("count").any()


def pushes(tile):
    for other in tile.around():
        other.layers.heat += 1


def tallies(tile):
    tile.globals.total += tile.layers.heat


def forgets_layers(tile):
    tile.heat = 1


def walks(tile):
    tile.move((1, 0))


def misspells(tile):
    tile.layers.haet = 1


def invents_a_word(tile):
    tile.layers.soil = "peat"


def diffuses_words(world):
    world.diffuse("soil", 0.5)


def builds(tile):
    tile.solid = True


def digs(me):
    me.tile.layers.heat = 1


@pytest.mark.parametrize(
    ("function", "key", "line", "message"),
    [
        (pushes, "tiles", 2, "sets only its own tile; let each tile read"),
        (tallies, "tiles", 1, "the global total is read-only .* world rule"),
        (forgets_layers, "tiles", 1, "set tile.layers.heat"),
        (walks, "tiles", 1, "unknown member of Tile 'move'"),
        (misspells, "tiles", 1, "did you mean 'heat'"),
        (invents_a_word, "tiles", 1, "unknown choice of soil 'peat'"),
        (diffuses_words, "world", 1, "only numbers diffuse"),
        (builds, "tiles", 1, "the layer solid is read-only .* world rule"),
        (digs, "mind", 1, "the layer heat is read-only .* give its phase an `order`"),
    ],
)
def test_mistakes_are_errors_at_load(function, key, line, message):
    phase = {key: function.__name__} | ({"who": "A"} if key == "mind" else {})
    parts = {"layers": {"heat": 0, "soil": {"one_of": ["sand", "clay"]}}, "globals": {"total": 0}}
    with pytest.raises(AnimatError, match=f"py:{function.__code__.co_firstlineno + line}: .*{message}"):
        make({"A": {}}, behaviors=[animat.behavior(function)], phases=[phase], **parts)


@pytest.mark.parametrize(
    ("phase", "message"),
    [
        ({}, "exactly one of who, tiles and world"),
        ({"tiles": "survey", "world": "survey"}, "exactly one of who, tiles and world"),
        ({"tiles": "survey", "order": "random"}, "loop over world.tiles"),
        ({"world": "servey"}, "did you mean 'survey'"),
    ],
)
def test_a_faulty_phase_is_refused(phase, message):
    with pytest.raises(AnimatError, match=message):
        tiled([phase], {}, [survey])


@animat.behavior
def spread(world):
    world.diffuse("heat", world.params.share, world.params.diagonal)
    world.globals.total = sum(tile.layers.heat for tile in world.tiles)
    world.random_tile().layers.hits += 1
    if world.params.overreach:
        world.tile_at((-1, 0)).layers.hits = 1


def spreading(heat, rule=spread, wrap=False, **params):
    params = {"share": 0.6, "diagonal": True, "overreach": False} | params
    parts = {"params": params, "globals": {"total": 0}, "wrap": wrap}
    return tiled([{"world": "spread"}], {"heat": heat, "hits": 0}, [rule], heat.shape[::-1], **parts)


@pytest.mark.parametrize("wrap", [True, False])
@pytest.mark.parametrize("diagonal", [True, False])
@pytest.mark.parametrize("shape", [(6, 9), (1, 4), (2, 1)])
def test_diffusion_equals_a_convolution_and_conserves(shape, diagonal, wrap):
    heat = np.random.default_rng(1).random(shape)
    worlds = [spreading(heat, rule, wrap, diagonal=diagonal) for rule in both_ways(spread)]
    total, mode = heat.sum(), "wrap" if wrap else "constant"
    parts = np.array([[diagonal, 1, diagonal], [1, 0, 1], [diagonal, 1, diagonal]]) * 0.6 / (4 + 4 * diagonal)
    for _ in range(3):
        given = heat * ndimage.convolve(np.ones(shape), parts, mode=mode)
        heat = heat - given + ndimage.convolve(heat, parts, mode=mode)
    for world in worlds:
        world.step(3)
        assert world.terrain.get("heat") == pytest.approx(heat)
        assert world.globals["total"] == pytest.approx(total) and world.terrain.get("hits").sum() == 3
    assert (worlds[0].terrain.get("hits") == worlds[1].terrain.get("hits")).all()


@pytest.mark.parametrize(
    ("params", "message"), [({"share": 1.5}, "from 0 to 1"), ({"overreach": True}, "test tile.exists")]
)
def test_a_world_rule_that_fails_names_its_line(params, message):
    world = spreading(np.ones((3, 3)), **params)
    with pytest.raises(AnimatError, match=rf"test_rules.py:\d+: spread failed on tick 1: .*{message}"):
        world.step()
    assert world.tick == 1


@animat.behavior
def weigh(tile):
    tile.layers.load = sum(each.traits.mass for each in tile.here("Seed"))


@animat.behavior
def sow(world):
    for seed in world.all("Seed"):
        seed.traits.mass += 1
        if seed.traits.mass > 5:
            seed.die()
    for _ in range(300):
        world.spawn("Seed").traits.mass = 3


@pytest.mark.parametrize("turns", [{}, {"turns": {"who": ["Seed"]}}])
def test_rules_reach_entities(turns):
    digests = set()
    for threads in (1, 3):
        parts = {"phases": [{"world": "sow"}, {"tiles": "weigh"}], "layers": {"load": 0}, "threads": threads}
        world = make({"Seed": {"traits": {"mass": 0}}}, None, (150, 150), [sow, weigh], **parts, **turns)
        world.step(6)
        masses, (x, y, _) = world.values("Seed", "mass"), world.positions().T
        assert masses.tolist() == [5] * 300 + [4] * 300 + [3] * 300
        assert (world.terrain.get("load") == np.histogram2d(y, x, [range(151)] * 2, weights=masses)[0]).all()
        digests.add(world.digest())
    assert len(digests) == 1


def test_el_farol_settles_near_its_seats(caplog):
    means = [animat.load("el_farol", seed=seed).run()["attendance"][1:].mean() for seed in range(8)]
    assert 55 < min(means) <= max(means) < 67 and "uncompiled" not in caplog.text


def test_el_farol_equals_numpy():
    world = animat.load("el_farol", seed=1)
    weights, history = world.values("Patron", "weights"), world.globals["history"]
    for _ in range(30):
        forecasts = 50 + weights @ (np.lib.stride_tricks.sliding_window_view(history, 5) - 50).T
        best = abs(forecasts[..., 1:] - history[:5]).sum(axis=2).argmin(axis=1)
        history = np.r_[(forecasts[np.arange(100), best, 0] <= 60).sum(), history[:-1]]
    world.step(30)
    assert world.globals["history"].tolist() == history.tolist()


@animat.behavior
def count_neighbors(me):
    for dx in (-1, 0, 1):
        for dy in (-1, 0, 1):
            tile = me.tile_at((me.tile.x + dx, me.tile.y + dy))
            me.traits.lit += tile.layers.lit
            me.traits.existing += tile.exists
            me.traits.blocked += tile.blocks_feet
    me.step_to(me.tile_at(me.position - animat.Vec(1, 0)))


@pytest.mark.parametrize(("wrap", "existing", "x"), [(False, 4, 0.5), (True, 9, 6.5)])
def test_no_tile_exists_past_a_bounded_edge(wrap, existing, x):
    templates = {"A": {"mind": "count_neighbors", "traits": {"lit": 0, "existing": 0, "blocked": 0}}}
    population = {"a": {"template": "A", "at": [0.5, 0.5]}}
    world = make(templates, population, (7, 5), [count_neighbors], wrap=wrap, layers={"lit": True})
    world.step()
    assert world["a"].traits == {"lit": existing, "existing": existing, "blocked": 9 - existing}
    assert world["a"].position.x == x


def test_layers_start_from_arrays_and_files_that_a_snapshot_does_not_need(tmp_path):
    numbers = np.array([[0, 1, 2], [2, 0, 1]])
    np.save(tmp_path / "a.npy", numbers / 2)
    (tmp_path / "a.csv").write_text("0,1,2\n2,0,1\n")
    Image.fromarray(numbers.astype(np.uint8)).save(tmp_path / "a.png")
    (tmp_path / "s.yaml").write_text(
        """
        world: {size: [3, 2]}
        layers:
          saved: {file: a.npy}
          picture: {file: a.png}
          lit: {file: a.csv, type: bool}
          soil: {file: a.csv, one_of: [sand, clay, peat, rock]}
          solid: [[0, 0, 1], [0, 0, 0]]
          owner: {value: [[a, b, a], [b, b, b]]}
        """
    )
    world = animat.load(tmp_path / "s.yaml")
    for file in tmp_path.iterdir():
        file.unlink()
    expected = {"saved": numbers / 2, "picture": numbers, "lit": numbers > 0}
    expected |= {"soil": np.array(["sand", "clay", "peat"])[numbers], "owner": np.array([[*"aba"], [*"bbb"]])}
    expected |= {"solid": np.array([[0, 0, 1], [0, 0, 0]], bool)}
    for name, values in expected.items():
        found = reloaded(world).terrain.get(name)
        assert (found == values).all() and (found.dtype == bool) == (values.dtype == bool), name


@pytest.mark.parametrize(
    ("layer", "message"),
    [
        (np.ones((7, 5)), r"its shape is \(7, 5\), and the world's is \(5, 7\)"),
        ([[1, 2], [3]], "not all the same length"),
        (np.full((5, 7), np.nan), "a finite number"),
        ({"file": "missing.csv"}, "missing.csv: there is no such file"),
        ({"file": "objects.npy"}, "objects.npy: it is not an array of numbers or text"),
        ({"value": np.ones((5, 7)), "one_of": ["sand"]}, "it has 1.0, which is not one of 0"),
    ],
)
def test_a_faulty_layer_is_refused(layer, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    np.save("objects.npy", np.full((5, 7), None))
    with pytest.raises(AnimatError, match=f"layers.height: .*{message}"):
        tiled([], {"height": layer})


def test_tiles_are_measured():
    height, soil = np.arange(35).reshape(5, 7), np.where(np.arange(35) % 5, "sand", "clay").reshape(5, 7)
    world = tiled([], {"height": height, "soil": soil})
    usual = {"mean height": 17, "soil.clay": 7, "soil.sand": 28}
    assert world.run(0).iloc[0].to_dict() == usual
    columns = {
        "tall": {"count": "tiles", "where": {"height": {"above": 30}}},
        "spread": {"std": "height", "of": "tiles", "where": {"soil": "clay"}},
        "low": {"quantile": "height", "q": 0.25, "of": "tiles"},
    }
    expected = [4, height[soil == "clay"].std(ddof=1), 8.5]
    assert world.run(0, measure=columns).iloc[0].tolist() == pytest.approx(expected)
    with pytest.raises(AnimatError, match="did you mean 'height'"):
        world.run(0, measure={"h": {"mean": "hieght", "of": "tiles"}})


def test_a_world_with_no_entities_runs_from_the_command_line(tmp_path):
    options = "--ticks", 5, "--seed", 1, "--picture", tmp_path / "life.png", "--out", tmp_path / "out"
    result = python("-m", "animat", "run", "life", *options)
    (world := animat.load("life", seed=1)).step(5)
    assert f"alive: {world.terrain.get('alive').sum()}" in result.stdout, result.stderr
    assert (tmp_path / "out" / "measures.png").exists()
    assert np.asarray(Image.open(tmp_path / "life.png"))[:700].std(axis=(0, 1)).max() > 10
