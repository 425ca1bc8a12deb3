"""A world's objects as plain data, for exports."""

import math
from typing import Any

from animat.core.entities import rows_by_id
from animat.engine.engine import Engine
from animat.engine.numbers import values
from animat.features.questions.plugin import Questions
from animat.model.domains import WORDS, TraitType
from animat.model.starts.initializers import InitializerSpec


def outline(engine: Engine) -> list[dict[str, Any]]:
    """Each living entity in order of id, with its own traits, its needs and its open questions."""
    s, lookup, model = engine.state, engine.lookup, engine.model
    rows, stages = rows_by_id(s), Questions.of(engine).stages()
    names = {spec.text: name for name, spec in model.scenario.initializers.items()}
    own = {name for spec in model.specs for name in (*spec.traits, *spec.needs)}
    own.update(name for missing in s.object_traits.missing.values() for name in missing)
    columns = {name: values(s, lookup, rows, name).tolist() for name in own}

    def spelled(spec: InitializerSpec | None) -> Any:
        return spec and (names.get(spec.text) or spec.question)

    def describe(at: int, row: int, who: int, kind: int) -> dict[str, Any]:
        template, asked, missing = (
            model.specs[kind],
            s.object_traits.asked.get(who, {}),
            s.object_traits.missing.get(who, frozenset()),
        )
        traits = {}
        for name in sorted({*template.traits, *missing}):
            value, kind_of = columns[name][at], model.domain(kind, name)[1].type
            question = asked[name] if name in asked and not asked[name].is_compound else None
            traits[name] = {
                "type": WORDS[kind_of],
                "value": None if name in missing else int(value) if kind_of is TraitType.WHOLE else value,
                "state": "run" if name not in missing else "init" if asked else "creation",
                "initializer": spelled(question),
            }
        return {
            "id": who,
            "name": lookup.names.get(who),
            "template": model.templates.order[kind],
            "state": stages.get(who, "run"),
            "at": s.position[row].tolist(),
            "facing": math.degrees(math.atan2(s.heading[row, 1], s.heading[row, 0])),
            "holder": (int(s.holder[row, 0]) or None) if s.holder.size else None,
            "traits": traits,
            "needs": {name: columns[name][at] for name in template.needs if name not in missing},
            "initializers": [spelled(spec) for _, spec in sorted(asked.items()) if spec.is_compound],
        }

    entities = zip(rows.tolist(), s.id[rows].tolist(), s.kind[rows].tolist(), strict=True)
    return [describe(at, *entity) for at, entity in enumerate(entities)]
