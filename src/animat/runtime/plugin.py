"""What a feature or a kind of mind declares to the engine. Built-in ones and others' do it the same way."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, ClassVar, Self, TypeVar

from pydantic import BaseModel

from animat.core.columns import Array, Columns
from animat.core.errors import AnimatError

T = TypeVar("T")
Problem = tuple[tuple[str | int, ...], str]


def _gives(keys: type[BaseModel] | None, specs: Iterable[BaseModel]) -> bool:
    return keys is not None and any(not spec.model_fields_set.isdisjoint(keys.model_fields) for spec in specs)


def each_given(plugin: str, hook: str, given: Any, kind: type[T]) -> Iterator[T]:
    """The items that a hook gave, which must be of one kind."""
    is_several = isinstance(given, Iterable)
    for each in given if is_several else [given]:
        if not (is_several and isinstance(each, kind)):
            wanted = f"must yield each {kind.__name__}, or return a list of them"
            raise AnimatError(f"the plugin {plugin}: `{hook}` {wanted}; it gave {each!r:.60}")
        yield each


class Plugin:
    """One feature or kind of mind. Every member but `name` is optional.

    The class describes it before any world exists. Each world that uses it has one instance, made once the
    rest of the engine is in place and before any entity exists; other worlds pay nothing for it.
    """

    # Snapshots store it.
    name: ClassVar[str]
    # Whether every world has it, since code may call on it at any time.
    always: ClassVar[bool] = False
    # Specs whose fields become keys of the scenario, and of each template. Each field needs a default.
    scenario_keys: ClassVar[type[BaseModel] | None] = None
    template_keys: ClassVar[type[BaseModel] | None] = None
    # The spec of a mind whose `type` is the plugin's name.
    mind: ClassVar[type[BaseModel] | None] = None
    # Minds that any scenario can name, each in a YAML file.
    stock_minds: ClassVar[Mapping[str, Path]] = {}
    # The spec of each of its commands, by the key that tells it from the others.
    command_specs: ClassVar[Mapping[str, type[BaseModel]]] = {}
    # Its columns and component tables, which are allocated, saved and digested like all others.
    columns: ClassVar[type[Columns] | None] = None
    # A struct that extends `Agent`, whose public members `me` gains.
    members: ClassVar[type | None] = None
    # Functions marked with `@animat.action` or `@animat.behavior`, which any scenario can name.
    actions: ClassVar[tuple[Any, ...]] = ()
    # The kinds of event that it sends, each with the types of the plain values in its data.
    events: ClassVar[Mapping[str, Mapping[str, type]]] = {}
    # By the class name of an explanation, the JavaScript module that draws it in the viewer.
    panels: ClassVar[Mapping[str, Path]] = {}

    # Before there is a world

    @classmethod
    def used_by(cls, model: Any) -> bool:
        """Whether a model's world needs it. By default, whether it gives one of its keys or its mind."""
        return (
            cls.always
            or _gives(cls.scenario_keys, [model.scenario])
            or _gives(cls.template_keys, model.specs)
            or bool(cls.mind and any(spec.mind_of(cls.mind) for spec in model.specs))
        )

    @classmethod
    def problems(cls, model: Any, behaviors: Mapping[str, Any]) -> Iterable[Problem]:
        """What is wrong with a scenario that its specs accepted: the path and the cause of each fault."""
        return ()

    @classmethod
    def mind_problems(cls, spec: Any, model: Any, behaviors: Mapping[str, Any]) -> Iterable[Problem]:
        """The same for one of its minds, with paths that start within the mind."""
        return ()

    @classmethod
    def extend_schema(cls, deriver: Any) -> None:
        """Add to the JSON Schema what can't be derived from its specs."""

    @classmethod
    def configure(cls, s: Any, model: Any) -> None:
        """Size its columns, and fill those that come from the scenario."""

    @classmethod
    def members_for(cls, model: Any) -> Iterable[type]:
        """Its `members`, and any further structs that depend on the scenario."""
        return [cls.members] if cls.members else []

    @classmethod
    def names(cls, model: Any) -> Mapping[str, Iterable[str]]:
        """The names that it lets behaviors mention, by what they are. Others are refused at load."""
        return {}

    @classmethod
    def make_mind(cls, spec: Any, library: Any, lookup: Any) -> Any:
        """The `MindRunner` that thinks for all templates whose specs have the same `variety` as this one."""
        raise NotImplementedError(f"{cls.__name__} declares a mind, so it must define make_mind")

    # In a world

    def __init__(self, engine: Any) -> None:
        self.engine = engine

    @classmethod
    def of(cls, engine: Any) -> Self:
        """Its instance in a world that uses it, given the world or its engine."""
        instance: Self = getattr(engine, "_engine", engine).plugins[cls.name]
        return instance

    def start(self) -> None:
        """Called once a new world has its population. A restored world gets `restore` instead."""

    def prepare(self) -> None:
        """Load its machine code, so that no tick has to."""

    def systems(self) -> Iterable[Any]:
        """Each `System` that it adds to the tick."""
        return ()

    def make_room(self) -> None:
        """Between two live calls, grow its tables and clear `Turn.NEEDS_ROOM`, if its members set that."""

    def commands(self) -> Mapping[type, Callable[[Any], object]]:
        """The handler of each type of command."""
        return {}

    def postpones(self, command: Any) -> bool:
        """Whether a command that is due as a tick begins must wait until the tick is over."""
        return False

    def save(self, strict: bool = True) -> Any:
        """Its state besides columns, as JSON, or None. If `strict`, what JSON can't hold is an error.

        If it is a dict, values that are NumPy arrays are stored as columns are, and come back as arrays.
        """

    def digested(self) -> Any:
        """What of that counts in the world's digest."""
        return self.save(False)

    def restore(self, stored: Any) -> None:
        """Take back what `save` gave, once the columns have been restored."""

    @classmethod
    def dimensions(cls, model: Any, behaviors: Mapping[str, Any]) -> Mapping[str, Any]:
        """How a patch matches each dimension of its own that a saved column's axes or values index.

        Give the names of its steps, a dict of such lists by template, or a `Match`.
        """
        return {}

    @classmethod
    def configure_as_saved(cls, s: Any, model: Any, saved: Any) -> None:
        """In a patch, after `configure`: redo on the old state what its instance did, by its `save`."""

    def upgrade(self, columns: Any, saved: Any) -> None:
        """Before a save is restored, fit its `columns` to what the program's code now asks of the plugin."""

    @classmethod
    def patch(cls, patch: Any, saved: Any) -> Any:
        """Turn what `save` gave under the old rules into what `restore` is to get under the new.

        It is called if either world uses the plugin. One that is new to the world is given None, and if it
        returns that, it gets `start` in place of `restore`.
        """
        return saved

    def adopt(self, original: Self) -> None:
        """After `restore` in a copy of a world: share with the original the objects that `save` left out."""

    @property
    def objects(self) -> dict[Any, Any]:
        """Those objects, in a dict of its own that a pickled world carries and fills again."""
        return {}

    def explain(self, row: int) -> Any:
        """Its part of `why` for one entity: a dataclass whose `str` says the same in words, or None."""

    def hints(self, thorough: bool = True) -> Iterable[str]:
        """What is valid in the scenario, but probably not meant. Before a run, it is not `thorough`."""
        return ()

    def shadings(self) -> Mapping[str, Callable[[Array], tuple[Array, list[str]]]]:
        """Ways to color the map. Each takes rows, and returns their codes and the labels of codes from 1."""
        return {}

    def export(self, scenario: dict[str, Any], gone: set[str]) -> None:
        """Update the scenario that an export writes. `gone` names the dead among the first population."""
