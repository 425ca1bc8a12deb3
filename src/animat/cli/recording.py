"""What `animat run` does with a recorded run's folder."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from animat.core.errors import AnimatError

if TYPE_CHECKING:
    from animat.world.world import World

Out = Annotated[
    Path | None, typer.Option(metavar="DIR", help="Record the run there, for `why`, `view` and resuming.")
]
Every = Annotated[
    int | None,
    typer.Option(min=1, metavar="TICKS", help="Between snapshots; by default, as often as they are cheap."),
]
Format = Annotated[str | None, typer.Option(help="Of the tables in --out: parquet, by default, or csv.")]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace a run that --out already holds.")]


def begin(
    scenario: str,
    settle: Callable[["World"], None],
    ticks: int | None,
    out: Path | None,
    every: int | None,
    format: str | None,
    overwrite: bool,
    **options: Any,
) -> tuple["World", int]:
    """The world to run, recording if it should be, and the tick to run to. `options` are those of `load`."""
    from animat.record.runs.storage import FolderStorage, is_recording, refuse_occupied, refuse_unstarted
    from animat.world.loading import load, refuse_changes
    from animat.world.recording import record
    from animat.world.resuming import read_manifest, resume

    source, planned = Path(scenario).expanduser(), None
    if is_recording(source):
        planned = read_manifest(source).until
    elif out is None or out.resolve() == source.resolve():
        refuse_unstarted(source)

    def last_tick(world: "World") -> int:
        return world.tick + ticks if ticks is not None else max(world.tick, planned or world.ticks)

    if is_recording(source) and (out is None or out.resolve() == source.resolve()):
        refuse_changes(scenario, options.pop("seed"), options.pop("overrides"))
        if options.keys() & {"patch", "rename", "drop"}:
            raise AnimatError(f"{source}: a resumed run keeps its rules; give --out to record a patched one")
        if every or format or overwrite:
            raise AnimatError(f"{source}: a resumed run records as it did; give --out for a new recording")
        world = resume(source, **options)
        FolderStorage(source).manifest |= {"until": last_tick(world)}
    else:
        if out is None and (every or format or overwrite):
            raise AnimatError("--every, --format and --overwrite are for a recording, so they need --out DIR")
        if out and not overwrite:
            refuse_occupied(out, f"`animat run {out}`", "--overwrite")
        world = load(scenario, **options)
        settle(world)  # first, so that the tables begin with the answers given
        if out:
            record(world, out, every, None, format or "parquet", overwrite, last_tick(world))
    return world, last_tick(world)
