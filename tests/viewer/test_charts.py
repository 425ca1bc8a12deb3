"""The charts' numbers. The tables that a run writes are the oracle."""

import io
import math

import numpy as np
import pandas as pd
from tabs import hurry, viewing
from worlds import make

import animat
from animat.viewer import series, throttle
from animat.viewer.charts import as_csv, lines
from animat.viewer.timeline import Timeline


def charted_to(tab, tick, template):
    while (charts := tab.frame()["charts"])["counts"][template][-1][0] < tick:
        pass
    return charts


def points(column):
    return [[tick, value] for tick, value in column.items()]


def test_a_recorded_run_is_charted_to_its_end_while_its_start_is_shown():
    world = animat.load("forager")
    with world.record() as recording:
        world.step(25)
        world.spawn("Wolf")
        world.step(20)
    with viewing(recording.replay()) as (viewer, tab):
        assert charted_to(tab, 45, "Wolf")["counts"]["Wolf"] == [[t, 1 + (t >= 25)] for t in range(46)]
        assert viewer.world.tick == 0
        tab.ask("seek", tick=22)
        tab.ask("drop", template="Wolf", at=[3, 3])
        assert tab.frame()["charts"]["counts"]["Wolf"] == [*([t, 1] for t in range(23)), [22, 2]]


def flies(**keys):
    """One dies on each tick, or nearly."""
    measure = {"every": 10, "columns": {"deaths": {"events": "death"}, "=left": {"count": "Fly"}}}
    fly = {"lifespan": {"uniform": [1, 60]}, "speed": "$pace"}
    params = {"pace": {"value": 1, "min": 0, "max": 5}}
    return make(
        {"Fly": fly}, {"all": {"template": "Fly", "count": 60}}, measure=measure, params=params, **keys
    )


def test_events_are_counted_whole_across_patches_and_branches():
    table = flies().run(50)
    with viewing(flies()) as (_, tab):
        for tick, pace in ((13, 2), (17, 3), (17, 4), (30, 5)):
            hurry(tab, tick)
            tab.ask("slide", param="pace", value=pace)
        hurry(tab, 45)
        tab.ask("seek", tick=25)
        tab.ask("wall", tiles=[[1, 1]], solid=True)
        charts = hurry(tab, 50)["charts"]
    assert charts["measures"] == {name: points(table[name]) for name in table}
    assert charts["marks"] == [[13, "pace = 2"], [17, "pace = 4"]]


def test_ticks_that_a_program_steps_are_charted_and_names_in_the_csv_stay_text():
    timeline = Timeline(world := flies(), 0)
    world.step(30)
    frame = pd.read_csv(io.BytesIO(as_csv(timeline)), index_col="tick")
    assert frame["'=left"].dropna().tolist() == flies().run(30)["=left"].tolist()
    assert frame["Fly count"].tolist() == flies().run(30, every=1)["=left"].tolist()


def test_what_has_yet_to_be_surveyed_is_a_gap():
    with (world := flies()).record() as recording:
        world.step(30)
    timeline = Timeline(recording.replay(), 0)
    for _ in range(3):
        timeline.survey()
    timeline.seek(20)
    timeline.carry_on(timeline.shown.copy(), 0)
    assert [(tick, math.isnan(count)) for tick, count in lines(timeline)["counts"]["Fly"]] == [
        *((0, False), (1, False), (2, False), (20, True), (20, False))
    ]


def test_a_recording_keeps_the_measures_that_only_its_table_has(tmp_path):
    def squared(world):
        return world.tick**2

    world = make(
        {"Hen": {}}, measure={"columns": {"x": {"function": "squared"}}}, behaviors=[animat.measure(squared)]
    )
    with world.record(tmp_path / "run", tables="parquet"):
        world.step(4)
    timeline = Timeline(animat.replay(tmp_path / "run", behaviors=[animat.measure(squared)]), 0)
    timeline.survey()
    assert lines(timeline)["measures"] == {"x": [[tick, tick**2] for tick in range(5)]}


def test_a_long_line_keeps_its_peaks_its_gaps_and_the_tick_that_is_shown():
    values = np.random.default_rng(1).normal(size=10_001)
    values[7000] = np.nan
    whole = np.column_stack([np.arange(10_001) * 3, values])
    kept = series.outline(whole, 3 * 4321 + 1)
    rows = (kept[:, 0] / 3).astype(int)
    assert len(kept) < 500 and np.array_equal(kept, whole[rows], equal_nan=True)
    assert {0, 4321, 7000, 10_000, np.nanargmin(values), np.nanargmax(values)} <= {*rows}


def test_rows_that_take_too_much_room_are_thinned_and_stay_true(monkeypatch):
    monkeypatch.setattr(series, "MOST_CELLS", 100)
    kept = series.Series()
    for tick in range(1000):
        kept.add(tick, {"x": tick * 2})
    ticks, values = series.columns([*kept.until(1000)])["x"].T
    assert 20 < len(ticks) <= 51 and (values == ticks * 2).all() and np.diff(ticks).max() <= 64


def test_work_that_is_slow_only_once_is_not_put_off(monkeypatch):
    now, share, due = [0.0], throttle.Throttle(), []
    monkeypatch.setattr(throttle.time, "perf_counter", lambda: now[0])
    for seconds in (5, 0.001, 5, 5):
        with share.spent():
            now[0] += seconds
        now[0] += 0.1
        due.append(share.due)
    assert due == [True, True, True, False]


def test_a_recorded_run_has_its_measures_charted_as_they_were_taken():
    world = animat.load("double_bridge")
    with world.record(every=25) as recording:
        taken = world.run(120)
    with viewing(recording.replay()) as (_, tab):
        charts = charted_to(tab, 120, "Ant")
    assert charts["measures"] == {name: points(taken[name]) for name in taken}
    assert taken["north"].any()
