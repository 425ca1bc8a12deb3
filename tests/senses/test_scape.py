"""What holds for every stimulus: walls, repeatability, saving, and bad input."""

import json

import numpy as np
import pytest

from animat import SenseScape, Stimulus
from animat.core.columns import Role
from animat.core.errors import AnimatError

NAN = float("nan")
KINDS = [
    Stimulus("sound", "bang", 30, decay=1),
    Stimulus("scent", "smoke", 30, half_life=3),
    Stimulus("pheromone", "trail", 30, decay=0.5, diffusivity=0.3),
]


def saved(scape):
    s = scape._state
    names = [name for name, each in (s.columns | s.scalars).items() if each.role is Role.SAVED]
    return {name: (np.shape(getattr(s, name)), np.asarray(getattr(s, name)).tobytes()) for name in names}


def reloaded(scape):
    s, copy = scape._state, SenseScape(scape.width, scape.height, bool(scape._state.wraps))
    for name in saved(scape):
        if name in s.scalars:
            setattr(copy._state, name, getattr(s, name))
        else:
            copy._state.resize(**{d: s.sizes[d] for d in s.columns[name].shape if isinstance(d, str)})
            copy._state.arrays[name][:] = s.arrays[name]
    copy._restore(json.loads(json.dumps(scape._channels.export())))
    return copy


def live(scape, tick, shuffle=False):
    """One tick of a busy scape. Many emitters share tiles."""
    rng = np.random.default_rng(tick)
    for stimulus in KINDS * (tick < 25):
        places = rng.uniform(0, (scape.width, scape.height), (100, 2))[rng.integers(100, size=400)]
        amounts, order = rng.random(400) * 12, rng.permutation(400)
        order = order if shuffle else np.arange(400)
        scape.apply_stimuli(places[order], stimulus, intensity=amounts[order], maker=order)
    if tick % 3 == 0:
        scape.terrain.set("solid", rng.random(scape.terrain.shape) < 0.1)
    if tick % 10 == 0:
        scape.terrain.update({"draft": rng.random() * 2, "draft_direction": tick * 10, "resonance": 0.1})
    scape.update()


@pytest.mark.parametrize("wrap", [False, True])
def test_threads_order_reading_and_reloading_leave_no_trace(wrap):
    plain, other = SenseScape(500, 310, wrap), SenseScape(500, 310, wrap, threads=3)
    copy = reloaded(plain)
    for tick in range(55):
        live(plain, tick)
        live(other, tick, shuffle=True)
        live(copy, tick)
        other.grid("sound", "bang")
        assert saved(plain) == saved(other) == saved(copy)
        if tick % 7 == 0:
            copy = reloaded(copy)
            for kind in KINDS:
                assert np.array_equal(copy.grid(kind.type, kind.id), other.grid(kind.type, kind.id))


@pytest.mark.parametrize("stimulus", KINDS, ids=lambda stimulus: stimulus.type)
@pytest.mark.parametrize("wrap", [False, True])
def test_nothing_passes_a_sealed_diagonal_wall(stimulus, wrap):
    ys, xs = np.indices((60, 70))
    ring = abs(xs - 32) + abs(ys - 31)
    scape = SenseScape(70, 60, wrap)
    scape.terrain.update({"solid": ring == 6, "draft": 1.5, "draft_direction": "southeast", "resonance": 0.5})
    reached = np.zeros(ring.shape, bool)
    for _ in range(40):
        scape.apply_stimuli([(32, 31), (38, 31)], stimulus)
        scape.update()
        reached |= scape.grid(stimulus.type, stimulus.id) != 0
    assert not reached[ring >= 6].any()
    assert reached[ring == 5].any()


@pytest.mark.parametrize(("layer", "passes"), [("blocks_sound", "scent"), ("blocks_scent", "sound")])
def test_a_tile_can_stop_one_kind_alone(layer, passes):
    scape = SenseScape(3, 1)
    scape.set_tile(1, 0, **{layer: True})
    for stimulus in KINDS[:2]:
        scape.apply_stimulus(0, 0, stimulus)
    scape.update()
    scape.update()
    assert [each.type for each in scape.stimuli_at(2, 0)] == [passes]


def test_a_new_wall_reads_zero_at_once():
    scape = SenseScape(3, 3)
    for stimulus in KINDS:
        scape.apply_stimulus(1, 1, stimulus)
    assert scape.stimuli_at(1, 1) == sorted(KINDS, key=lambda stimulus: stimulus.type)
    scape.set_tile(1, 1, solid=True)
    assert scape.stimuli_at(1, 1) == []
    assert not any(scape.grid(kind.type, kind.id).any() for kind in KINDS)


def test_a_stimulus_that_was_read_can_be_applied_and_settings_can_be_left_out():
    scape = SenseScape(9, 4)
    for stimulus in KINDS:
        scape.apply_stimulus(1, 1, stimulus)
        scape.apply_stimulus(8, 3, Stimulus(stimulus.type, stimulus.id, 30))
        scape.apply_stimuli([], stimulus)
    for stimulus in scape.stimuli_at(1, 1):
        scape.apply_stimulus(5, 2, stimulus)
    assert scape.stimuli_at(1, 1) == scape.stimuli_at(5, 2) == scape.stimuli_at(8, 3)


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda s: s.make_sound(20, 0, "new", 1), r"\(20, 0\) is outside the world, which is 20 by 10"),
        (lambda s: s.make_sound(0, -0.5, "new", 1), "outside"),
        (lambda s: s.make_sound(10**400, 0, "new", 1), "outside"),
        (lambda s: s.stimuli_at(0, 10), "outside"),
        (lambda s: s.stimuli_at(NAN, 0), "outside"),
        (lambda s: s.stimuli_at("1", 0), "must be numbers"),
        (lambda s: s.set_tile(0, 10, solid=True), "outside"),
        (lambda s: s.set_tile(0, 0, resonance=1), "resonance"),
        (lambda s: s.make_sound(0, 0, "new", -1), "intensity must be a number from 0"),
        (lambda s: s.make_sound(0, 0, "new", NAN), "intensity"),
        (lambda s: s.make_sound(0, 0, "new", float("inf")), "intensity"),
        (lambda s: s.make_sound(0, 0, "new", 1, speed=0), "speed"),
        (lambda s: s.make_sound(0, 0, "new", 1, decay=-1), "decay"),
        (lambda s: s.make_sound(0, 0, "new", 1, maker="Gray"), "maker must be whole numbers"),
        (lambda s: s.make_sound(0, 0, "new", 1e6), "more than 150,000 tiles"),
        (lambda s: s.make_sound(0, 0, "new", 100, decay=1e-4), "more than 150,000 tiles"),
        (lambda s: s.apply_stimuli([(1, 1), (2, 2)], KINDS[0], intensity=[1, 1e6]), "150,000 tiles"),
        (lambda s: s.make_sound(0, 0, 5, 1), "id must be text"),
        (lambda s: s.make_sound(0, 0, "bang", 1, decay=2), "has decay 1, which conflicts with decay 2"),
        (lambda s: s.apply_stimulus(0, 0, Stimulus("scent", "smoke", 1, 2)), "conflicts with decay 2"),
        (lambda s: s.apply_stimulus(0, 0, Stimulus("pheromone", "trail", 1, half_life=2)), "no half_life"),
        (lambda s: s.apply_stimulus(0, 0, "smoke"), "expected a Stimulus"),
        (lambda s: s.apply_stimuli([(1, 1), (1, NAN)], KINDS[1]), "outside"),
        (lambda s: s.apply_stimuli([(1, 1), (1,)], KINDS[1]), "rows of different lengths"),
        (lambda s: s.apply_stimuli([1, 1], KINDS[1]), "shape"),
        (lambda s: s.apply_stimuli([[1], [1]], KINDS[1]), "rows of x and y"),
        (lambda s: s.apply_stimuli([(1, 1)], KINDS[1], intensity=[1, 2]), "shape"),
        (lambda s: s.apply_stimuli([(1, 1), (2, 2)], KINDS[0], intensity=[1, NAN]), "not nan"),
        (lambda s: s.grid("scnt", "smoke"), "did you mean 'scent'"),
        (lambda s: s.gradient(0, 0, "sound", "bang"), "no gradient"),
        (lambda s: s._restore([["scent", "smoke"]]), "damaged"),
        (lambda _: Stimulus("scent", "a", 1, decay=1, half_life=1), "not both"),
        (lambda _: Stimulus("sound", "a", 1, half_life=1), "a sound has no half_life"),
        (lambda _: Stimulus("scent", "a", 1, speed=1), "a scent has no speed"),
        (lambda _: SenseScape(0, 5), "width"),
        (lambda _: SenseScape(5, 2.5), "height"),
        (lambda _: SenseScape(5, 5, "no"), "wrap"),
    ],
)
def test_bad_input_is_refused_and_changes_nothing(mistake, message):
    scape = SenseScape(20, 10)
    for stimulus in KINDS:
        scape.apply_stimulus(1, 1, stimulus)
    before = saved(scape), scape._channels.export()
    with pytest.raises(AnimatError, match=message):
        mistake(scape)
    assert (saved(scape), scape._channels.export()) == before


@pytest.mark.parametrize(
    "damage",
    [
        lambda s: s.chunk_key.fill(10**6),
        lambda s: s.chunk_key.fill(1),
        lambda s: s.arrays["sound"]["x"].fill(20),
        lambda s: s.arrays["sound"]["speed"].fill(NAN),
        lambda s: setattr(s, "sound_count", 10**6),
        lambda s: s.arrays["field_channel"]["diffusivity"].fill(-1),
    ],
)
def test_damaged_columns_are_refused(damage):
    scape = SenseScape(20, 10)
    for stimulus in KINDS:
        scape.apply_stimulus(1, 1, stimulus)
    damage(scape._state)
    with pytest.raises(AnimatError):
        reloaded(scape)
