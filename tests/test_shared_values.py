"""Globals, and arrays as traits and as globals."""

import io

import numpy as np
import pytest
from worlds import make, reloaded

import animat
from animat import AnimatError, Vec

GLOBALS = {
    "price": 1.5,
    "sales": {"type": "int", "value": 0, "min": 0},
    "open": True,
    "season": {"one_of": ["wet", "dry"]},
    "wind": [1, 0],
    "mayor": {"type": "entity", "value": "ann"},
    "history": {"type": "array", "shape": 3, "uniform": [1, 2]},
    "payoffs": {"type": "array", "value": [[3, 0], [5, 1]]},
    "news": {"type": "list", "value": ["calm"]},
}
TRAITS = {"genes": {"type": "array", "shape": [2, 3], "uniform": [-1, 1]}, "paid": 0, "copied": 0}


@animat.behavior
def shop(me):
    if me.globals.open and me.globals.season == "wet":
        me.traits.paid += me.globals.price * me.globals.payoffs[1, 0] + me.globals.wind.x
    me.traits.copied = me.globals.mayor.traits.genes[0].sum()
    me.traits.genes[0, me.globals.sales % 3] += 0  # the global is only an index
    me.traits.genes *= 2
    me.traits.genes[1] = me.globals.history
    me.do(sell)


@animat.interaction
def sell(me):
    me.globals.sales += 1


@animat.behavior
def review(world):
    world.globals.price *= 2
    world.globals.history = np.roll(world.globals.history, 1)
    world.globals.history[0] = world.globals.sales
    if world.tick == 2:
        world.globals.season = "dry"
        world.globals.payoffs = [[1, 2], [3, 4]] if world.globals.open else [[1, 2, 3], [4, 5, 6]]


def town(behaviors=(shop, review), **rest):
    population = {"ann": {"template": "Buyer"}, "others": {"template": "Buyer", "count": 4}}
    phases = [{"who": "Buyer", "mind": "shop"}, {"world": "review"}]
    templates = {"Buyer": {"traits": TRAITS}}
    return make(templates, population, behaviors=behaviors, **{"phases": phases, "globals": GLOBALS} | rest)


def plain(world):
    return {name: np.asarray(value).tolist() for name, value in world.globals.items() if name != "wind"}


def test_behaviors_read_globals_and_live_code_sets_them(caplog):
    worlds = town(), town([animat.behavior(compiled=False)(each.function) for each in (shop, review)])
    for world in worlds:
        genes, history = world.values("Buyer", "genes"), world.globals["history"]
        assert genes.shape == (5, 2, 3) and len({*genes.ravel()}) == 30 and abs(genes).max() <= 1
        assert len({*history}) == 3 and 1 <= history.min() <= history.max() <= 2
        world.step(3)
        assert world.values("Buyer", "paid").tolist() == [1.5 * 5 + 1 + 3 * 5 + 1] * 5
        assert world.values("Buyer", "copied") == pytest.approx(4 * genes[0, 0].sum())
        assert (world.values("Buyer", "genes")[:, 0] == 8 * genes[:, 0]).all()
        assert world["ann"].get("genes")[1].tolist() == [10, 5, history[0]]
        assert plain(world) == {
            **{"price": 12, "sales": 15, "open": True, "season": "dry", "mayor": 1, "news": ["calm"]},
            **{"history": [15, 10, 5], "payoffs": [[1, 2], [3, 4]]},
        }
    assert worlds[0].digest() == worlds[1].digest() and "uncompiled" not in caplog.text


def test_setting_a_global_is_recorded_saved_and_exported(tmp_path):
    world = town(timeline=[{"tick": 3, "globals": {"price": 100}}])
    with world.record(tmp_path / "run"):
        world.step()
        before = world.digest()
        world.globals["news"] = ["storm", 2]
        assert world.digest() != before
        world.globals.update(history=np.array([1, np.inf, 3]), wind=Vec(0, 2), mayor=world[2])
        world.step(2)
    assert (world.globals["price"], world.globals["wind"]) == (200, Vec(0, 2))
    given = {"behaviors": [shop, review]}
    assert animat.replay(tmp_path / "run", **given).seek(3).digest() == world.digest()
    assert reloaded(world, **given).digest() == world.copy().digest() == world.digest()
    exported = animat.load(io.BytesIO(world.to_xml().encode()), **given)
    assert plain(exported) == plain(world)
    assert (exported.values("Buyer", "genes") == world.values("Buyer", "genes")).all()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda w: w.globals.update(price=9, history=[1, 2]), r"shape \(3,\), got one of shape \(2,\)"),
        (lambda w: w.globals.update(price=9, mayor="bob"), "unknown entity 'bob'"),
        (lambda w: w.globals.update(sales=-1), "at least 0"),
        (lambda w: w.globals.update(prise=1), "did you mean 'price'"),
        (lambda w: w.globals["history"].__setitem__(0, 1), r'assign to world.globals\["history"\]'),
        (lambda w: w.globals["news"].append(1), r'assign to world.globals\["news"\]'),
        (lambda w: setattr(w.globals, "price", 1), r'assign to world.globals\["price"\]'),
        (lambda w: w["ann"].set("genes", np.ones((3, 2))), r"shape \(2, 3\), got one of shape \(3, 2\)"),
        (lambda w: w["ann"].set("genes", [[1, 2, 3], [4]]), "not all the same length"),
        (lambda w: w["ann"].get("genes")[0].__setitem__(0, 1), "call entity.set"),
        (lambda w: w.spawn("Buyer", genes=1), "got a single number"),
    ],
)
def test_a_refused_change_leaves_the_world_as_it_was(change, message):
    before = (world := town()).digest()
    with pytest.raises(AnimatError, match=message):
        change(world)
    assert world.digest() == before


def test_compiled_code_refuses_an_array_of_the_wrong_shape():
    world = town(globals=GLOBALS | {"open": False})
    with pytest.raises(
        AnimatError, match=r"review failed on tick 2: .*payoffs takes an array of shape \(2, 2\)"
    ):
        world.step(2)
    assert world.globals["payoffs"].tolist() == [[3, 0], [5, 1]]


def sets(me):
    me.globals.price = 1


def sets_items(me):
    me.globals.payoffs[0][1:] += 1


def sets_through_a_name(me):
    history = me.globals.history
    history[0] = 1


def scales_anothers(me):
    genes = me.globals.mayor.traits.genes
    genes *= 2


def misspells(me):
    me.traits.paid = me.globals.prise


def invents_a_word(me):
    me.traits.paid = me.globals.season == "damp"


def subscripts(me):
    me.traits.paid = me.globals["price"]


@pytest.mark.parametrize(
    ("function", "line", "message"),
    [
        (sets, 1, "the global price is read-only .* give its phase an `order`"),
        (sets_items, 1, "the global payoffs is read-only"),
        (sets_through_a_name, 2, "read-only .* give its phase an `order`"),
        (scales_anothers, 2, "read-only .* give its phase an `order`"),
        (misspells, 1, "did you mean 'price'"),
        (invents_a_word, 1, "unknown choice of global season 'damp'"),
        (subscripts, 1, "write .globals.price"),
    ],
)
def test_mistakes_are_errors_at_load(function, line, message):
    with pytest.raises(AnimatError, match=f"py:{function.__code__.co_firstlineno + line}: .*{message}"):
        town([animat.behavior(function)], phases=[{"who": "Buyer", "mind": function.__name__}])


@pytest.mark.parametrize("function", [sets_items, scales_anothers])
def test_an_ordered_phase_may_make_those_writes(function, caplog):
    phases = [{"who": "Buyer", "mind": function.__name__, "order": "random"}]
    world = town([animat.behavior(function)], phases=phases)
    genes = world["ann"].get("genes")
    world.step()
    assert world.globals["payoffs"][0, 1] == (5 if function is sets_items else 0)
    assert (world["ann"].get("genes") == genes * (1 if function is sets_items else 32)).all()
    assert "uncompiled" not in caplog.text


def test_uncompiled_code_cannot_change_anothers_array():
    function = animat.behavior(compiled=False)(scales_anothers)
    world = town([function], phases=[{"who": "Buyer", "mind": "scales_anothers"}])
    genes = world.values("Buyer", "genes")
    with pytest.raises(AnimatError, match="read-only"):
        world.step()
    assert (world.values("Buyer", "genes") == genes).all()


def test_a_list_is_a_global_for_uncompiled_code():
    @animat.behavior(compiled=False)
    def report(world):
        world.globals.news.append(world.tick if world.tick < 3 else object())

    world = town([report], phases=[{"world": "report"}])
    with pytest.raises(AnimatError, match="on tick 3, the global news: expected a number"):
        world.step(3)
    assert reloaded(world, behaviors=[report]).globals["news"] == ["calm", 1, 2]


@pytest.mark.parametrize(
    ("declared", "message"),
    [
        ({"type": "array"}, "needs a shape"),
        ({"type": "array", "shape": [0]}, "shape"),
        ({"type": "array", "shape": [2], "value": [1, 2, 3]}, r"shape \(2,\), got one of shape \(3,\)"),
        ({"type": "array", "shape": [10**6, 10**6]}, "at most 4 axes and 1,000,000 numbers"),
        ({"type": "array", "shape": [101, 100]}, "at most 10,000 numbers"),
        ({"type": "array", "shape": [3, 2]}, "in another template, A"),
        ({"shape": [2], "value": 1}, "shape goes with `type: array`"),
    ],
)
def test_a_faulty_array_is_refused(declared, message):
    with pytest.raises(AnimatError, match=f"templates.B.traits.genes: .*{message}"):
        make({"A": {"traits": TRAITS}, "B": {"traits": {"genes": declared}}})


def test_children_inherit_arrays_with_any_mutation():
    traits = TRAITS | {"culture": {"type": "array", "shape": 400, "choice": [0, 5]}}
    template = {"traits": traits, "reproduction": {"every": 2}, "mutation": {"culture": 0.1}}
    world = make(
        {"A": template}, {"a": {"template": "A", "initializer": {"traits": {"genes": {"dice": "D6"}}}}}
    )
    while world.count() < 2:
        world.step()
    genes, culture = world.values("A", "genes"), world.values("A", "culture")
    assert (genes[0] == genes[1]).all() and {*genes.ravel()} <= {1, 2, 3, 4, 5, 6} and genes.std() > 0
    assert {*culture[0]} == {0, 5} and (culture[1] - culture[0]).std() == pytest.approx(0.1, rel=0.15)
    assert (world.table()["genes"][2] == genes[1]).all()


def test_globals_are_measured_overridden_and_swept():
    world = town()
    columns = {name: {"global": name} for name in ("sales", "season", "payoffs", "wind")}
    tables = {"buyers": {"rows": "Buyer"}}
    last = world.run(9, measure=columns, tables=tables, stop={"global": "season", "equals": "dry"}).iloc[-1]
    assert (world.tick, last["sales"], last["season"], last["payoffs.1.0"], last["wind.x"]) == (
        2,
        10,
        "dry",
        3,
        1,
    )
    assert world.measured.tables["buyers"]["genes"].iloc[0].startswith("[[")
    changed = world.restarted({"globals.sales": 7, "globals.history": [4, 5, 6]})
    assert type(changed.globals["sales"]) is int and changed.globals["history"].tolist() == [4, 5, 6]
    for path, value, message in [("sales", -1, "at least 0"), ("prise", 1, "did you mean 'price'")]:
        with pytest.raises(AnimatError, match=message):
            world.restarted({f"globals.{path}": value})
    scenario = {"world": {"size": [5, 5]}, "globals": {"g": 0}, "ticks": 1}
    swept = animat.sweep(
        scenario, vary={"globals.g": [1, 2]}, measure={"m": {"global": "g"}}, seeds=1, workers=1
    )
    assert swept.table["m"].tolist() == [1, 2]
