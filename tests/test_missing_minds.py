"""Tests are skipped for a missing mind only while one is missing, and only for that cause."""

import missing_minds
import pytest
from missing_minds import absence

import animat
from animat.registry import registered


def test_nothing_is_skipped_while_every_mind_is_registered(pytestconfig):
    unregistered = set(missing_minds.MINDS) - {plugin.name for plugin in registered()}
    assert set(missing_minds.MISSING) == unregistered
    assert pytestconfig.pluginmanager.is_registered(missing_minds) == bool(unregistered)


@pytest.mark.parametrize(
    "source",
    [
        "no_such_example",
        {"world": {"size": [5, 5]}, "templates": {"A": {"mind": {"type": "absent"}}}},
        {"world": {"size": [5, 5]}, "templates": {"A": {"mind": "absent_forager"}}},
    ],
)
def test_asking_for_what_is_not_installed_is_recognized(source):
    with pytest.raises(animat.AnimatError) as caught:
        animat.load(source)
    assert absence(caught.value, ["absent"])
    assert not absence(caught.value, [])


def test_other_failures_are_not():
    assert not absence(AssertionError("assert 'keylock' in names"), ["keylock"])
    assert not absence(ImportError("No module named 'animat.minds.subsumption'"), ["keylock"])
