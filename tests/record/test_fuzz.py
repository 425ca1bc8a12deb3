import random

import pytest
from fair import fair
from fuzzing import WORLDS, Victim, survives

CASES_EACH = 60


@pytest.mark.parametrize("name", WORLDS)
def test_a_spoiled_snapshot_is_refused_or_runs(name, critters):
    victim = Victim(WORLDS[name]())
    cases = random.Random(name).sample(list(victim.cases()), CASES_EACH)
    assert {survives(victim.spoiled(case)) for case in cases} == {True, False}


@pytest.mark.parametrize(
    ("name", "case"),
    [
        ("foragers", ("plan_options", ("age",), "all", 1e19)),
        ("foragers", ("unreported", (), "all", 2)),
        ("foragers", ("destination", (), "all", -1)),
        ("foragers", ("velocity", (), "all", 1e308)),
        ("foragers", ("level_tick", (), "all", -(2**63))),
        ("torchlight", ("key_attraction", (), "all", -1e308)),
        ("glen", ("field_channel", ("decay",), "all", -1e308)),
    ],
)
def test_values_that_would_overflow_or_mislead_are_refused(name, case):
    assert not survives(Victim(WORLDS[name]()).spoiled(case))


def test_a_mind_chooses_among_its_options_however_badly_they_score():
    cases = ("beliefs", ("strength",), "all", 1e5), ("position", (), "all", 0)
    assert survives(Victim(WORLDS["forager"]()).spoiled(*cases))


def test_the_largest_numbers_diffuse_without_overflow():
    assert survives(Victim(fair()).spoiled(("tile_data", (), "all", -1e308)))


def test_the_fuzzer_notices_a_missing_check(monkeypatch):
    monkeypatch.setattr("animat.record.restoring.check_world", lambda *_: None)
    with pytest.raises(IndexError):
        survives(Victim(WORLDS["forager"]()).spoiled(("belief_count", (), "all", 999)))
