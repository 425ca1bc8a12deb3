"""What `animat run` shows: the story of those it follows, a progress bar and a summary."""

import json
import sys
import time
from collections import Counter, defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Any

import typer

from animat.cli.asking import TerminalAnswering
from animat.cli.saving import saving
from animat.core.errors import AnimatError
from animat.engine.journal import Event
from animat.engine.statistics import LogCounter, covered, mean_needs
from animat.features.questions.question import OpenQuestions
from animat.world.entity import Entity
from animat.world.measures.measurement import Measurement
from animat.world.pictures.film import PictureWriter
from animat.world.progress import ProgressBar
from animat.world.why import plain_data
from animat.world.world import World

INTERRUPTED = 130
SECONDS_BETWEEN_UPDATES = 0.1


def run_world(
    world: World,
    ticks: int,
    follow: list[str],
    save: Path | None,
    picture: Path | None,
    as_json: bool,
    answering: TerminalAnswering,
) -> None:
    def tell(event: Event) -> None:
        if as_json:
            record = plain_data(event)
            print(json.dumps({**record.pop("data"), **record}))
        else:
            print(event)

    answering.settle(world)
    for plugin in world._engine.plugins.values():
        for hint in plugin.hints(thorough=False):
            print(f"hint: {hint}", file=sys.stderr)
    measurement = (world.recording and world.recording._measurement) or world.measure(keep=False)
    writer = PictureWriter(world, picture, ticks) if picture else None
    before, first, began = _counts(world), world.tick, time.perf_counter()
    engine = world._engine
    deaths = LogCounter(engine.state, engine.journal, "death", covered(engine.model, None), ["cause"])
    followed: list[Entity] = []
    interrupted = False

    def follow_and_advance(bar: ProgressBar) -> None:
        answering.clear_screen, show = bar.hide, lambda: bar.show(world.tick - first)
        for name, tick in _arrivals(world, follow):
            if tick <= first + ticks:
                _advance(world, measurement, writer, tick, answering, show)
                if world.tick >= tick and world[name] not in followed:
                    followed.append(world[name])
                    tell(_introduction(world, world[name]))
                    world.watch(name, tell)
        _advance(world, measurement, writer, first + ticks, answering, show)

    try:
        with saving(world, save):
            try:
                with ProgressBar("ticks", ticks) as bar:
                    follow_and_advance(bar)
            except KeyboardInterrupt:
                if world._guard.torn:
                    raise
                interrupted = True
            seconds = time.perf_counter() - began
    except AnimatError:
        if writer and world.tick > first and not world._guard.torn:
            writer.save()
        raise
    folder = world.recording.folder if world.recording and world.recording._measurement else None
    (world.recording or measurement).close()
    if writer:
        writer.save()
    _summarize(world, measurement, before, deaths, followed, world.tick - first, seconds, as_json)
    if folder and not as_json:
        drawn = {"population.png": world.templates, "measures.png": measurement._declared}
        plots = " and ".join(name for name in drawn if drawn[name])
        print(f"The recording and its tables are in {folder}, plotted in {plots}.")
    if interrupted:
        print(f"Stopped after tick {world.tick}.", file=sys.stderr)
        raise typer.Exit(INTERRUPTED)


def _arrivals(world: World, names: list[str]) -> list[tuple[str, int]]:
    """From which tick each can be followed, in order. Some the timeline has yet to spawn."""
    spawns = {each.command["name"]: each.tick for each in world.timeline if each.command.get("name") in names}
    ticks = {name: world.tick if name in world else spawns.get(name, world.tick) for name in names}
    return sorted(ticks.items(), key=lambda arrival: arrival[1])


def _advance(
    world: World,
    measurement: Measurement,
    writer: PictureWriter | None,
    last: int,
    answering: TerminalAnswering,
    show: Callable[[], None],
) -> None:
    batch = 1
    while world.tick < last and not measurement.stopped:
        began = time.perf_counter()
        try:
            measurement.advance(min(batch, last - world.tick), writer.add_frame if writer else lambda: None)
        except OpenQuestions:
            answering.settle(world)
        batch = batch * 2 if time.perf_counter() - began < SECONDS_BETWEEN_UPDATES else max(batch // 2, 1)
        show()


def _introduction(world: World, entity: Entity) -> Event:
    ahead = ", ".join(f"{what} on tick {tick}" for what, tick in entity.scheduled.items())
    text = f"is at {entity.position}" + (f"; scheduled: {ahead}" if ahead else "")
    data = {"position": entity.position, "scheduled": entity.scheduled}
    return Event(world.tick, "start", entity.id, entity.name, entity.template, text, data)


def _counts(world: World) -> dict[str, int]:
    return {template: world.count(template) for template in world.templates}


def _mean_needs(world: World) -> dict[str, dict[str, float]]:
    engine, model = world._engine, world._engine.model
    return {
        template: mean_needs(engine.state, engine.lookup, covered(model, template), spec.needs)
        for template, spec in model.scenario.templates.items()
        if spec.needs
    }


def _summarize(
    world: World,
    measurement: Measurement,
    before: dict[str, int],
    dead: LogCounter,
    followed: list[Entity],
    ticks: int,
    seconds: float,
    as_json: bool,
) -> None:
    after, needs, explanations = _counts(world), _mean_needs(world), []
    deaths = defaultdict[str, Counter[str]](Counter)
    for kind, (cause,), count in dead.take():
        deaths[world.templates[kind]][cause] += count
    measures = measurement.latest if measurement._declared else {}
    measures.pop("tick", None)
    for entity in followed:
        try:
            explanations.append(world.why(entity))
        except AnimatError as error:
            print(error, file=sys.stderr)
    if as_json:
        summary: dict[str, Any] = {
            "kind": "summary",
            "tick": world.tick,
            "seed": world.seed,
            "seconds": round(seconds, 3),
        }
        summary |= {
            "counts": after,
            "deaths": deaths,
            "needs": needs,
            "measures": {name: None if value != value else value for name, value in measures.items()},
            "stopped": measurement.stopped,
            "digest": world.digest(),
            "why": [each.as_dict() for each in explanations],
        }
        print(json.dumps(summary))
        return
    for explanation in explanations:
        print(f"\n{explanation}\n")
    print(
        f"Ran {ticks:,} ticks in {seconds:.2f} s ({ticks / seconds:,.0f} a second), to tick {world.tick:,}."
    )
    width = max(map(len, ["template", *after]))
    if after:
        print(f"  {'template':{width}}  {'start':>9}  {'end':>9}")
    for template, count in after.items():
        means = ", ".join(f"{name} {mean:.2f}" for name, mean in needs.get(template, {}).items())
        print(f"  {template:{width}}  {before[template]:9,}  {count:9,}{means and f'  mean {means}'}")
    for template, causes in sorted(deaths.items()):
        print(f"  {template} deaths: {', '.join(f'{cause} {n:,}' for cause, n in causes.most_common())}")
    for name, value in measures.items():
        print(f"  {name}: {f'{value:.6g}' if isinstance(value, float) else value}")
    if measurement.stopped:
        print(f"Stopped: {measurement.stopped}.")
    print(f"Seed {world.seed}, digest {world.digest()}")
