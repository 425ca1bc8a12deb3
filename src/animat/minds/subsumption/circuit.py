"""Checks a net's spec and resolves it into parts, ports and wires, with the order in which they run."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from animat.behaviors.functions import Behavior, Interaction
from animat.behaviors.signatures import BEHAVIOR_HINT, Known
from animat.core.errors import AnimatError, UnknownName, unknown
from animat.minds.subsumption.datatypes import BUILT_IN, DataType
from animat.minds.subsumption.modules import Interface, Module, changed, declare
from animat.minds.subsumption.spec import MOST_MODULES, MOST_WIRES, ModuleSpec, SubsumptionMind, WireSpec
from animat.minds.subsumption.stock import STOCK
from animat.model.minds import AnyMind, BehaviorMind, names_a_type
from animat.model.problems import Invalid, Path
from animat.model.values import NumberSource


@dataclass(eq=False)
class Port:
    part: "ModuleUse"
    name: str
    type: DataType
    is_output: bool
    wires: "list[Wire]" = field(default_factory=list)  # those that end here, in the order that they apply

    def __str__(self) -> str:
        return f"{self.part.name}.{self.name}"


@dataclass(eq=False)
class ModuleUse:
    """One use of a module. A mind proposes an intention, and is a function, a net or else `nested`."""

    name: str
    layer: int
    path: Path
    interface: Interface
    function: Behavior | None = None
    net: "Circuit | None" = None
    nested: AnyMind | None = None
    ports: dict[str, Port] = field(default_factory=dict)
    wires: "list[Wire]" = field(default_factory=list)  # those that reset it

    def __post_init__(self) -> None:
        for group, is_output in ((self.interface.inputs, False), (self.interface.outputs, True)):
            self.ports |= {name: Port(self, name, kind, is_output) for name, kind in group.items()}

    def __str__(self) -> str:
        return self.name

    @property
    def is_mind(self) -> bool:
        return self.function is None or self.function.parameters == 1

    @property
    def inputs(self) -> list[Port]:
        return [port for port in self.ports.values() if not port.is_output]

    @property
    def outputs(self) -> list[Port]:
        return [port for port in self.ports.values() if port.is_output]


# What runs in some order: each part, and each output, where the wires that tap it apply.
Node = ModuleUse | Port


@dataclass(eq=False)
class Wire:
    source: Port
    effect: str
    target: Node
    layer: int
    hold: NumberSource
    feedback: bool = False


@contextmanager
def _at(*path: str | int) -> Iterator[None]:
    try:
        yield
    except Invalid as invalid:
        raise Invalid(((*path, *inner), cause) for inner, cause in invalid.problems) from None
    except (AnimatError, ValueError) as error:
        raise Invalid([(path, str(error))]) from None


class Circuit:
    """Raises `Invalid` at the first problem. A net within another has a `prefix` to its parts' names."""

    def __init__(self, spec: SubsumptionMind, known: Known, prefix: str = "", within: Path = ()) -> None:
        self._known = {**STOCK, **known}
        self.layers = list(spec.layers)
        self.parts: dict[str, ModuleUse] = {}
        self.wires: list[Wire] = []
        self._before: dict[Node, list[Node]] = {}
        for level, (title, layer) in enumerate(spec.layers.items()):
            for name, module in layer.modules.items():
                with _at(*(path := ("layers", title, "modules", name))):
                    self._add(name, self._part(prefix + name, level, (*within, *path), module))
        for level, (title, layer) in enumerate(spec.layers.items()):
            for at, wire in enumerate(layer.wires):
                with _at("layers", title, "wires", at):
                    self._lay(wire, level)
        if sum(1 for part in self.all_parts() if part.nested) > 1:
            cause = "besides behaviors and other nets, a net can hold only one mind"
            raise Invalid([(("layers",), cause)])

    def all_parts(self) -> Iterator[ModuleUse]:
        """With those of the nets within it."""
        for part in self.parts.values():
            yield part
            yield from part.net.all_parts() if part.net else ()

    @property
    def order(self) -> list[Node]:
        """Minds go first, while the body's intention is theirs alone; the rest follow the wires."""
        done: dict[Node, None] = {}

        def visit(node: Node) -> None:
            if node not in done:
                for earlier in self._before[node]:
                    visit(earlier)
                done[node] = None

        def urgency(part: ModuleUse) -> tuple[bool, bool]:
            inner = [part, *(part.net.all_parts() if part.net else ())]
            return not any(each.nested for each in inner), not part.is_mind

        for node in (*sorted(self.parts.values(), key=urgency), *self._before):
            visit(node)
        return list(done)

    def _function(self, name: str) -> Behavior:
        usable = [each for each in self._known if not isinstance(self._known[each], Interaction)]
        if names_a_type(name):
            raise AnimatError(f"{name} is a type of mind, so write {{mind: {name}}}")
        if name not in usable:
            raise AnimatError(unknown("module", name, usable) + BEHAVIOR_HINT)
        if self._known[name].parameters not in (1, 2):
            raise AnimatError(f"to be a module, {name} must take (me, ports) or (me)")
        return self._known[name]

    def _part(self, name: str, level: int, path: Path, spec: ModuleSpec) -> ModuleUse:
        run = spec.mind.run if isinstance(spec.mind, BehaviorMind) else spec.run
        with _at("mind" if spec.mind else "run"):
            function = None if run is None else self._function(run)
            net = None
            if isinstance(spec.mind, SubsumptionMind):
                net = Circuit(spec.mind, self._known, f"{name}/", (*path, "mind"))
        interface = declare(spec.inputs, spec.outputs, spec.state, spec.settings)
        if function is None or function.parameters == 1:
            if any(interface) or spec.model_extra:
                raise AnimatError("a mind has one output, `intention`, and no other ports or settings")
            interface.outputs["intention"] = BUILT_IN["intention"]
            return ModuleUse(
                name, level, path, interface, function, net, None if function or net else spec.mind
            )
        if isinstance(function, Module):
            if any(interface):
                raise AnimatError(f"{run} declares its own ports, state and settings")
            interface = Interface(*(dict(group) for group in function.interface))  # type: ignore[arg-type]
        for key, value in (spec.model_extra or {}).items():
            with _at(key):
                group = interface.state if key in interface.state else interface.settings
                if key not in group:
                    known = [*interface.settings, *interface.state]
                    raise (
                        UnknownName("setting", key, known) if known else AnimatError(f"{run} has no settings")
                    )
                group[key] = changed(group[key], value)
        return ModuleUse(name, level, path, interface, function)

    def _add(self, name: str, part: ModuleUse) -> None:
        if name in self.parts:
            raise AnimatError(f"two modules are named {name!r}")
        if "." in name:
            raise AnimatError("a module's name can't have a dot in it")
        self.parts[name] = part
        if sum(1 for _ in self.all_parts()) > MOST_MODULES:
            raise AnimatError(f"a net can have at most {MOST_MODULES} modules")
        self._before[part] = []
        self._before.update((port, [part]) for port in part.outputs)

    def _find(self, name: str, level: int) -> ModuleUse:
        if name not in self.parts:
            raise UnknownName("module", name, self.parts)
        self._check_level(level, self.parts[name])
        return self.parts[name]

    def _check_level(self, level: int, part: ModuleUse) -> None:
        if part.layer > level:
            raise AnimatError(
                f"a lower layer may not tap a higher one: {part} is in {self.layers[part.layer]!r}, "
                f"above {self.layers[level]!r}"
            )

    def _port(self, spelled: str, level: int, effect: str) -> Port:
        """A module's name alone means its one output as a source, and else its one input if it has any."""
        name, dot, port = spelled.partition(".")
        part = self._find(name, level)
        what = {"from": "output", "to": "input"}.get(effect, "port")
        allowed = {"output": part.outputs, "input": part.inputs, "port": [*part.ports.values()]}[what]
        if not allowed:
            raise AnimatError(f"{part} has no {what}s")
        if not dot:
            meant = allowed if what != "port" else part.inputs or part.outputs
            if len(meant) > 1:
                raise AnimatError(f"say which {what} of {part}: {', '.join(map(str, meant))}")
            return meant[0]
        if port in part.ports and part.ports[port] not in allowed:
            raise AnimatError(f"{spelled} is not an {what}")
        if port not in part.ports:
            raise AnimatError(f"{part}: {unknown(what, port, (each.name for each in allowed))}")
        return part.ports[port]

    def _lay(self, spec: WireSpec, level: int) -> None:
        effect, spelled = spec.effect, getattr(spec, spec.effect)
        with _at("from"):
            source = self._port(spec.source, level, "from")
        with _at(effect):
            target = self._find(spelled, level) if effect == "reset" else self._port(spelled, level, effect)
            wire = Wire(source, effect, target, level, spec.hold)
            self._check(wire)
        node = target.part if isinstance(target, Port) and not target.is_output else target
        # The wire that closes a loop is the late one, so that no layer can delay a wire below it.
        wire.feedback = self._leads(node, source)
        if not wire.feedback:
            self._before[node].append(source)
        self.wires.append(wire)
        target.wires.append(wire)
        target.wires.sort(key=lambda each: (each.layer, each.effect != "to"))
        if isinstance(target, Port) and target.type.merge is None and any(map(merges, target.wires)):
            raise AnimatError(f"messages meet at {target}, but the type {target.type.name} has no merge")

    def _check(self, wire: Wire) -> None:
        source, target = wire.source, wire.target
        if len(self.wires) == MOST_WIRES:
            raise AnimatError(f"a net can have at most {MOST_WIRES} wires")
        if wire.effect != "to":
            self._check_level(source.part.layer, target.part if isinstance(target, Port) else target)
        if source is target:
            raise AnimatError(f"{source} can't tap itself")
        if isinstance(target, ModuleUse):
            if target.is_mind:
                raise AnimatError(f"{target} is a mind, which can be inhibited or suppressed but not reset")
        elif wire.effect != "inhibit" and source.type != target.type:
            raise AnimatError(
                f"{source} sends the type {source.type.name}, but {target} carries {target.type.name}"
            )

    def _leads(self, start: Node, end: Node) -> bool:
        waiting, passed = [end], {end}
        while waiting:
            fresh = set(self._before[waiting.pop()]) - passed
            passed |= fresh
            waiting += fresh
        return start in passed


def merges(wire: Wire) -> bool:
    """Whether a wire may add its message to one that is already there."""
    first = wire is wire.target.wires[0] and isinstance(wire.target, Port) and not wire.target.is_output
    return wire.effect in ("to", "merge") and not first
