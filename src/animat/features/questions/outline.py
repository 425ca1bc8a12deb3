"""A world's objects as plain data: for exports, and the ledger for snapshots and digests."""

import math
from typing import Any

from animat.core.entities import rows_by_id
from animat.engine.engine import Engine
from animat.engine.numbers import values
from animat.features.questions.plugin import Questions
from animat.model.data import encode
from animat.model.domains import DATA, WORDS, TraitType
from animat.model.starts.initializers import InitializerSpec


def outline(engine: Engine) -> list[dict[str, Any]]:
    """Each living entity in order of id, with its own traits, its needs and its open questions."""
    s, roster, model = engine.state, engine.roster, engine.model
    rows, stages = rows_by_id(s), Questions.of(engine).stages()
    names = {spec.text: name for name, spec in model.scenario.initializers.items()}
    own = {name for spec in model.specs for name in (*spec.traits, *spec.needs)}
    own.update(name for missing in s.ledger.missing.values() for name in missing)
    columns = {name: values(s, roster, rows, name).tolist() for name in own}

    def spelled(spec: InitializerSpec | None) -> Any:
        return spec and (names.get(spec.text) or spec.question)

    def describe(at: int, row: int, who: int, kind: int) -> dict[str, Any]:
        template, asked, missing = (
            model.specs[kind],
            s.ledger.asked.get(who, {}),
            s.ledger.missing.get(who, frozenset()),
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
            "name": roster.names.get(who),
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


def ledger_facts(engine: Engine, *, whole: bool) -> dict[str, Any]:
    """The ledger as JSON data. A digest takes less than the `whole`: not how each value came to be."""
    s, ledger = engine.state, engine.state.ledger
    Questions.of(engine).forms.forget_the_dead()
    if ledger.values or (whole and (ledger.written or ledger.written_for_groups)):
        ledger.keep_only(s.id[: s.entities].tolist())
    facts: dict[str, Any] = {
        "values": {
            name: [[who, encode(value)] for who, value in sorted(held.items())]
            for name, held in ledger.values.items()
            if held
        },
        "missing": [[who, sorted(names)] for who, names in sorted(ledger.missing.items())],
        "asked": [
            [who, slot, asked[slot].question]
            for who, asked in sorted(ledger.asked.items())
            for slot in sorted(asked)
        ],
    }
    if whole:
        groups = [
            *ledger.written_for_groups,
            *((range(who, who + 1), names) for who, names in sorted(ledger.written.items())),
        ]
        facts["written"] = [[ids.start, ids.stop, sorted(names)] for ids, names in groups]
    return {key: each for key, each in facts.items() if each}


def restore_ledger(engine: Engine, facts: dict[str, Any]) -> None:
    """Facts that don't fit the world raise an error."""
    s, roster, model, ledger = engine.state, engine.roster, engine.model, engine.state.ledger

    def kind_of(who: int) -> int:
        return int(s.kind[roster.row(int(who))])

    for start, stop, names in facts.get("written", ()):
        ledger.note_written(range(start, stop), frozenset(map(str, names)))
    for who, names in facts.get("missing", ()):
        ledger.note_open(who, frozenset(model.domain(kind_of(who), name)[0] for name in names), {})
    for who, slot, data in facts.get("asked", ()):
        spec = InitializerSpec.model_validate(data)
        model.rules.rule(
            kind_of(who), (spec if spec.is_compound else InitializerSpec(traits={slot: spec}),), None
        )
        ledger.asked.setdefault(who, {})[str(slot)] = spec
    for name, info in model.traits.items():
        if info.type in DATA:
            domain, rows = model.domain(min(info.holders), name)[1], slice(s.entities)
            held = {who: domain.check(value) for who, value in facts.get("values", {}).get(name, ())}
            for who, kind in zip(s.id[rows].tolist(), s.kind[rows].tolist(), strict=True):
                if kind in info.holders and who in held:
                    ledger.values[name][who] = held[who]
