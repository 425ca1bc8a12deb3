from tabs import viewing

import animat
from animat.viewer import throttle


def test_a_recorded_run_is_charted_to_its_end_while_its_start_is_shown():
    world = animat.load("forager")
    with world.record() as recording:
        world.step(25)
        world.spawn("Wolf")
        world.step(20)
    with viewing(recording.replay()) as (viewer, tab):
        while (charts := tab.frame()["charts"])["ticks"][-1] < 45:
            pass
        assert charts["ticks"] == [0, 10, 20, 30, 40, 45] and charts["counts"]["Wolf"] == [1, 1, 1, 2, 2, 2]
        assert viewer.world.tick == 0
        tab.ask("seek", tick=22)
        tab.ask("drop", template="Wolf", at=[3, 3])
        charts = tab.frame()["charts"]
        assert charts["ticks"] == [0, 10, 20, 22] and charts["counts"]["Wolf"] == [1, 1, 1, 2]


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
        while (charts := tab.frame()["charts"])["ticks"][-1] < 120:
            pass
    assert charts["measures"] == taken.reindex(charts["ticks"], method="ffill").to_dict("list")
    assert taken["north"].any()
