"""What a script asks to measure, as overrides of its scenario's measures."""

import json
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from animat.behaviors.functions import Behavior, MeasureFunction
from animat.core.errors import AnimatError
from animat.model.measures import Condition, Conditions, Measures
from animat.model.model import Model
from animat.model.problems import Invalid, validate
from animat.model.values import Spec
from animat.scenario.document import Origin, Source, grow_tree
from animat.scenario.measures import measure_problems

MeasureLike = Mapping[str, Any] | Callable[..., Any]
Columns = Mapping[str, MeasureLike] | Sequence[Callable[..., Any]]
Tables = Mapping[str, Mapping[str, Any]]
Stop = MeasureLike | Sequence[MeasureLike]


class Sections(Spec):
    """Those of a scenario that a script may replace."""

    measure: Measures = Measures.model_construct()
    stop: Conditions = []


class MeasureRequest(NamedTuple):
    """As overrides of a scenario, with the functions that those name."""

    overrides: dict[str, Any]
    functions: dict[str, Behavior]


def measure_request(
    columns: Columns | None, every: int | None, tables: Tables | None, stop: Stop | None
) -> MeasureRequest:
    functions: dict[str, Behavior] = {}

    def spelled(measure: Any, name: str) -> Any:
        function = measure.get("function") if isinstance(measure, Mapping) else measure
        if not callable(function):
            return measure
        while name in functions:
            name += "'"
        functions[name] = MeasureFunction(function, name)
        return {**(measure if isinstance(measure, Mapping) else {}), "function": name}

    given: Any = [columns] if callable(columns) else columns
    if isinstance(given, list | tuple):
        given = {_name(each, "measure"): each for each in given}
        if len(given) < len([columns] if callable(columns) else columns or ()):
            raise AnimatError("two measures have one name; give them as a dict from names to functions")
    if isinstance(given, Mapping):
        given = {name: spelled(measure, str(name)) for name, measure in given.items()}
    conditions = stop if isinstance(stop, list | tuple) else [stop]
    overrides = {
        "measure.columns": given,
        "measure.every": every,
        "measure.tables": tables,
        "stop": None if stop is None else [spelled(each, _name(each, "condition")) for each in conditions],
    }
    return MeasureRequest({path: value for path, value in overrides.items() if value is not None}, functions)


def _name(measure: Any, otherwise: str) -> str:
    name = getattr(measure.get("function") if isinstance(measure, Mapping) else measure, "__name__", "")
    return name if name.isidentifier() else otherwise


def resolve_request(
    model: Model, request: MeasureRequest, known: Mapping[str, Behavior]
) -> tuple[Measures, list[Condition], dict[str, Any]]:
    """What to measure and when to stop, and both as a scenario would spell them."""
    spelled = {"measure": dict(model.source.get("measure", {})), "stop": model.source.get("stop", [])}
    if not request.overrides:
        return model.scenario.measure, model.scenario.stop, json.loads(json.dumps(spelled))
    for path, value in request.overrides.items():
        *section, key = path.split(".")
        (spelled["measure"] if section else spelled)[key] = grow_tree(value, Origin(Source(path), ()))
    asked = validate(Sections, spelled)
    if problems := list(measure_problems(model, asked.measure, asked.stop, known)):
        raise Invalid(problems)
    return asked.measure, asked.stop, json.loads(json.dumps(spelled))
