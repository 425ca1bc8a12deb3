"""Times a tick of subsumption nets against the same logic written as one behavior."""

import time

import numpy as np

import animat
from animat import Vec, subsumption

TARGET = 1.5
EVERY, STRENGTH, HOLD = 500, 2, 5


@subsumption.module(inputs={"offset": Vec}, outputs={"flight": Vec})
def panic(me, ports):
    offset = ports.offset
    if offset is not None and offset.length < 1:
        ports.flight = -offset.unit()


rover = subsumption.Net("rover")
low, middle, high = map(rover.layer, ("avoid", "wander", "panic"))
eyes, move = low.add(subsumption.Nearest, of="Rock"), low.add(subsumption.MoveAction)
low.connect(eyes.offset, low.add(subsumption.Avoid, strength=STRENGTH))
low.connect("Avoid", move)
middle.merge(middle.add(subsumption.Wander, every=EVERY), move)
high.connect(eyes.offset, high.add(panic))
high.suppress("panic", move, hold=HOLD)


@animat.behavior
def by_hand(me):
    traits, now = me.traits, me.seconds * 1000
    if now + 1e-3 >= traits.due:
        traits.way, traits.due = Vec(1).rotated(me.uniform(0, 360)), now + EVERY
    step, rock = traits.way * me.speed, me.nearest("Rock")
    if rock is not None:
        offset = me.offset(rock)
        away = -offset.unit() * (STRENGTH / (1 + offset.length))
        step = (away + step).unit() * ((away.length + step.length) / 2)
        if offset.length < 1:
            traits.flight, traits.until = -offset.unit(), me.tick + HOLD
    me.move(traits.flight if traits.until >= me.tick else step)


def build(mind, count, sight):
    traits = {"way": [0, 0], "due": 0, "flight": [0, 0], "until": 0} if mind == "by_hand" else {}
    bot = {"speed": 0.5, "senses": {"sight": sight}, "traits": traits, "mind": mind}
    scenario = {
        "world": {"size": [5 * count**0.5] * 2, "wrap": True},
        "templates": {"Rock": {}, "Bot": bot},
        "population": {
            "rocks": {"template": "Rock", "count": count // 2},
            "bots": {"template": "Bot", "count": count},
        },
    }
    return animat.load(scenario, behaviors=[rover, by_hand], threads=1)


def main():
    print(f"{'creatures':>10} {'sight':>6} {'behavior':>10} {'net':>10} {'ratio':>6}  (ns a creature a tick)")
    for count, sight in ((1_000, 5), (10_000, 5), (100_000, 5), (100_000, 0)):
        worlds, ticks = [build(mind, count, sight) for mind in ("by_hand", "rover")], max(200_000 // count, 6)
        times = np.empty((9, 2))
        for trial, which in np.ndindex(times.shape):
            start = time.perf_counter()
            worlds[which].step(ticks)
            times[trial, which] = (time.perf_counter() - start) / (ticks * count) * 1e9
        plain, net = np.median(times, axis=0)
        verdict = "" if net / plain <= TARGET else f"  above {TARGET}"
        print(f"{count:>10,} {sight:>6} {plain:>10.0f} {net:>10.0f} {net / plain:>6.2f}{verdict}")


if __name__ == "__main__":
    main()
