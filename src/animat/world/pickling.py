"""The part of `World` that carries it to another process."""

import io
import pickle
from typing import TYPE_CHECKING, Any, cast

from animat.behaviors.pickling import dumps
from animat.engine.engine import Engine
from animat.record import snapshot
from animat.record.contents import Contents, capture
from animat.world.guard import Guard

if TYPE_CHECKING:
    from animat.minds.keylock.mind import KeyLock


class Pickling:
    """A pickle holds a snapshot, the behaviors as they were loaded, and the objects that keys carry."""

    _engine: Engine
    _guard: Guard

    @property
    def _payloads(self) -> dict[int, Any]:
        mind = self._engine.timetable.stateful.get("keylock")
        return cast("KeyLock", mind).payloads._objects if mind else {}

    def __reduce__(self) -> tuple[Any, ...]:
        engine, stream = self._engine, io.BytesIO()
        with self._guard:
            self._guard.check_whole()
            header, columns = capture(engine, strict=False)
            snapshot.write(Contents(header | {"minds": {}}, columns), stream)
            made_from = stream.getvalue(), dumps(dict(engine.timetable.library.known)), engine.workers.threads
            # Payloads are set afterward, since they may refer to the world.
            return _restored, (type(self), *made_from), dict(self._payloads)

    def __setstate__(self, payloads: dict[int, Any]) -> None:
        self._payloads.update(payloads)


def _restored(cls: type, saved: bytes, behaviors: bytes, threads: int) -> Any:
    engine = snapshot.restore(io.BytesIO(saved), "the pickled world", pickle.loads(behaviors), threads)
    engine.prepare()
    return cls(engine)
