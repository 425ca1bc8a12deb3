"""Runs the crowd experiments of docs/validation.md, prints their figures and draws their plots.

A tile is a meter, and a tick is a tenth of a second.
"""

import numpy as np

import animat

PERSON = {"radius": 0.2, "speed": 0.134}
TICKS_A_SECOND = 10


@animat.behavior
def walk(me):
    me.move((me.traits.way, 0))


def weidmann(density):
    return 1.34 * (1 - np.exp(-1.913 * (1 / density - 1 / 5.4)))


def corridor(density, seed, streams=1, length=20, width=4):
    """A corridor whose ends are joined, with people at random places. A second stream walks west."""
    count = round(density * length * width / streams)
    scenario = {
        "world": {"size": [length, width + 1], "wrap": True, "seed": seed},
        "templates": {"Person": PERSON | {"traits": {"way": 1.0}, "mind": "walk"}},
    }
    world = animat.load(scenario, behaviors=[walk], threads=1)
    world.terrain.set("solid", np.tile(np.arange(width + 1)[:, None] == width, length))
    for way in (1, -1)[:streams]:
        world.scatter("Person", count, traits={"way": way})
    return world


def pace(world, seconds):
    """The mean speed along the corridor, in m/s, over the next seconds."""
    ways, speeds = world.values("Person", "way"), []
    for _ in range(seconds):
        world.step(TICKS_A_SECOND)
        speeds.append(np.mean(world.courses().steps[:, 0] * ways) * TICKS_A_SECOND)
    return np.mean(speeds)


def steady_speed(density, seed):
    world = corridor(density, seed)
    world.step(20 * TICKS_A_SECOND)
    return pace(world, 20)


def lane_order(world):
    """From near 0 if the streams are mixed, to 1 if all within 0.3 m of each one's line go its way."""
    across, ways = world.positions()[:, 1], world.values("Person", "way")
    in_line = abs(across[:, None] - across) < 0.3
    return np.mean((in_line @ ways / in_line.sum(axis=1)) ** 2)


def door_flow(width, seed, people=150):
    """People a second through a door, leaving out the first and the last ten."""
    walls = np.zeros((21, 30), bool)
    walls[:, 15], walls[9 : 9 + width, 15] = True, False
    scenario = {"world": {"size": [30, 21], "seed": seed}, "templates": {"Person": PERSON}}
    world = animat.load(scenario, threads=1)
    world.terrain.set("solid", walls)
    world.scatter("Person", people, within=[[7, 6], [14.8, 14]])
    for who in world.ids():
        world[who].go_to((25, 9 + width / 2))
    through = []
    while world.tick < 3000 and (not through or through[-1] < people - 10):
        world.step()
        through.append((world.positions()[:, 0] > 16).sum())
    first, last = np.searchsorted(through, [10, through[-1]])
    return (through[-1] - 10) / (last - first) * TICKS_A_SECOND


def evacuation(north_locked, seed, people=1000):
    """How many are left each second, and the tracks of all."""
    changes = {"params.north_locked": north_locked, "population.people.count": people}
    world = animat.load("evacuation", seed=seed, overrides=changes, threads=1)
    tracks = []
    while len(ids := world.ids()) and world.tick < 5000:
        tracks.append(np.full((people, 2), np.nan))
        tracks[-1][ids - 1] = world.positions()[:, :2]
        world.step(TICKS_A_SECOND)
    return np.isfinite(np.array(tracks)[..., 0]).sum(axis=1), np.array(tracks), world.terrain.get("solid")


def plot_flows(seeds=3):
    figure, (speeds, doors) = panels("A corridor", "A door")
    densities, smooth = np.arange(0.5, 4.1, 0.5), np.linspace(0.2, 4.2)
    found = [np.mean([steady_speed(density, seed) for seed in range(seeds)]) for density in densities]
    for density, speed in zip(densities, found, strict=True):
        print(f"{density} a square meter: {speed:.2f} m/s (Weidmann {weidmann(density):.2f})")
    speeds.plot(smooth, weidmann(smooth), color=ORANGE, label="Weidmann")
    speeds.plot(densities, found, "o", color=BLUE, label="animat")
    speeds.set(xlabel="People a square meter", ylabel="Speed, m/s", ylim=(0, None))
    widths = np.arange(1, 5)
    flows = [np.mean([door_flow(width, seed) for seed in range(seeds)]) for width in widths.tolist()]
    print("doors:", *(f"{width} m: {flow:.2f} a second;" for width, flow in zip(widths, flows, strict=True)))
    doors.fill_between([0, 4.2], [0, 1.3 * 4.2], [0, 2 * 4.2], color="#e4e4e4", label="1.3 to 2.0 a meter")
    doors.plot(widths, flows, "o", color=BLUE, label="animat")
    doors.set(xlabel="Width, m", ylabel="People a second", xlim=(0, 4.2), ylim=(0, None))
    for axes in speeds, doors:
        axes.legend(frameon=False, fontsize=9)
    save(figure, "crowd-flows")


def plot_evacuation():
    figure, (hall, left) = panels("Four doors: one track in eight", "People in the hall")
    for locked, color, label in (False, BLUE, "four doors"), (True, ORANGE, "two doors"):
        counts, tracks, walls = evacuation(locked, 1)
        print(f"{label}: empty after {len(counts)} s")
        left.plot(counts, color=color, label=label)
        if not locked:
            hall.imshow(walls, cmap="Greys", extent=(0, walls.shape[1], len(walls), 0))
            hall.plot(*tracks[:, ::8].transpose(2, 0, 1), color=color, linewidth=0.5)
    hall.axis("off")
    left.set(xlabel="Seconds", xlim=(0, None), ylim=(0, None))
    left.legend(frameon=False, fontsize=9)
    save(figure, "evacuation")


def plot_lanes(seeds=10):
    figure, all_axes = panels("Two streams at the start", "After a minute")
    figure.set_figheight(1.3)
    for density in 1, 1.5, 2:
        results = []
        for seed in range(seeds):
            world = corridor(density, seed, streams=2)
            for axes, ticks in zip(all_axes, (5, 595), strict=True):
                world.step(ticks)
                if (density, seed) == (1, 0):
                    colors = np.where(world.values("Person", "way") > 0, BLUE, ORANGE)
                    axes.scatter(*world.positions()[:, :2].T, 22, colors, linewidths=0)
                    axes.set(aspect=1, xlim=(0, 20), ylim=(4, 0), xticks=[], yticks=[])
                    axes.spines[:].set_visible(True)
            results.append((lane_order(world), pace(world, 10)))
        print(f"two streams at {density}: order and m/s", np.round(results, 2).T.tolist())
    save(figure, "lanes")


if __name__ == "__main__":
    from validation import BLUE, ORANGE, panels, save

    plot_flows()
    plot_evacuation()
    plot_lanes()
