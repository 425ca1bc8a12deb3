"""The one table from the type of a command to its handler."""

from collections.abc import Callable, Mapping
from typing import Any

from animat.core.errors import AnimatError
from animat.model.commands import Command
from animat.registry import registered

Handlers = Mapping[type, Callable[[Any], object]]


class Dispatcher(dict[type, Callable[[Any], object]]):
    """The handler of a base class serves those of its subclasses that have none."""

    def __missing__(self, spec: type[Command]) -> Callable[[Any], object]:
        for base in spec.__mro__:
            if base in self:
                return self[base]
        owner = next((each.name for each in registered() if spec in each.command_specs.values()), None)
        cause = "no plugin declares it"
        if owner:
            cause = f"it doesn't use the plugin {owner}, or that plugin's commands() leaves it out"
        raise AnimatError(spec.unhandled or f"this world can't take the command {spec.__name__}: {cause}")
