import math
import textwrap
from pathlib import Path

import numpy as np
import pytest
from worlds import make, python, reloaded

import animat
from animat import AnimatError, Vec
from animat.behaviors.failures import place_of

BOOST = 1.5
TRAITS = {
    "energy": {"uniform": [1, 9]},
    "awake": True,
    "mood": {"one_of": ["calm", "cross"], "value": "calm"},
    "course": [{"uniform": [-1, 1]}, 0.5],
    "friend": "nobody",
}
CRITTER = {
    "speed": 1,
    "senses": {"sight": 6},
    "traits": TRAITS,
    "needs": {"sustenance": {"decay": 0.01}},
    "food": {"value": 0.1},
}


def blend(a, b, share=0.5):
    return a * (1 - share) + b * share


def scuffle(me, other, amount):
    other.traits.energy -= amount
    other.traits.mood = me.traits.mood
    if other.traits.energy < 0:
        other.die()
        me.signal("victory", me.traits.energy)


def everything(compiled):
    """One behavior that uses most of the handle."""
    fight = animat.interaction(compiled=compiled)(scuffle)

    @animat.behavior(compiled=compiled)
    def live(me):
        pull = Vec()
        for other in me.seen("Critter"):
            for berry in me.seen("Berry"):
                pull += me.offset(berry) / 8
            if other.traits.mood != me.traits.mood and other != me.traits.friend:
                me.do(fight, other, me.uniform(0, me.params.harm))
            pull += 0.1 * other.traits.course - other.velocity * 0.01
        me.traits.course = blend(me.traits.course, pull.unit()).rotated(me.normal(0, 5))
        me.traits.mood = "cross" if me.random() < 0.2 else "calm"
        me.traits.awake = not me.traits.awake
        me.traits.energy += math.sin(me.tick) * np.float64(0.25) + len(me.memories) / 64
        if me.traits.friend is None:
            me.traits.friend = me.nearest("Critter")
        berry = me.nearest("Berry")
        if berry and me.need("sustenance") < 0.9 and me.believes(berry, "edible") > 0.5:
            me.eat(berry)
        elif me.outcome.reason == "empty" and me.randint(0, 3) == 0:
            me.wait(2)
        elif not me.busy:
            x, y, _ = me.traits.course * BOOST
            me.move(Vec(x, y))
            me.face(me.choice((Vec(1, 0), Vec(0, 1))))
        for memory in me.memories:
            if memory.is_a("Berry") and memory.kind == "saw empty":
                me.change_need("sustenance", -memory.significance / 1000)
        if me.age % 20 == 19:
            me.reproduce()
            me.sleep(3)

    return live


def critters(behavior, count=60, side=40, **options):
    mind = {"type": "behavior", "run": behavior.name, "beliefs": [{"about": "Berry", "that": "edible"}]}
    population = {
        "critters": {"template": "Critter", "count": count},
        "berries": {"template": "Berry", "count": count // 3},
    }
    templates = {"Critter": {**CRITTER, "mind": mind}, "Berry": {"food": {"regrow": 9}}}
    return make(templates, population, (side, side), [behavior], params={"harm": 2}, **options)


def test_compiled_and_uncompiled_agree_to_the_bit(caplog):
    worlds = [critters(everything(compiled)) for compiled in (True, False)]
    signals = [world.on("signal") for world in worlds]
    for world in worlds:
        world.step(45)
    assert "uncompiled" not in caplog.text
    assert worlds[0].digest() == worlds[1].digest()
    told = [[(event.tick, event.id, event.value) for event in each] for each in signals]
    assert told[0] == told[1] and told[0]


def test_threads_and_snapshots_change_nothing():
    live = everything(True)
    one, three = (critters(live, 4000, 300, threads=threads) for threads in (1, 3))
    one.step(24)
    three.step(12)
    three = reloaded(three, behaviors=[live], threads=3)
    three.step(12)
    assert one.digest() == three.digest()
    with pytest.raises(AnimatError, match="unknown behavior 'live'"):
        reloaded(one)


def test_others_are_seen_as_the_phase_began_and_are_read_only():
    @animat.behavior(compiled=False)
    def swap(me):
        me.traits.energy = me.nearest().traits.energy
        if me.tick == 2:
            setattr(me.nearest().traits, "energy", 0)  # noqa: B010 (which no check at load can see)

    world = make({"Critter": {**CRITTER, "mind": "swap"}}, behaviors=[swap])
    for energy in (1, 2):
        world.spawn("Critter", at=(5, 5), energy=energy)
    world.step()
    assert world.values("Critter", "energy").tolist() == [2, 1]
    with pytest.raises(AnimatError, match="read-only here; give its phase an"):
        world.step()


@animat.interaction
def grab(me, prize):
    if prize.traits.awake:
        prize.traits.awake = False
        me.traits.energy += 1


@animat.behavior
def race(me):
    if me.id == 1:
        me.traits.awake = True
    for other in me.seen():
        if other.id == 1:
            me.do(grab, other)


def test_conflicts_are_settled_fairly():
    world = make({"Critter": {**CRITTER, "needs": {}, "mind": "race"}}, behaviors=[race])
    for _ in range(5):
        world.spawn("Critter", at=(5, 5), energy=0)
    world.step(2000)
    wins = world.values("Critter", "energy")[1:]
    assert wins.sum() == 2000 and abs(wins - 500).max() < 70


def test_each_phase_draws_its_own_lots():
    critter = {**CRITTER, "needs": {}}
    world = make({"Critter": critter}, behaviors=[race], phases=[{"who": "Critter", "mind": "race"}] * 2)
    rivals = [world.spawn("Critter", at=(5, 5), energy=0) for _ in range(3)][1:]
    gains = set()
    for _ in range(40):
        before = rivals[0].get("energy")
        world.step()
        gains.add(rivals[0].get("energy") - before)
    assert gains == {0, 1, 2}


def test_a_turn_may_ask_for_an_interaction_with_everyone():
    @animat.interaction
    def poke(me, other):
        other.traits.energy += 1

    @animat.behavior
    def poke_all(me):
        for other in me.seen():
            me.do(poke, other)

    crowd = {"all": {"template": "Critter", "count": 300, "at": [5, 5], "traits": {"energy": 0}}}
    world = make({"Critter": {**CRITTER, "mind": "poke_all"}}, crowd, behaviors=[poke_all], threads=2)
    world.step(2)
    assert set(world.values("Critter", "energy")) == {2 * 299}


@pytest.mark.parametrize("compiled", [True, False])
def test_a_failure_names_everything_and_leaves_the_world_usable(compiled):
    @animat.behavior(compiled=compiled)
    def stumble(me):
        me.move(Vec(1, 0))
        if me.id == 2 and me.tick == 3:
            me.traits.energy = 1 / (me.tick - 3)
        if me.id == 2 and me.tick == 5:
            me.move(Vec(math.nan, 0))

    world = make({"Critter": {**CRITTER, "mind": "stumble"}}, behaviors=[stumble])
    for name in "ABC":
        world.spawn("Critter", at=(0, 0), name=name)
    with pytest.raises(
        AnimatError, match=r"test_behaviors.py:\d+: stumble failed for B on tick 3: ZeroDivisionError"
    ):
        world.step(10)
    with pytest.raises(AnimatError, match=r"B on tick 5.*NaN"):
        world.step(10)
    world.step()
    assert world.positions()[:, 0].tolist() == [6, 4, 6]


def test_what_cannot_be_compiled_runs_after_one_short_warning(caplog):
    diary = []

    @animat.behavior
    def scribble(me):
        me.move(Vec(1, 0))
        diary.append(me.tick)

    world = make(
        {"Critter": {**CRITTER, "mind": "scribble"}}, {"one": {"template": "Critter"}}, behaviors=[scribble]
    )
    world.step(2)
    (warning,) = (record.getMessage() for record in caplog.records if "uncompiled" in record.getMessage())
    assert diary == [1, 2]
    assert f"test_behaviors.py:{scribble.function.__code__.co_firstlineno + 3}" in warning
    assert "diary" in warning and "\n" not in warning and len(warning) < 400


def test_uncompiled_code_may_reach_the_handle_in_any_way():
    class Scout:
        def count(self, me):
            return len(me.seen())

    scout = Scout()

    @animat.behavior(compiled=False)
    def report(me):
        me.traits.energy = scout.count(me)

    world = make(
        {"Critter": {**CRITTER, "mind": "report"}},
        {"all": {"template": "Critter", "count": 4, "at": [1, 1]}},
        behaviors=[report],
    )
    world.step()
    assert set(world.values("Critter", "energy")) == {3}


def test_a_behavior_may_not_call_the_world():
    @animat.behavior(compiled=False)
    def meddle(me):
        world.spawn("Critter")

    world = make(
        {"Critter": {**CRITTER, "mind": "meddle"}}, {"one": {"template": "Critter"}}, behaviors=[meddle]
    )
    with pytest.raises(AnimatError, match="can't use the world"):
        world.step()
    assert world.count() == 1


@pytest.mark.parametrize(
    ("line", "suggestion"),
    [
        ("me.traits.enrgy += 1", "energy"),
        ("me.traits.enrgy = 1", "energy"),
        ("me.nearest('Criter')", "Critter"),
        ("me.nearest().is_a('critter')", "Critter"),
        ("me.need('sustenence')", "sustenance"),
        ("me.params.harms", "harm"),
        ("me.traits.mood == 'cros'", "cross"),
        ("me.traits.mood = 'clam'", "calm"),
        ("me.believes(me, 'edibel')", "edible"),
        ("me.neerest()", "nearest"),
        ("me.traits.mood in ('calm', 'cros')", "cross"),
        ("me.outcome.status == 'faild'", "failed"),
        ("own = me.traits; own.enrgy = 1", "energy"),
        ("given = me.params; me.traits.energy = given.harms", "harm"),
        ("alias = me; alias.neerest()", "nearest"),
    ],
)
def test_a_misspelling_is_an_error_at_load(line, suggestion):
    scope = {}
    exec(compile(f"def typo(me):\n    if me.tick > 99:\n        {line}", "farm.py", "exec"), scope)
    with pytest.raises(AnimatError, match=f"farm.py:3: in typo: .*did you mean '{suggestion}'"):
        critters(animat.behavior(scope["typo"]))


def test_phases_run_in_order_and_each_sees_the_last():
    @animat.behavior(compiled=False)
    def advance(me):
        me.move(Vec(1, 0))

    @animat.behavior(compiled=False)
    def measure(me):
        me.traits.energy = me.nearest().position.x

    templates = {"Runner": {"speed": 1}, "Judge": CRITTER, "Walker": {"speed": 1}}
    phases = [
        {"who": "Runner", "mind": "advance"},
        {"who": "Judge", "mind": "measure"},
        {"who": "Runner", "mind": "advance"},
    ]
    world = make(templates, behaviors=[advance, measure], phases=phases)
    runner, judge, walker = (
        world.spawn(kind, at=(0, y)) for kind, y in zip(templates, (0, 0, 50), strict=True)
    )
    walker.go_to((9, 50))
    world.step(2)
    assert (runner.position.x, judge.get("energy"), walker.position.x) == (4, 3, 2)


def test_edits_to_a_behavior_a_helper_or_a_constant_never_run_old_code(tmp_path):
    (tmp_path / "s.yaml").write_text(
        "world: {size: [99, 9]}\ntemplates: {A: {speed: 99, mind: go}}\n"
        "population: {a: {template: A, at: [0, 0]}}"
    )
    files = {
        "helpers.py": "STEPS = (1, 23)\ndef stride():\n    return STEPS[0] + 0\n",
        "go.py": "import animat, helpers\n@animat.behavior\ndef go(me):\n"
        "    me.move(animat.Vec(helpers.stride() * 1, 0))\n",
    }

    def run():
        for name, text in files.items():
            (tmp_path / name).write_text(text)
        result = python(
            "-m", "animat", "run", "s.yaml", "--with", "go.py", "--ticks", 1, "--follow", "a", cwd=tmp_path
        )
        assert "uncompiled" not in result.stderr
        return result.stdout.split("on tick 1: at (")[1].split(",")[0], "compiling" in result.stderr

    assert run()[0] == "1" and run() == ("1", False)
    for name, old, new, expected in [
        ("helpers.py", "1, 23", "12, 3", "12"),
        ("helpers.py", "+ 0", "+ 1", "13"),
        ("go.py", "* 1", "* 2", "26"),
    ]:
        files[name] = files[name].replace(old, new)
        assert run()[0] == expected


def test_redefining_in_a_notebook_never_runs_old_code():
    cell = """
        @animat.behavior
        def go(me):
            me.move(animat.Vec(PACE, 0))
    """
    scope = {"animat": animat, "PACE": 1.0}
    exec(textwrap.dedent(cell), scope)
    for pace in (1.0, 2.0):
        scope["PACE"] = pace
        world = make(
            {"A": {"speed": 9, "mind": "go"}}, {"a": {"template": "A", "at": [0, 0]}}, behaviors=[scope["go"]]
        )
        world.step()
        assert world["a"].position.x == pace


def test_vectors_do_arithmetic_from_either_side():
    v = Vec(3, 4)
    assert (2 * v, v / 2, -v, np.float64(2) * v, v - v) == (
        (6, 8, 0),
        (1.5, 2, 0),
        (-3, -4, 0),
        (6, 8, 0),
        (0, 0, 0),
    )
    assert isinstance(np.float64(2) * v, Vec)
    assert (v.length, Vec().unit(), tuple(v), np.asarray(v).shape) == (5, Vec(), (3, 4, 0), (3,))
    assert tuple(Vec(1, 0).rotated(90)) == pytest.approx((0, 1, 0))


@pytest.mark.parametrize("compiled", [True, False])
def test_offset_and_distance_take_a_place_as_they_do_an_entity(compiled, caplog):
    @animat.behavior(compiled=compiled)
    def survey(me):
        me.traits.way = me.offset((97, 5))
        me.traits.gap = me.distance(me.traits.home) if me.distance([97.0, 5.0]) < 6 else -1

    traits = {"home": [4, 97], "way": [0, 0], "gap": 0}
    world = make({"Surveyor": {"traits": traits, "mind": "survey"}}, behaviors=[survey], wrap=True)
    surveyor = world.spawn("Surveyor", at=(1, 1))
    world.step()
    assert (surveyor.get("way"), surveyor.get("gap")) == (Vec(-4, 4), 5) and "uncompiled" not in caplog.text


def test_a_float_trait_that_is_used_as_an_index_gets_the_fix(caplog):
    @animat.behavior
    def patrol(me):
        me.traits.leg = (1, 2, 0)[me.traits.leg]

    make({"Guard": {"traits": {"leg": 0}, "mind": "patrol"}}, behaviors=[patrol])
    assert "{type: int, value: 0}" in caplog.text


def test_an_error_names_the_users_line_when_another_installation_compiled_the_engine():
    engine = {}
    exec(compile("def fail(): 1 / 0", str(Path("/other/animat/behaviors/effects.py")), "exec"), engine)
    with pytest.raises(ZeroDivisionError) as caught:
        engine["fail"]()
    assert place_of(animat.behavior(lambda me: None), caught.value).startswith(__file__)
