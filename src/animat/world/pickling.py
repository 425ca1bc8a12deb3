"""A world's pickle: a snapshot, the behaviors as they were loaded, and the objects that keys carry."""

import io
import pickle
from typing import Any

from animat.behaviors.pickling import dumps
from animat.engine.engine import Engine
from animat.record import snapshot
from animat.record.contents import capture


def fill_objects(engine: Engine, objects: dict[str, dict[Any, Any]]) -> None:
    for name, held in objects.items():
        engine.plugins[name].objects.update(held)


def reduce(cls: type, engine: Engine) -> tuple[Any, ...]:
    stream = io.BytesIO()
    snapshot.write(capture(engine, strict=False), stream)
    made_from = stream.getvalue(), dumps(dict(engine.phase_table.library.known)), engine.workers.threads
    # Plugins' objects are set afterward, since they may refer to the world.
    return (
        _restored,
        (cls, *made_from),
        {name: dict(plugin.objects) for name, plugin in engine.plugins.items()},
    )


def _restored(cls: type, saved: bytes, behaviors: bytes, threads: int) -> Any:
    engine = snapshot.restore(io.BytesIO(saved), "the pickled world", pickle.loads(behaviors), threads)
    engine.prepare()
    return cls(engine)
