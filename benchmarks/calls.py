"""What each public call costs in crowds of three sizes, in microseconds and in ticks of that crowd."""

import io
import statistics
import sys
import time
from itertools import cycle

from layouts import crowd

import animat

SIZES = (100, 100_000, 1_000_000)


def calls(world):
    ids, stream = world.ids("Herbivore"), io.BytesIO()
    one, leavers = world[ids[0]], iter(ids[:1:-1].tolist())
    player, steps = world[ids[1]], cycle([(1, 0), (0, 1)])
    player.take_over()
    bushes, places = world.ids("Bush"), world.positions("Bush")
    world.save(stream)
    return {
        "step": world.step,
        "world[id]": lambda: world[one.id],
        "position": lambda: one.position,
        "need": lambda: one.need("sustenance"),
        "seen": one.seen,
        "memories": lambda: one.memories,
        "why": lambda: str(world.why(one)),
        "count": lambda: world.count("Animal"),
        "entity.place": lambda: one.place((5, 5)),
        "go_to": lambda: one.go_to((9, 9)),
        "face": lambda: one.face(90),
        "set": lambda: one.set("speed", 2),
        "intend": lambda: player.intend("move", step=next(steps)),
        "players": lambda: world.players,
        "spawn": lambda: world.spawn("Wolf", at=(5, 5)),
        "spawn, seen": lambda: world.spawn("Wolf", at=(5, 5)).seen(),
        "make_sound": lambda: world.senses.make_sound(5, 5, "bang", 10),
        "ids": lambda: world.ids("Herbivore"),
        "positions": lambda: world.positions("Herbivore"),
        "values": lambda: world.values("Herbivore", "sustenance"),
        "table": lambda: world.table("Herbivore"),
        "world.place": lambda: world.place(bushes, places),
        "remove": lambda: (who := next(leavers)) in world and world.remove(who),
        "digest": world.digest,
        "save": lambda: world.save(io.BytesIO()),
        "load": lambda: animat.load(io.BytesIO(stream.getvalue())),
        "copy": world.copy,
    }


def microseconds(call):
    times = []
    while len(times) < 2 or (len(times) < 30 and sum(times) < 0.3):
        began = time.perf_counter()
        call()
        times.append(time.perf_counter() - began)
    return statistics.median(times[1:]) * 1e6


if __name__ == "__main__":
    sizes, columns = [int(size) for size in sys.argv[1:]] or SIZES, []
    for size in sizes:
        world = crowd(size)
        world.prepare()
        world.step(20)
        columns.append({name: microseconds(call) for name, call in calls(world).items()})
    print(f"{'creatures':13}" + "".join(f"{size:>24,}" for size in sizes))
    for name in columns[0]:
        print(
            f"{name:13}"
            + "".join(f"{each[name]:13,.1f} us {each[name] / each['step']:7.3f}" for each in columns)
        )
