"""Sends behaviors between processes by value. What is pickled is never stored."""

import io
import marshal
import pickle
from types import CodeType
from typing import Any

import cloudpickle


class PickledByValue:
    def __reduce__(self) -> tuple[Any, ...]:
        return pickle.loads, (dumps(self),)


class Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    """Behaviors that are pickled together go on sharing their helpers and globals."""

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, PickledByValue):
            return object.__new__, (type(value),), vars(value)
        if isinstance(value, CodeType):  # cloudpickle drops its file's name, which errors need
            return _code, (marshal.dumps(value.replace(co_consts=())), value.co_consts)
        return super().reducer_override(value)


def _code(marshaled: bytes, constants: tuple[Any, ...]) -> CodeType:
    return marshal.loads(marshaled).replace(co_consts=constants)


def dumps(value: Any) -> bytes:
    packed = io.BytesIO()
    Pickler(packed).dump(value)
    return packed.getvalue()
