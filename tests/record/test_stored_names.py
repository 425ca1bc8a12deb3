"""Files and digests depend on what a world is, and not on how the code names or lays out its columns."""

import io

import numpy as np
import pytest
from kept import as_format_2

import animat
from animat import AnimatError, registry
from animat.core.checksums import checksum
from animat.core.columns import Columns, Record, Role, column, field, records, scalar
from animat.core.entities import ComponentTable, Entities
from animat.record.contents import capture
from animat.record.restoring import fill
from animat.record.runs.inputs import Codec
from animat.record.snapshot import write
from animat.runtime.plugin import Plugin

SCENARIO = {
    "world": {"size": [9, 9]},
    "templates": {"Hen": {}, "Rock": {}},
    "population": {"A": {"template": "Rock"}, "B": {"template": "Hen"}, "C": {"template": "Rock"}},
}


class Egg(Record):
    laid = field(np.int64, doc="")
    weight = field(np.float64, doc="")


class Before(Entities):
    clucks = scalar(int, "")
    mood = column(np.int64, "entities", doc="")
    egg = records(Egg, "entities", doc="")


class LaterEgg(Record):
    grams = field(np.float64, doc="", stored="weight")
    color = field(np.uint8, doc="")
    laid = field(np.int32, doc="")


class After(Entities):
    """Everything is renamed, retyped, reordered and moved to a table that only hens have, or is new."""

    hen_table = ComponentTable("hens", "hen", "is_hen")
    hens = scalar(int, "", Role.DERIVED)
    hen = column(np.int32, "entities", doc="", role=Role.DERIVED)
    is_hen = column(np.bool_, "templates", doc="", role=Role.MODEL)
    cackles = scalar(int, "", stored="clucks")
    last_egg = records(LaterEgg, "hens", doc="", stored="egg")
    temper = column(np.int8, "hens", doc="", stored="mood")
    feathers = column(np.float64, "entities", 4, doc="")


@pytest.fixture
def use(own_plugins):
    """Makes new worlds have a class of columns."""

    def register(declared):
        @registry.register
        class Hens(Plugin):
            name, columns = "hens", declared
            used_by = classmethod(lambda cls, model: True)

            @classmethod
            def configure(cls, s, model):
                if declared is After:
                    s.is_hen[model.templates["Hen"]] = True

    return register


def loaded(contents):
    write(contents, file := io.BytesIO())
    return animat.load(io.BytesIO(file.getvalue()))


def test_renamed_and_moved_columns_keep_their_values_and_the_digest(use):
    use(Before)
    world = animat.load(SCENARIO)
    s, blank = world._engine.state, world.digest()
    row = world._engine.lookup.row("B")
    s.clucks, s.mood[row], s.egg[row] = 5, -3, (7, 61.5)
    contents = as_format_2(world)
    use(After)
    for later in (first := loaded(contents), first.copy()):
        t = later._engine.state
        assert (t.cackles, t.temper[0], t.last_egg[0].grams, t.last_egg[0].laid) == (5, -3, 61.5, 7)
        assert later.digest() == world.digest() != blank


def test_what_nothing_claims_is_refused():
    world = animat.load(SCENARIO)
    contents = capture(world._engine)
    contents.columns["mood"] = np.zeros(3)
    with pytest.raises(AnimatError, match="column 'mood', which nothing"):
        loaded(contents)
    contents = capture(world._engine)
    contents.header["scalars"]["clucks"] = 0
    with pytest.raises(AnimatError, match="scalar 'clucks', which nothing"):
        loaded(contents)
    contents = capture(world._engine)
    contents.header["plugins"]["turns"] = {}
    with pytest.raises(AnimatError, match="plugin 'turns', which nothing"):
        loaded(contents)
    with pytest.raises(AnimatError, match="field of egg 'weight', which nothing"):
        fill("egg", np.zeros(1, [("laid", "i8")]), np.zeros(1, Egg.dtype))


def test_two_columns_cannot_share_a_stored_name():
    with pytest.raises(AnimatError, match="mood and temper"):

        class Both(Columns):
            mood = column(np.int8, 1, doc="")
            temper = column(np.int8, 1, doc="", stored="mood")


def test_a_checksum_tells_every_value_and_its_place():
    s, ids = animat.load(SCENARIO)._engine.state, np.array([4, 9])
    cells = np.array([[[1, -2], [0, 3]], [[5, 0], [0, 0]]])
    same = [
        checksum(s, "x", cells, ids),
        checksum(s, "x", cells.astype(np.int16), ids),
        checksum(s, "x", cells[::-1].copy(), ids[::-1].copy()),
        checksum(s, "x", np.pad(cells, (0, 1)), np.array([4, 9, 11])),
    ]
    others = [checksum(s, "y", cells, ids), checksum(s, "x", cells, ids + 1), checksum(s, "x", -cells, ids)]
    others += [checksum(s, "x", np.flip(cells, axis).copy(), ids) for axis in range(3)]
    others += [checksum(s, "x", cells ^ (1 << bit), ids) for bit in range(63)]
    assert len({*same}) == 1 and len({*same, *others}) == 1 + len(others)


def test_a_trait_that_a_template_shares_is_in_the_digest():
    assert len({animat.load(SCENARIO, overrides={"templates.Hen.speed": n}).digest() for n in (1, 2)}) == 2


def test_giving_a_trait_a_column_changes_no_digest():
    world = animat.load(SCENARIO, overrides={"templates.Hen.speed": 2})
    before = world.digest()
    world["B"].set("speed", 3)
    assert world.digest() != before
    world["B"].set("speed", 2)
    assert world.digest() == before


def test_recordings_know_every_command_by_the_name_that_it_was_released_with():
    released = """AddKey Answer Cancel DropKey Eat Emit Face Follow GoTo HandBack Initialize Input Intend
    IntendAll Place PlaceAll PutIn Remove Schedule Set SetLayers SetTile Signal Spawn Stimulate Stop TakeOver
    Tell TradeKey TurnOrder Wait"""
    assert {*released.split()} <= Codec(None, None)._specs.keys()
