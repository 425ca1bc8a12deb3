"""The commands and their options."""

import json
import shutil
import sys
from contextlib import nullcontext, redirect_stdout
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from animat import examples
from animat.cli import asking, files, recording, saving, viewing
from animat.cli.inputs import import_files, parse_settings
from animat.core.errors import AnimatError, UnknownName
from animat.world.answering import Answering


class Commands(TyperGroup):
    def invoke(self, ctx: Any) -> Any:
        """Typer keeps quiet about Ctrl-C, but one that ended a behavior says where that was."""
        try:
            return super().invoke(ctx)
        except KeyboardInterrupt as interrupt:
            if str(interrupt):
                print(interrupt, file=sys.stderr)
            raise


app = typer.Typer(
    cls=Commands,
    help="Creatures that see, hear, smell, remember and decide.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)

Scenario = Annotated[
    str,
    typer.Argument(help="A bundled name, a scenario file, a snapshot or a recorded run.", metavar="SCENARIO"),
]
Seed = Annotated[int | None, typer.Option(help="Replace the scenario's seed.")]
Settings = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="PATH=VALUE", help="Override, as in population.herd.count=5000."),
]
Modules = Annotated[
    list[Path] | None, typer.Option("--with", metavar="FILE.py", help="Run this file for its behaviors.")
]
Threads = Annotated[int | None, typer.Option(min=1, help="By default one for each core, up to 8.")]
Json = Annotated[bool, typer.Option("--json", help="Write JSON Lines to standard output.")]


@app.command("examples")
def list_examples(as_json: Json = False) -> None:
    """List the bundled scenarios."""
    width = max(map(len, examples.names()))
    for name in examples.names():
        summary = examples.summary(name)
        print(json.dumps({"name": name, "summary": summary}) if as_json else f"{name:{width}}  {summary}")


@app.command()
def new(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A new or empty folder.")],
    example: Annotated[str, typer.Option("--from", metavar="NAME", help="The example to copy.")] = "forager",
) -> None:
    """Copy a bundled scenario, with its behaviors, to edit."""
    if example not in examples.names():
        raise UnknownName("example", example, examples.names())
    try:
        if folder.exists() and any(folder.iterdir()):
            raise AnimatError(f"{folder} is not empty; choose a new folder")
        folder.mkdir(parents=True, exist_ok=True)
        for file in filter(Path.is_file, (examples.FOLDER / example).iterdir()):
            shutil.copyfile(file, folder / file.name)
    except OSError as error:
        raise AnimatError(f"{folder}: {error.strerror}") from None
    behaviors = f" --with {folder / examples.BEHAVIORS}" if (folder / examples.BEHAVIORS).exists() else ""
    print(f"Copied {example}. Edit it, then:\n  animat run {folder / examples.file(example).name}{behaviors}")


@app.command()
def check(
    scenario: Scenario,
    seed: Seed = None,
    settings: Settings = None,
    modules: Modules = None,
    as_json: Json = False,
) -> None:
    """Validate a scenario, and list all that is wrong. Code given with --with is tried for one tick."""
    from animat.cli.hints import hints
    from animat.features.questions.plugin import Questions
    from animat.world.loading import build_engine, set_up

    with files.errors_as_json(scenario) if as_json else nullcontext():
        engine = build_engine(scenario, seed, parse_settings(settings), 1, import_files(modules))
        world = set_up(engine)
        templates, entities = len(engine.model.templates), int(engine.state.living.sum())
        if modules:
            engine.prepare()
        found = list(hints(engine))
        if modules and not Questions.of(engine).forms.questions():
            with redirect_stdout(sys.stderr):  # what a behavior prints is no part of the report
                world.step()
    for hint in found:
        print(json.dumps({"hint": hint}) if as_json else f"hint: {hint}")
    if as_json:
        print(json.dumps({"scenario": scenario, "valid": True, "templates": templates, "entities": entities}))
    else:
        print(f"{scenario} is valid: {templates} templates, {entities:,} entities.")


app.command()(files.schema)


@app.command()
def export(
    scenario: Scenario,
    out: Annotated[Path | None, typer.Option(metavar="FILE.xml", help="By default, it is printed.")] = None,
    seed: Seed = None,
    settings: Settings = None,
    modules: Modules = None,
    answers: asking.Answers = None,
    defaults: asking.Defaults = False,
) -> None:
    """Write a world's objects as XML. Questions that get no answer stay open."""

    answering = Answering(asking.parse_answers(answers), defaults)
    files.export(scenario, out, seed, parse_settings(settings), import_files(modules), answering)


@app.command()
def run(
    scenario: Scenario,
    ticks: Annotated[
        int | None, typer.Option(min=0, help="How many to run; by default, to the scenario's end.")
    ] = None,
    seed: Seed = None,
    threads: Threads = None,
    settings: Settings = None,
    modules: Modules = None,
    follow: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Narrate this creature, by name or id.")
    ] = None,
    save: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Write a snapshot at the end, or on Ctrl-C or an error."),
    ] = None,
    picture: viewing.Picture = None,
    patch: saving.Patch = None,
    rename: saving.Rename = None,
    drop: saving.Drop = None,
    out: recording.Out = None,
    every: recording.Every = None,
    format: recording.Format = None,
    overwrite: recording.Overwrite = False,
    answers: asking.Answers = None,
    defaults: asking.Defaults = False,
    profile: Annotated[
        bool, typer.Option("--profile", help="Show the time in each stage and behavior.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Run a scenario and summarize it, or resume a recorded run.

    At a terminal, and with no --ticks, a turn-based world with players is played.
    """
    from animat.cli.profiling import profiling
    from animat.cli.running import run_world
    from animat.world.pictures.film import picture_path

    picture = picture and picture_path(picture)
    saving.check_destination(save)
    overrides, behaviors = parse_settings(settings), import_files(modules)
    options = {"seed": seed, "overrides": overrides, "threads": threads, "behaviors": behaviors}
    options |= saving.patch_options(patch, rename, drop)
    answering = asking.TerminalAnswering(answers, defaults)
    world, until = recording.begin(
        scenario, answering.settle, ticks, out, every, format, overwrite, **options
    )
    with world.recording or nullcontext(), profiling(world, as_json) if profile else nullcontext():
        attended = ticks is None and not (follow or as_json or picture or profile) and asking.at_terminal()
        if attended and world.turns and world.players:
            from animat.cli.playing import game

            game.play(world, [], save, answering)
        else:
            run_world(world, until - world.tick, follow or [], save, picture, as_json, answering)


@app.command()
def view(
    scenario: viewing.Shown = None,
    seed: Seed = None,
    threads: Threads = None,
    settings: Settings = None,
    modules: Modules = None,
    port: viewing.Port = None,
    browser: viewing.Browser = True,
    paused: viewing.Paused = False,
) -> None:
    """Show a live world, or a recorded run, in the browser."""
    if scenario is None:
        if settings or modules:
            raise AnimatError("--set and --with are for a scenario; name one, as in `animat view meadow`")
        viewing.offer_examples(port, browser, paused, seed=seed, threads=threads)
        return
    overrides, behaviors = parse_settings(settings), import_files(modules)
    options = {"seed": seed, "overrides": overrides, "threads": threads, "behaviors": behaviors}
    viewing.show(scenario, port, browser, paused, **options)


@app.command()
def play(
    scenario: Scenario,
    names: Annotated[
        list[str] | None, typer.Option("--as", metavar="NAME", help="Take this creature over, by name or id.")
    ] = None,
    seed: Seed = None,
    settings: Settings = None,
    modules: Modules = None,
    save: Annotated[Path | None, typer.Option(metavar="FILE", help="Write a snapshot on leaving.")] = None,
    out: recording.Out = None,
    overwrite: recording.Overwrite = False,
    answers: asking.Answers = None,
    defaults: asking.Defaults = False,
) -> None:
    """Play a world in the terminal."""
    from animat.cli.playing import game

    saving.check_destination(save)
    overrides, behaviors = parse_settings(settings), import_files(modules)
    options = {"seed": seed, "overrides": overrides, "behaviors": behaviors}
    answering = asking.TerminalAnswering(answers, defaults)
    world, _ = recording.begin(scenario, answering.settle, None, out, None, None, overwrite, **options)
    with world.recording or nullcontext():
        game.play(world, names or [], save, answering)


@app.command()
def build(
    scenarios: Annotated[list[str], typer.Argument(help="Each level of the game.", metavar="SCENARIO...")],
    modules: Modules = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="The game's folder; by default, that of --with.")
    ] = None,
) -> None:
    """Compile a game ahead, so that its players never wait for that."""
    from animat.cli import building

    building.build(scenarios, modules or [], out)


@app.command()
def why(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A run that was recorded with --out.")],
    name: Annotated[str, typer.Argument(metavar="NAME", help="A creature's name or id.")],
    tick: Annotated[int | None, typer.Option(min=0, help="By default, the last.")] = None,
    threads: Threads = None,
    modules: Modules = None,
    as_json: Json = False,
    debug: Annotated[
        bool, typer.Option("--debug", help="Stop in Python's debugger at the start of its turn.")
    ] = False,
) -> None:
    """Explain one creature at one moment of a recorded run."""

    from animat.world.resuming import replay

    past = replay(folder, threads=threads, behaviors=import_files(modules))
    if debug:
        past.debug(name, tick)
        return
    explanation = past.why(name, tick)
    print(json.dumps(explanation.as_dict()) if as_json else explanation)


@app.command()
def sweep(
    scenario: Annotated[str, typer.Argument(help="A bundled name or a scenario file.", metavar="SCENARIO")],
    vary: Annotated[
        list[str] | None,
        typer.Option(metavar="PATH=A,B,C", help="Values to try, or FIRST:LAST:STEP. Several make a grid."),
    ] = None,
    listed: Annotated[
        Path | None, typer.Option("--settings", metavar="FILE", help="Settings to try: CSV, YAML or JSON.")
    ] = None,
    seeds: Annotated[int, typer.Option(min=1, help="How many runs of each setting.")] = 1,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Keep the results here, and carry on from those there.")
    ] = None,
    ticks: Annotated[int | None, typer.Option(min=0, help="Replace the length of a run.")] = None,
    seed: Annotated[
        int | None, typer.Option(help="Replace the seed that the runs' seeds derive from.")
    ] = None,
    settings: Settings = None,
    modules: Modules = None,
    answers: asking.Answers = None,
    defaults: asking.Defaults = False,
    workers: Annotated[int | None, typer.Option(min=1, help="By default one process for each core.")] = None,
    threads: Annotated[int, typer.Option(min=1, help="For each run.")] = 1,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Make the runs on this Dask cluster.")
    ] = None,
    format: Annotated[str, typer.Option(metavar="parquet|csv", help="Of the long tables.")] = "parquet",
    retry: Annotated[bool, typer.Option("--retry", help="Make the runs that failed again.")] = False,
    as_json: Json = False,
) -> None:
    """Run a grid or a list of settings, each with several seeds."""
    from animat.cli.sweeping import parse_vary, read_settings, run_sweep

    runs = {"vary": parse_vary(vary or []), "settings": listed and read_settings(listed), "seeds": seeds}
    loading: dict[str, object] = {"overrides": parse_settings(settings), "behaviors": import_files(modules)}
    loading |= {"answers": asking.parse_answers(answers), "defaults": defaults}
    means = {"workers": workers, "threads": threads, "scheduler": scheduler, "retry": retry}
    run_sweep(scenario, out, as_json, seed=seed, ticks=ticks, format=format, **runs, **loading, **means)
