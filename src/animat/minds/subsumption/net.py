"""Building a net in Python. Each step is checked as it is taken, and one that fails changes nothing."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from copy import deepcopy
from typing import Any

from animat.behaviors.functions import Behavior, Design, collect
from animat.core.errors import AnimatError
from animat.minds.subsumption.circuit import Circuit
from animat.minds.subsumption.diagram import mermaid
from animat.minds.subsumption.modules import spelled
from animat.minds.subsumption.spec import SubsumptionMind
from animat.model.minds import names_a_type
from animat.model.problems import Invalid, validate


class Placed:
    """A module in a net. Each attribute names one of its ports."""

    def __init__(self, name: str) -> None:
        self._name = name

    def __getattr__(self, port: str) -> str:
        if port.startswith("_"):
            raise AttributeError(port)
        return f"{self._name}.{port}"

    def __repr__(self) -> str:
        return self._name


End = Placed | str


class Net(Design):
    """Pass it to `load` among the `behaviors`, and a template can have it as `mind: NAME`.

    `knowledge` is what any mind may have in a scenario: `beliefs`, `memory` and `attention`.
    """

    def __init__(self, name: str, **knowledge: Any) -> None:
        self.name = name
        self._spec: dict[str, Any] = {"type": "subsumption", **knowledge, "layers": {}}
        self._functions: list[Behavior] = []
        self._circuit()

    def layer(self, name: str) -> "Layer":
        """Add a layer above all so far."""
        with self._changing():
            if not isinstance(name, str) or name in self._spec["layers"]:
                raise AnimatError(f"a layer needs a name of its own, got {name!r:.60}")
            self._spec["layers"][name] = {"modules": {}, "wires": []}
        return Layer(self, name)

    def mermaid(self) -> str:
        """The net as a Mermaid flowchart."""
        return mermaid(self._circuit())

    def as_dict(self) -> dict[str, Any]:
        return deepcopy(self._spec)

    def functions(self) -> Iterable[Behavior]:
        return list(self._functions)

    def _circuit(self) -> Circuit:
        try:
            return Circuit(validate(SubsumptionMind, self._spec), collect(self._functions))
        except Invalid as invalid:
            raise AnimatError(f"in the net {self.name}: {invalid}") from None

    @contextmanager
    def _changing(self) -> Iterator[None]:
        before = self.as_dict(), list(self._functions)
        try:
            yield
            self._circuit()
        except AnimatError:
            self._spec, self._functions = before
            raise

    def __repr__(self) -> str:
        return f"<net {self.name!r}, to pass in `behaviors=`>"


class Layer:
    """Its wires may join its own modules and those of lower layers."""

    def __init__(self, net: Net, name: str) -> None:
        self._net, self.name = net, name

    def add(
        self, module: Behavior | Design | Mapping[str, Any] | str, name: str | None = None, **settings: Any
    ) -> Placed:
        """Add a module or a mind: a behavior, another net, or one as a scenario would spell it."""
        net = self._net
        with net._changing():
            if isinstance(module, Behavior):
                usual, entry = module.name, dict[str, Any](run=module.name)
                net._functions.append(module)
            elif isinstance(module, Design):
                usual, entry = module.name, {"mind": module.as_dict()}
                net._functions += module.functions()
            elif isinstance(module, Mapping) or names_a_type(module):
                mind = {"type": module} if isinstance(module, str) else deepcopy(dict(module))
                usual, entry = str(mind.get("type")), {"mind": mind}
            else:
                raise AnimatError(f"expected a module, a behavior or a mind, got {module!r:.60}")
            name, modules = usual if name is None else name, net._spec["layers"][self.name]["modules"]
            if not isinstance(name, str):
                raise AnimatError(f"a module's name must be text, got {name!r:.60}")
            if any(name in layer["modules"] for layer in net._spec["layers"].values()):
                raise AnimatError(f"the net {net.name} already has a module {name!r}; give this one a `name`")
            modules[name] = entry | {key: spelled(value) for key, value in settings.items()}
        return Placed(name)

    def _wire(self, source: End, effect: str, target: End, **more: Any) -> None:
        with self._net._changing():
            self._net._spec["layers"][self.name]["wires"].append(
                {"from": str(source), effect: str(target), **more}
            )

    def connect(self, source: End, target: End) -> None:
        """Lead an output to an input. A module with only one can stand for it."""
        self._wire(source, "to", target)

    def merge(self, source: End, target: End) -> None:
        """Blend an output's messages into those at a port."""
        self._wire(source, "merge", target)

    def suppress(self, source: End, target: End, hold: Any = 0) -> None:
        """Replace the messages at a port by an output's, and for `hold` more ticks by its last."""
        self._wire(source, "suppress", target, hold=hold)

    def inhibit(self, source: End, target: End, hold: Any = 0) -> None:
        """Drop the messages at a port while an output sends, and for `hold` more ticks."""
        self._wire(source, "inhibit", target, hold=hold)

    def reset(self, source: End, module: End) -> None:
        """Put a module's state back to its start whenever an output sends."""
        self._wire(source, "reset", module)
