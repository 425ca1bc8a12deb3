"""What a behavior gets wrong is reported with its line and its fix, compiled or not."""

import signal
import subprocess
import sys
import textwrap
import time

import pytest
from worlds import make

import animat
from animat import AnimatError

SHEEP = {"speed": 1, "senses": {"sight": 20}, "traits": {"score": 0.0}, "mind": "act"}
both_ways = pytest.mark.parametrize("compiled", [True, False])


def farm(source, compiled=True, sheep=SHEEP, **scope):
    source = "import animat, random, numpy as np\n" + textwrap.dedent(source).strip()
    exec(compile(source, "farm.py", "exec"), scope := scope | {"__name__": "farm"})
    behaviors = [animat.behavior(compiled=compiled)(scope["act"])]
    return make({"Sheep": sheep, "Wolf": {}}, {"all": {"template": "Sheep", "count": 3}}, (9, 9), behaviors)


@both_ways
def test_an_error_names_its_line_in_a_helper(compiled, caplog):
    world = farm(
        """
        def closest(me):
            for other in me.seen("Wolf"):
                best = other
            return best

        def act(me):
            if me.tick == 1:
                me.follow(closest(me))
            if me.tick == 2:
                me.traits.score = me.nearest("Wolf").id
            if me.tick == 3:
                me.traits.score = sum(
                    1 / (other.id - other.id) for other in me.seen())
            if me.tick == 4: me.move((1e99, 0))
            raise KeyError(f"sheep {me.id}")
        """,
        compiled,
    )
    lines = [(5, "UnboundLocal.*'best'"), (11, "Attribute.*'id'"), (14, "ZeroDiv"), (15, "Value")]
    for line, error in [*lines, (16, "KeyError: 'sheep 1'")]:
        with pytest.raises(
            AnimatError, match=rf"^farm.py:{line}: act failed for Sheep#1 on tick \d: {error}"
        ):
            world.step()
    assert "uncompiled" not in caplog.text


@both_ways
def test_what_a_template_never_gave_is_named(compiled, caplog):
    source = """
        def act(me):
            if me.tick == 1: me.move((1, 0))
            if me.tick == 2: me.go_to((1, 0))
            if me.tick == 3: me.seen()
            if me.tick == 4: me.nearest()
            if me.tick == 5: me.traits.score -= 0.1
            if me.tick == 6: me.traits.score /= 2
    """
    bare = {"traits": {"score": {"dice": "1D1+9"}}, "mind": "act"}
    world = farm(source, compiled, bare)
    for fix in ["speed: 1"] * 2 + ["sight: 5"] * 2 + ["score holds whole numbers.*type: float"]:
        with pytest.raises(AnimatError, match=fix):
            world.step()
    world.step()
    assert world[1].get("score") == 5 and "uncompiled" not in caplog.text
    farm(source, compiled, bare | {"speed": 0, "senses": {"sight": 0}}).step(4)


def test_an_error_in_a_method_that_python_wrote_names_the_users_line():
    source = "from dataclasses import *\nP = make_dataclass('P', ['x'], frozen=True)\ndef act(me): P(1).x = 2"
    with pytest.raises(AnimatError, match=r"^farm.py:4: act failed"):
        farm(source, compiled=False).step()


def test_wandering_needs_a_speed():
    with pytest.raises(AnimatError, match=r"Dolly.*speed: 1"):
        make({"Sheep": {"mind": "wander"}}, {"Dolly": {"template": "Sheep"}}).step()


@pytest.mark.parametrize(
    ("line", "fix"),
    [
        ("if me.do(buy): pass", "me.do gives no result.*inside the interaction"),
        ("x = 1 if not me.do(buy, me.nearest() if me.age else None) else 2", "me.do gives no result"),
        ("child = me.reproduce()", "me.reproduce gives the newcomer only in live"),
        ("while me.eat(me.nearest()): pass", "me.outcome"),
        ("me.speed = 2", r"set me\.traits\.speed"),
        ("me.score += 2", r"set me\.traits\.score"),
        ("me.position = (1, 2)", "me.jump_to"),
        ("other = me.nearest(); other.position.x = 1", "other.position is a copy"),
        ("me.traits.score = random.random()", r"use me\.random\(\)"),
        ("me.traits.score = np.random.normal()", r"use me\.normal"),
        ("me.traits.score = rng.uniform(0, 1)", r"use me\.uniform"),
        ("me.traits.score = np.random.default_rng().random()", "inside the behavior"),
        ("me.traits.score = gauss(0, 1)", r"use me\.normal"),
        ("from random import choice; choice([1])", r"use me\.choice"),
        ("random.shuffle([1, 2])", r"use me\.shuffled"),
        ("me.shuffle([1, 2])", "shuffled"),
        ("import random as dice; dice.randint(1, 6)", r"use me\.randint"),
    ],
)
def test_refused_at_load(line, fix):
    start = "rng, gauss, buy = np.random.default_rng(1), random.gauss, animat.interaction(lambda me: True)"
    with pytest.raises(AnimatError, match=f"farm.py:4: in act: .*{fix}"):
        farm(f"{start}\ndef act(me):\n    {line}")


@pytest.mark.parametrize(
    "source",
    [
        "class Dice:\n    def roll(self): return random.random()\ndice = Dice()\ndef act(me): dice.roll()",
        "class Brain: pass\nbrain = Brain()\nbrain.rng = random.Random()\ndef act(me): brain.rng.random()",
        "def roll(rng=np.random.default_rng()): return rng.random()\ndef act(me): roll()",
        "class Plan:\n    def __init__(self): self.x = random.random()\ndef act(me): Plan()",
        "class Dice:\n    roll = staticmethod(lambda: random.random())\ndef act(me): Dice.roll()",
        "def act(me): np.random.default_rng(seed=None).random()",
        "RNGS = {'a': np.random.default_rng()}\ndef act(me): RNGS['a'].random()",
    ],
)
def test_a_generator_is_found_however_it_is_reached(source):
    with pytest.raises(AnimatError, match="neither seeds nor saves"):
        farm(source, compiled=False)


def test_a_generator_that_is_seeded_from_the_creature_repeats():
    source = "def act(me):\n    me.traits.score = np.random.default_rng(me.randint(0, 2**32)).beta(2, 5)"
    one, other = farm(source, compiled=False), farm(source, compiled=False)
    one.step(), other.step()
    assert one.digest() == other.digest()
    assert len(set(one.values("Sheep", "score"))) == 3


def test_a_statement_may_choose_between_intentions():
    world = farm(
        "def act(me):\n    me.age and me.stop()\n    me.move((1, 0)) if me.id else me.die()\n"
        "    return me.face((0, 1))",
        False,
    )
    world.step()
    assert world[1].heading == (0, 1, 0)


@pytest.mark.parametrize(
    "use", ["kept[0].id", "me.follow(kept[0])", "kept[0] in me.seen()", "me.can_touch(kept[0])"]
)
def test_an_entity_kept_past_its_call_is_refused(use):
    world = farm(f"def act(me):\n    kept.append(me.nearest())\n    {use}", False, kept=[])
    world.step()
    with pytest.raises(AnimatError, match=r"farm.py:4: .*no longer valid; keep it in a trait"):
        world.step()


@both_ways
def test_a_helper_cannot_pass_on_a_result_of_do(compiled):
    source = """
        hit = animat.interaction(lambda me: True)
        def attack(me): return me.do(hit)
        def act(me):
            if attack(me): me.die()
    """
    with pytest.raises(AnimatError, match=r"farm.py:5: .*me.do gives no result"):
        farm(source, compiled).step()


def test_a_tile_may_be_kept():
    world = farm("def act(me):\n    kept.append(me.tile)\n    me.jump_to(kept[0])", False, kept=[])
    world.step(2)
    assert len({each.position for each in world}) == 1


def test_writing_into_anothers_list_is_refused():
    sheep = SHEEP | {"traits": {"inbox": {"type": "list", "value": []}}}
    world = farm("def act(me):\n    me.nearest().traits.inbox.append(me.id)", False, sheep)
    with pytest.raises(AnimatError, match=r"read-only; give its phase an `order`"):
        world.step()


def test_the_handle_gives_pythons_own_numbers():
    """NumPy's would divide by zero, round and wrap in other ways than compiled code does."""
    reads = (
        "me.speed, me.tick, me.age, me.seconds, me.need('rest'), me.random(), me.normal(), me.busy, me.room"
    )
    reads += (
        ", me.position.x, me.heading.x, me.distance(me.nearest()), me.tile.cost, me.traits.score, me.empty"
    )
    reads += ", me.randint(1, 2), me.outcome.amount, me.offset_to((1, 1)).x, me.tile.center.x, me.tile.x"
    found = []
    farm(
        f"def act(me):\n    found.extend(({reads}))", False, SHEEP | {"needs": {"rest": {}}}, found=found
    ).step()
    assert {*map(type, found)} == {bool, int, float}


ENDLESS = """
import animat

def search(me):
    tile = me.random_tile()
    while tile.cost < 5: tile = me.random_tile()

@animat.behavior(compiled={compiled})
def spin(me):
    if me.id % {every} == 0:
        search(me)

population = dict(all=dict(template="A", count=5000))
scenario = dict(world=dict(size=[9, 9]), templates=dict(A=dict(mind="spin")), population=population)
world = animat.load(scenario, behaviors=[spin], threads=2)
try:
    print(flush=True)
    world.step()
except KeyboardInterrupt as error:
    print(error)
world.save("torn.animat")
"""


@pytest.mark.parametrize(("compiled", "every"), [(True, 1), (True, 5000), (True, 2500), (False, 1)])
def test_a_second_ctrl_c_ends_an_endless_loop(compiled, every, tmp_path):
    (script := tmp_path / "endless.py").write_text(ENDLESS.format(compiled=compiled, every=every))
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([sys.executable, script], text=True, cwd=tmp_path, **pipes) as process:
        try:
            process.stdout.readline()
            for _ in range(2):
                time.sleep(0.5)
                process.send_signal(signal.SIGINT)
            said, errors = process.communicate(timeout=60)
        finally:
            process.kill()
    assert said.startswith(f"{script}:6: spin was interrupted for A#")
    assert "in the middle of a tick" in errors and "uncompiled" not in errors
    assert not (tmp_path / "torn.animat").exists()
