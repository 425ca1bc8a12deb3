"""What is wrong with a design, and which of its locks nothing can open."""

from collections.abc import Collection, Iterator
from graphlib import CycleError, TopologicalSorter
from typing import Any

from animat.behaviors.signatures import BEHAVIOR_HINT, Known, call_problems
from animat.core.errors import AnimatError, unknown
from animat.minds.keylock.lexicon import BUILT_INS, OBJECT, TRADES, Lexicon, op_of, subject_key, top_level
from animat.minds.keylock.ordering import Ordering
from animat.minds.keylock.sensors import HOURS
from animat.minds.keylock.spec import ROLES, Executable, KeyCondition, KeyLockMind
from animat.minds.keylock.state import Op
from animat.model.domains import PYTHON_ONLY, TraitType
from animat.model.model import Model
from animat.model.problems import Path, Problem, if_unknown

COMMON = {*ROLES, "tandem", "when", "attraction", "locks", "makes", "takes", "fails", "payload"}
KEY_ARGUMENTS = {f"argument of {method}" for method in ("has", "key", "keys", "make", "swap")}
KEY_HINT = " (a key must be made by some executable, or listed under `keys`)"
OF_THE_KEY = ("attraction", "age")
NEEDS_FIELDS = {Op.GO_TO: "xy", Op.FLEE: "xy", Op.FOLLOW: ["who"], Op.EAT: ["who"]}
BODILY = {Op.TILE, Op.NEED, *(op for op in Op if Op.SIGHT <= op <= Op.EMIT)}
MOST_IN_GOALS = 4096
DEEPEST_GOAL = 32


def problems(spec: KeyLockMind, model: Model, behaviors: Known) -> Iterator[Problem]:
    lexicon = Lexicon(model, behaviors)
    found = [
        (("executables", name, *path), cause)
        for name, each in spec.executables.items()
        for path, cause in _executable(each, spec, lexicon)
    ]
    for key, declared in spec.keys.items():
        for field, words in declared.fields.items():
            if field in (*OF_THE_KEY, OBJECT):
                found.append((("keys", key, "fields"), f"the name {field!r} is taken"))
            elif lexicon.choices[field] and not words:
                found.append(
                    (("keys", key, "fields"), f"{field} is a number here, but a word in another key")
                )
    yield from found or list(_goals(spec)) or [*_paradoxes(spec, lexicon), *_lost_gifts(spec)]


def _executable(each: Executable, spec: KeyLockMind, lexicon: Lexicon) -> Iterator[Problem]:
    op = op_of(each)
    needed, optional = BUILT_INS[each.role].get(each.does, ((), ("of",) if each.role != "sensor" else ()))
    if op is Op.CALL:
        yield from _function(each, lexicon)
    for setting in sorted(each.model_fields_set - COMMON - {*needed, *optional}):
        yield (setting,), f"{each.does} takes no {setting!r}"
    yield from (((), f"{each.does} needs {key!r}") for key in needed if getattr(each, key) is None)
    if op is Op.CHANCE and "odds" not in each.model_fields_set:
        yield (), "chance needs 'odds'"
    if spec.narrator and op in BODILY:
        yield (each.role,), f"a narrator has no body, so it can't use {each.does}"
    for member in each.members:
        yield from if_unknown(("goal",), "executable", member, spec.executables)
    named: dict[str, Any] = {
        "of": [subject_key(each)],
        "gets": [each.gets],
        "takes": each.takes,
        "steer": list(each.steer),
    }
    for setting, keys in named.items():
        for key in keys:
            yield from if_unknown((setting,), "key", key, lexicon.keys, KEY_HINT)
    for name, lock in each.all_locks.items():
        for leaf, _ in lock.when.leaves() if lock.when else ():
            yield from _leaf(("locks", name, "when") if name else ("when",), leaf, lexicon)
    for field, value in each.payload.items():
        if field in (*OF_THE_KEY, OBJECT):
            yield ("payload", field), f"the name {field!r} is taken"
        yield from _value(("payload", field), field, value, lexicon)
    if each.payload and not (each.makes or each.fails):
        yield ("payload",), "there is no key to carry it; name one in `makes`"
    yield from _settings(each, op, lexicon)


def _function(each: Executable, lexicon: Lexicon) -> Iterator[Problem]:
    behaviors, program = lexicon.behaviors, lexicon.program(each.does)
    if program is None:
        yield (each.role,), unknown(each.role, each.does, [*BUILT_INS[each.role], *behaviors]) + BEHAVIOR_HINT
        return
    arguments = ["neuron"] if program.behavior.parameters > 1 else []
    yield from call_problems((each.role,), each.does, behaviors, *arguments)
    for what, name, file, line in program.mentions:
        if what in KEY_ARGUMENTS and name not in lexicon.keys:
            yield (each.role,), f"{file}:{line}: {unknown('key', name, lexicon.keys)}{KEY_HINT}"


def _value(path: Path, field: str, value: float | str, lexicon: Lexicon) -> Iterator[Problem]:
    if choices := lexicon.choices.get(field):
        yield from if_unknown(path, field, str(value), choices)
    elif isinstance(value, str):
        yield path, f"{field} is a number; to hold words, list them: fields: {{{field}: [{value}, ...]}}"


def _has_field(path: Path, key: str | None, field: str, lexicon: Lexicon) -> Iterator[Problem]:
    if key and key in lexicon.keys and field not in lexicon.fields_of[key]:
        fields = [each for each in lexicon.fields_of[key] if each != OBJECT]
        yield path, f"{key}: {unknown('field', field, fields)} (list a key's own under its `fields`)"


def _leaf(path: Path, leaf: KeyCondition, lexicon: Lexicon) -> Iterator[Problem]:
    yield from if_unknown(path, "key", leaf.key, lexicon.keys, KEY_HINT)
    yield from call_problems(path, leaf.test, lexicon.behaviors, "key")
    for field, how, value in leaf.where:
        if field not in OF_THE_KEY:
            yield from _has_field(path, leaf.key, field, lexicon)
        yield from _value(path, field, value, lexicon)
        if isinstance(value, str) and how not in ("is", "is_not"):
            yield path, "a word can only be compared with is and is_not"


def _settings(each: Executable, op: Op, lexicon: Lexicon) -> Iterator[Problem]:
    model = lexicon.model
    sounds = [name for name, channel in model.scenario.stimuli.items() if channel.type == "sound"]
    subjects: dict[Op, tuple[str, str, Collection[str]]] = {
        Op.NEED: ("of", "need", model.needs),
        Op.SIGHT: ("of", "template", model.templates),
        Op.HEARING: ("of", "sound", sounds),
        Op.SMELL: ("of", "scent", [name for name in model.stimuli if name not in sounds]),
        Op.EMIT: ("name", "stimulus", model.stimuli),
    }
    if op in subjects:
        setting, what, names = subjects[op]
        yield from if_unknown((setting,), what, getattr(each, setting), names)
    for field in NEEDS_FIELDS.get(op, ()):
        yield from _has_field(("of",), each.of, field, lexicon)
    if op is Op.TRAIT and each.of:
        try:
            if (kind := model.trait(each.of).type) in (*PYTHON_ONLY, TraitType.ARRAY):
                yield ("of",), f"a sensor reads numbers, and {each.of} is {kind.value}"
        except AnimatError as error:
            yield ("of",), str(error)
    if op is Op.GO_TO and (each.of is None) == (each.at is None):
        yield (), "go_to needs one of 'of', a key with a place, and 'at'"
    if each.at is not None and (problem := model.scenario.world.outside(each.at)):
        yield ("at",), problem
    if each.between and not all(0 <= hour <= HOURS for hour in each.between):
        yield ("between",), f"hours run from 0 to {HOURS}"
    if each.above is not None and each.below is not None and each.above >= each.below:
        yield ("above",), f"nothing is both above {each.above:g} and below {each.below:g}"
    if op is Op.SPAWN:
        yield from _spawn(each, lexicon)
    if op in TRADES:
        yield from if_unknown(("to",), "key or name", each.to, [*lexicon.keys, *model.founders])
        yield from _has_field(("to",), each.to, "who", lexicon)
        if each.to is None and lexicon.narrator is None:
            yield (), f"{each.does} needs 'to', since there is no narrator in the population"


def _spawn(each: Executable, lexicon: Lexicon) -> Iterator[Problem]:
    fields = lexicon.fields_of.get(each.of or "", {})
    for template in (
        lexicon.choices.get(each.name or "") or [each.name] if each.name in fields else [each.name]
    ):
        yield from if_unknown(("name",), "template", template, lexicon.model.templates)
    if isinstance(each.count, str):
        numbers = [field for field in fields if not lexicon.choices.get(field) and field != OBJECT]
        yield from if_unknown(("count",), "field", each.count, numbers)
    elif each.count < 0:
        yield ("count",), "must be at least 0"


def _goals(spec: KeyLockMind) -> Iterator[Problem]:
    graph = {name: each.members for name, each in spec.executables.items()}
    size: dict[str, int] = {}
    depth: dict[str, int] = {}
    try:
        for name in TopologicalSorter(graph).static_order():
            size[name] = 1 + sum(size[member] for member in graph[name])
            depth[name] = 1 + max((depth[member] for member in graph[name]), default=0)
    except CycleError as error:
        cycle = error.args[1][::-1]
        yield ("executables", cycle[0], "goal"), f"a goal can't contain itself: {' contains '.join(cycle)}"
        return
    if (
        sum(size[name] for name in top_level(spec)) > MOST_IN_GOALS
        or max(depth.values(), default=0) > DEEPEST_GOAL
    ):
        yield ("executables",), f"goals may nest {DEEPEST_GOAL} deep, with {MOST_IN_GOALS:,} members in all"


def _lost_gifts(spec: KeyLockMind) -> Iterator[Problem]:
    """A key that is taken on the tick of its giving would reach nobody."""
    for name, each in spec.executables.items():
        last = [each]
        for one in last:
            last += [spec.executables[member] for member in one.goal[-1].members] if one.goal else []
            if op_of(one) in (Op.GIVE, Op.SWAP) and one.of in each.takes:
                cause = f"{one.of} would be lost before it arrived; leave it out, since {one.does} removes it"
                yield ("executables", name, "takes"), cause


def _paradoxes(spec: KeyLockMind, lexicon: Lexicon) -> Iterator[Problem]:
    for name, key in Ordering(spec, lexicon).paradoxes():
        cause = (
            f'a cycle through "not": {name} needs {key} to be absent, and leads in tandem to its being made'
        )
        yield ("executables", name), cause
