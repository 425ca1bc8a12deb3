"""A world's pickle: a snapshot, the behaviors as they were loaded, and the objects that keys carry."""

import io
import pickle
from typing import TYPE_CHECKING, Any, cast

from animat.behaviors.pickling import dumps
from animat.engine.engine import Engine
from animat.record import snapshot
from animat.record.contents import Contents, capture

if TYPE_CHECKING:
    from animat.minds.keylock.mind import KeyLock


def payloads(engine: Engine) -> dict[int, Any]:
    mind = engine.timetable.stateful.get("keylock")
    return cast("KeyLock", mind).payloads._objects if mind else {}


def reduce(cls: type, engine: Engine) -> tuple[Any, ...]:
    stream = io.BytesIO()
    header, columns = capture(engine, strict=False)
    snapshot.write(Contents(header | {"minds": {}}, columns), stream)
    made_from = stream.getvalue(), dumps(dict(engine.timetable.library.known)), engine.workers.threads
    # Payloads are set afterward, since they may refer to the world.
    return _restored, (cls, *made_from), dict(payloads(engine))


def _restored(cls: type, saved: bytes, behaviors: bytes, threads: int) -> Any:
    engine = snapshot.restore(io.BytesIO(saved), "the pickled world", pickle.loads(behaviors), threads)
    engine.prepare()
    return cls(engine)
