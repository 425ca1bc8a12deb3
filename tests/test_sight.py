import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from worlds import make

KINDS = [f"Kind{number}" for number in range(11)]


def brute_force(points, radii, size, wrap):
    gaps = np.abs(points[:, None] - points[None])
    if wrap:
        gaps[..., :2] = np.minimum(gaps[..., :2], size - gaps[..., :2])
    near = ((gaps**2).sum(axis=2) <= radii[:, None] ** 2) & (radii[:, None] > 0)
    np.fill_diagonal(near, False)
    return [set(np.flatnonzero(row) + 1) for row in near]


@given(
    seed=st.integers(0, 2**32),
    size=st.tuples(*[st.sampled_from([0.5, 3, 16, 37.5, 100, 1e6])] * 2),
    typical=st.sampled_from([0.25, 2, 5, 1000]),
    wrap=st.booleans(),
    layout=st.sampled_from(["even", "lattice", "one point", "corner"]),
    kinds=st.sampled_from([1, 3, 11]),
)
def test_seen_equals_brute_force(seed, size, typical, wrap, layout, kinds):
    rng, size, count = np.random.default_rng(seed), np.array(size), 120
    world = make({kind: {"senses": {"sight": typical}} for kind in KINDS[:kinds]}, size=size, wrap=wrap)
    level = {
        "even": rng.random((count, 2)) * size,
        "lattice": rng.integers(0, 12, (count, 2)) * typical / 2 % size,
        "one point": np.tile(size / 2, (count, 1)),
        "corner": rng.integers(-16, 16, (count, 2)) / 4 % size,
    }[layout]
    points = np.column_stack([level, rng.choice([0, 0, 0, 2], count)])
    radii = rng.choice([typical, typical, typical * 3, 0, 1e9], count)
    entities = [
        world.spawn(KINDS[rng.integers(kinds)], at=p, sight=r) for p, r in zip(points, radii, strict=True)
    ]
    seen = [[other.id for other in entity.seen()] for entity in entities]
    assert [set(ids) for ids in seen] == brute_force(points, radii, size, wrap)
    assert all(len(ids) == len(set(ids)) for ids in seen)


def test_what_is_seen_follows_each_change_between_ticks():
    rng, world = np.random.default_rng(5), make({"A": {"senses": {"sight": 6}}}, size=(20, 20))
    world.scatter("A", 30)
    world.step()
    for change in range(700):  # more than are ever listed
        ids = world.ids()
        who = world[rng.choice(ids)]
        if change % 3 == 0:
            world.spawn("A", at=rng.uniform(0, 20, 2))
        elif change % 3 == 1:
            who.place(rng.uniform(0, 20, 2))
        else:
            world.remove(who)
        ids, places = world.ids(), world.positions()
        near = np.linalg.norm(places - places[change % len(ids)], axis=1) <= 6
        viewer = world[ids[change % len(ids)]]
        assert [each.id for each in viewer.seen()] == [who for who in ids[near] if who != viewer.id]


@pytest.mark.parametrize(("cone", "facing"), [(90, 0), (90, 90), (180, 225), (300, 10), (0, 0)])
def test_a_cone_keeps_what_is_within_half_its_angle(cone, facing):
    world = make({"Guard": {"senses": {"sight": 10, "cone": cone}}, "Post": {}})
    guard = world.spawn("Guard", at=(50, 50), facing=facing)
    posts = {}
    for angle in range(0, 360, 15):
        posts[angle] = world.spawn(
            "Post", at=(50 + 5 * np.cos(np.radians(angle)), 50 + 5 * np.sin(np.radians(angle)))
        )
    assert set(guard.seen()) == {
        post for a, post in posts.items() if abs((a - facing + 180) % 360 - 180) <= cone / 2
    }


def test_enter_and_leave_events():
    world = make({"Guard": {"senses": {"sight": 3}}, "Cart": {"speed": 1}})
    world.spawn("Guard", at=(50, 50))
    cart, events = world.spawn("Cart", at=(45, 50), name="cart"), []
    world.on("enter", events.append)
    world.on("leave", events.append)
    cart.go_to((60, 50))
    world.step(12)
    cart.place((51, 50))
    world.step()
    world.remove(cart)
    world.step()
    assert [(e.tick, e.kind, e.other) for e in events] == [
        (3, "enter", "cart"),
        (10, "leave", "cart"),
        (13, "enter", "cart"),
        (14, "leave", "cart"),
    ]


def test_seen_can_keep_to_a_template_and_its_heirs():
    world = make({"Eye": {"senses": {"sight": 9}}, "Plant": {}, "Fern": {"extends": "Plant"}})
    eye, _, fern = (world.spawn(kind, at=(5, 5)) for kind in ("Eye", "Eye", "Fern"))
    assert eye.seen("Plant") == [fern]
