"""What a frame's header says of the setup, the sliders, the monitors and the notices."""

from itertools import islice
from typing import Any

from pydantic_core import to_json

from animat.viewer.inspection import brief
from animat.viewer.project import PARAMS
from animat.viewer.session import Session

MOST_MONITORS = 40


def controls(session: Session) -> dict[str, Any]:
    """Those that stay the same until a restart, a patch or a branch."""
    world, project = session.world, session.project
    sliders = project.sliders(world)
    slid = {place for name, slider in sliders.items() for place in (PARAMS + name, *slider.places)}
    settings = {path: value for path, value in project.settings.items() if path not in slid}
    overridden = (
        path for path in project.overrides.keys() & settings if settings[path] != project.written[path]
    )
    return {
        "server": session.identity,
        "run": session.runs,
        "spawnable": world.spawnable,
        "settings": _as_text(settings),
        "written": _as_text({path: project.written[path] for path in overridden}),
        "labels": project.labels,
        "sliders": {
            name: slider._asdict() | {"written": project.written.get(PARAMS + name)}
            for name, slider in sliders.items()
        },
    }


def _as_text(settings: dict[str, float]) -> dict[str, str]:
    """A seed may have more digits than JavaScript's numbers."""
    return {path: to_json(value).decode() for path, value in settings.items()}


def readings(session: Session) -> dict[str, Any]:
    world, futures, overrides = session.world, session.timeline.futures, session.project.overrides
    return {
        "params": {name: value for name, value in world.params.items() if isinstance(value, int | float)},
        "chosen": {
            path.removeprefix(PARAMS): overrides[path] for path in overrides if path.startswith(PARAMS)
        },
        "globals": {
            name: value if type(value) in (int, float) else brief(value)
            for name, value in islice(world.globals.items(), MOST_MONITORS)
        },
        "branch": (futures[-1].start, futures[-1].last) if futures else None,
        "failure": session.failure and session.failure._asdict(),
        "news": session.news,
        "reading": session.project.watcher.stirring,
    }
