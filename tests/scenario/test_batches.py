"""Long runs of single entities are read by column, and must come out as they would one by one."""

import random

import pytest
from worlds import make, reloaded

from animat import AnimatError
from animat.model.starts import batches

TRAITS = {
    "hp": {"type": "int", "min": 0, "value": 3},
    "title": {"type": "str", "initializer": {"choice": ["Sir", "Dame"]}},
    "mood": {"one_of": ["calm", "cross"]},
    "home": [0, 0],
    "foe": "nobody",
    "shy": False,
}
TEMPLATES = {
    "Elf": {
        "speed": {"uniform": [1, 2]},
        "needs": {"thirst": {"decay": 0.01}},
        "traits": TRAITS,
        "capacity": 9,
    },
    "Orc": {"extends": "Elf", "mind": "wander", "bulk": 1},
}
VALUES = {"hp": 7, "title": "Dr", "mood": "cross", "home": [1, 2], "foe": "n50", "shy": True, "thirst": 0.5}
VALUES |= {"thirst.decay": 0.1, "reach": 2, "lifespan": 5}


def population(seed, count=80):
    chance, entries = random.Random(seed), {}
    for n in range(count):
        options = {
            "at": [chance.uniform(0, 99), n, 2.5][: 2 + n % 2],
            "facing": n,
            "state": "run",
            "count": 1,
        }
        entry = {key: options[key] for key in options if chance.random() < 0.5 and (key, n) != ("count", 50)}
        entry["traits"] = dict(chance.sample(sorted(VALUES.items()), chance.randrange(4)))
        entries[f"n{n}"] = {"template": chance.choice(list(TEMPLATES)), **entry} | (
            {"id": 3 * n + 1} if seed % 2 else {}
        )
    return entries | {"pet": {"template": "Orc", "inside": "n50"}}


@pytest.mark.parametrize("seed", range(6))
def test_by_column_is_the_same_as_one_by_one(seed, monkeypatch):
    def load():
        return make(
            TEMPLATES, population(seed), layers={"solid": {"value": True, "share": 0.001 * (seed > 3)}}
        )

    reads = []
    monkeypatch.setattr(
        "animat.model.starts.plan.by_column",
        lambda *given: reads.append(batches.by_column(*given)) or reads[-1],
    )
    together = load()
    assert reads and None not in reads
    monkeypatch.setattr(batches, "SHORTEST", 10**9)
    apart = load()
    assert together.digest() == apart.digest() == reloaded(together).digest()
    assert together["pet"].id == (239 if seed % 2 else 81)


@pytest.mark.parametrize(
    "fault",
    [
        {"at": [1, 100]},
        {"at": [1, float("nan")]},
        {"at": [True, 1]},
        {"facing": "east"},
        {"facing": float("nan")},
        {"id": 2},
        {"state": "init"},
        {"template": "Ork"},
        {"traits": {"hp": -1}},
        {"traits": {"hp": 1.5}},
        {"traits": {"hp": True}},
        {"traits": {"mood": "glad"}},
        {"traits": {"hq": 1}},
        {"traits": {"hp": None}},
        {"traits": {"foe": "n500"}},
        {"traits": ["hp"]},
    ],
    ids=str,
)
def test_so_are_its_errors(fault, monkeypatch):
    entries, messages = population(0), []
    entries["n40"] |= fault
    for shortest in (batches.SHORTEST, 10**9):
        monkeypatch.setattr(batches, "SHORTEST", shortest)
        with pytest.raises(AnimatError, match=r"population\.n40") as raised:
            make(TEMPLATES, entries)
        messages.append(str(raised.value))
    assert messages[0] == messages[1]
