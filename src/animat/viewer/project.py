"""The files that a world comes from, and the numbers that pages have set over them."""

import time
from collections.abc import Callable, Collection, Mapping
from pathlib import Path
from typing import Any

from animat import AnimatError, Loader, Replay, World
from animat.viewer.watcher import Watcher

SEED, PARAMS = "world.seed", "params."

Settings = dict[str, float]


class ProjectFiles:
    """`written` is what the files say, and `settings` the same with `overrides`.

    `edition` counts the edits that have been taken up. An edit ends the override of a number that it changes.
    """

    def __init__(self, source: World | Replay[World]) -> None:
        self._loader = source.loader if isinstance(source, World) else None
        self.written: Settings = source.settings if isinstance(source, World) else {}
        self.overrides: Settings = {}
        self.settings, self.labels = self.written, source.setting_labels if isinstance(source, World) else {}
        self.edition = 0
        self.notes: list[str] = []  # what became of overrides as the files were last read
        self.edited: set[Path] = set()  # since they were last taken up
        self.watcher = Watcher()
        if self._loader:
            self.watcher.add(self._loader.files, self._loader.made)

    @property
    def has_edits(self) -> bool:
        self.edited |= self.watcher.take()
        return bool(self.edited)

    def sliders(self, world: World) -> dict[str, Any]:
        """A saved world has no files, so it can neither start otherwise nor draw its map again."""
        return {
            name: slider
            for name, slider in world.params.sliders.items()
            if PARAMS + name in self.written
            or not (slider.effect == "restart" or any(each.startswith("world.") for each in slider.places))
        }

    def override(self, path: str, value: float) -> None:
        """For the next restart."""
        if path in self.written:
            self.overrides[path] = _like(self.written[path], value)

    def follow(self, world: World) -> None:
        """On another branch, sliders stand where they stood there."""
        for name, slider in world.params.sliders.items():
            if PARAMS + name in self.overrides and slider.effect != "restart":
                self.overrides[PARAMS + name] = world.params[name]

    def restarted(self, changes: Mapping[str, float]) -> World:
        for path in sorted(changes.keys() - self.written.keys()):
            raise AnimatError(f"{path!r} is not among the numbers that a restart can change")
        if self._loader is None:
            raise AnimatError("only a world that was loaded from a name, a path or a dict can be restarted")
        typed = {path: _like(self.written[path], value) for path, value in changes.items()}
        return self._built(self._loader, lambda loader, overrides: loader.overridden(overrides).load(), typed)

    def patched(self, world: World, params: Settings | None = None, drop: Collection[str] = ()) -> World:
        """A copy that carries on under the files as they are now, and with these params by path."""
        if self._loader is None:
            return world.patched(overrides=params)
        if params and self.has_edits:
            world = self.patched(world)
        before = self.written
        # A slider's override may be of a later tick than this world's, or be meant for a restart.
        sliders = {PARAMS + name: world.params[name] for name in world.params.sliders}

        def patch(loader: Loader, overrides: Settings) -> World:
            held = {path: value for path, value in sliders.items() if path in overrides}
            return world.patched(loader.overridden(overrides | held), overrides=params, drop=drop)

        new = self._built(self._loader, patch, {}, carries_on=True)
        # One that was set during the run would otherwise keep that value.
        rewritten = {
            name: self.written[path]
            for name in new.params
            if (path := PARAMS + name) in self.written.keys() - self.overrides.keys()
            and before.get(path) != self.written[path]
        }
        new.params.update(rewritten)
        return new

    def _built(
        self,
        loader: Loader,
        build: Callable[[Loader, Settings], World],
        typed: Settings,
        *,
        carries_on: bool = False,
    ) -> World:
        """Nothing changes here unless it succeeds."""
        began, written, overrides, notes = time.time_ns(), self.written, self.overrides | typed, list[str]()
        has_edits = self.has_edits
        try:
            has_new_code = any(file.suffix == ".py" for file in self.edited)
            loader = loader.reloaded(imported=has_new_code) if has_new_code or not carries_on else loader
            world = None
            if has_edits:  # a world without overrides shows what the files say now
                # The running world may depend on its overrides, as on its size, so it can't be that one.
                is_overridden = any(value != written[path] for path, value in overrides.items())
                plain = loader.load() if is_overridden else (world := build(loader, {}))
                written = plain.settings | ({SEED: written[SEED]} if carries_on and written else {})
                overrides, notes = _reconciled(overrides, typed, self.written, written)
            active = {path: value for path, value in overrides.items() if value != written[path]}
            world = build(loader, active) if active or world is None else world
        finally:
            self.watcher.add(loader.files, began)
        self._loader, self.written, self.overrides, self.notes = loader, written, overrides, notes
        self.settings, self.labels = world.settings, world.setting_labels
        self.edition, self.edited = self.edition + has_edits, set()
        return world


def _like(old: float, new: float) -> float:
    """A page can't tell 2.0 from 2."""
    return float(new) if isinstance(old, float) and not isinstance(new, bool) else new


def _reconciled(
    overrides: Settings, typed: Collection[str], before: Settings, now: Settings
) -> tuple[Settings, list[str]]:
    """The overrides that outlast an edit, and what became of the others. Those just `typed` are newer."""
    kept, notes = {}, []
    for path, value in overrides.items():
        if (new := path if path in now else _renamed(path, before, now)) is None:
            note = f"{path} is no longer in the files, so its override is gone."
        elif now[new] != before[path] and path not in typed:
            note = f"{path} is now the file's {now[new]}, in place of your {value}."
        else:
            kept[new], note = value, f"Your {path} now applies to {new}." * (new != path)
        notes += [note] if note and value != before[path] else []
    return kept, notes


def _renamed(path: str, before: Settings, now: Settings) -> str | None:
    """The one new path that has the same value and differs only in its group, template or param."""
    section, _, *rest = path.split(".")
    found = [
        other
        for other in now.keys() - before.keys()
        if now[other] == before[path] and (steps := other.split("."))[0] == section and steps[2:] == rest
    ]
    return found[0] if len(found) == 1 else None
