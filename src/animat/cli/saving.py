"""`--save`."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from animat.core.errors import AnimatError

if TYPE_CHECKING:
    from animat.world.world import World


def check_destination(path: Path | None) -> None:
    """Before a run, so that a bad name wastes none of it."""
    if path and not path.parent.is_dir():
        raise AnimatError(f"{path}: there is no folder {path.parent}")
    if path and (path.is_dir() or not os.access(path if path.exists() else path.parent, os.W_OK)):
        raise AnimatError(f"{path}: can't save there; choose a file in a folder that you may write to")


@contextmanager
def saving(world: "World", path: Path | None) -> Iterator[None]:
    """Save the world on leaving, even with an error, unless a tick was cut short or nothing has happened."""
    from animat.features.questions.question import OpenQuestions

    start = world._engine.stamp
    try:
        yield
    except BaseException as error:
        if path and world._guard.torn:
            print(f"Nothing was saved to {path}, since a tick was cut short.", file=sys.stderr)
        elif path and (world._engine.stamp != start or isinstance(error, OpenQuestions)):
            try:
                _save(world, path)
            except AnimatError as failure:  # which must not hide the first
                print(f"error: {failure}", file=sys.stderr)
            else:
                print(f"Saved tick {world.tick:,} to {path}.", file=sys.stderr)
        raise
    if path:
        _save(world, path)


def _save(world: "World", path: Path) -> None:
    with world._guard.steps():  # so that a first Ctrl-C waits
        world.save(path)


Patch = Annotated[
    str | None, typer.Option(metavar="FILE", help="Carry a saved world on under the rules of this scenario.")
]
Rename = Annotated[
    list[str] | None,
    typer.Option(metavar="PATH=NAME", help="In a patch, what is now called otherwise: templates.Wolf=Dog."),
]
Drop = Annotated[
    list[str] | None, typer.Option(metavar="PATH", help="In a patch, saved data that may be lost: traits.hp.")
]


def patch_options(patch: str | None, rename: list[str] | None, drop: list[str] | None) -> dict[str, Any]:
    """Those of `load` that are given."""
    names = {}
    for each in rename or ():
        path, _, name = map(str.strip, each.partition("="))
        if not name:
            raise AnimatError(f"--rename takes PATH=NAME, as in templates.Wolf=Dog, got {each!r}")
        names[path] = name
    return {key: given for key, given in {"patch": patch, "rename": names, "drop": drop}.items() if given}
