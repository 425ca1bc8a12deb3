"""Building a world by code, and answering its questions."""

from collections.abc import Mapping
from typing import Any

from animat.core.errors import AnimatError
from animat.core.readonly import read_only
from animat.engine.engine import Engine
from animat.engine.life.system import SYSTEM
from animat.model import commands as c
from animat.model.data import encode
from animat.model.problems import validate
from animat.model.starts.initializers import InitializerSpec, Stage, named
from animat.model.starts.questions import Question
from animat.scenario.document import Origin, Source, grow_tree
from animat.world.arguments import text
from animat.world.entity import Entity, Place, Who, name_or_id, plain
from animat.world.guard import Guard


def spelled(initializer: Any) -> Any:
    """An initializer that code passed, as a scenario would have it."""
    if isinstance(initializer, Initializer):
        return initializer._spec
    return grow_tree({"initializer": initializer}, Origin(Source("code"), ()))["initializer"]


@read_only("call world.initializer for another")
class Initializer:
    """Made by `World.initializer`."""

    def __init__(self, engine: Engine, guard: Guard, spec: InitializerSpec) -> None:
        self._engine, self._guard, self._spec = engine, guard, spec

    def apply(self, who: Who, trait: str | None = None) -> None:
        """Apply it to an entity, or to one of its traits. Values that were given explicitly stay."""
        with self._guard:
            given = {"who": name_or_id(who, self._engine), "initialize": self._spec, "trait": trait}
            self._engine.apply(validate(c.Initialize, given))

    def __repr__(self) -> str:
        return f"<Initializer {self._spec.text}>"


class Initializing:
    """The part of `World` that takes things from creation through init to run."""

    _engine: Engine
    _guard: Guard
    _measurements: list[Any]

    @property
    def state(self) -> Stage:
        """`init` while a question is open, `creation` while a value is otherwise missing, and else `run`."""
        with self._guard:
            return self._engine.life.stage

    @property
    def questions(self) -> list[Question]:
        """Those that can be answered now. An answer may change the others, and open more."""
        with self._guard:
            return self._engine.life.forms.questions()

    def answer(self, question: Question | str, value: Any) -> None:
        """Answer a question, given by its id. A wrong answer raises an error, and the question stays open."""
        name = question.id if isinstance(question, Question) else text("question", question)
        with self._guard:
            self._engine.apply(
                validate(c.Answer, {"answer": name, "value": encode(plain(value, self._engine))})
            )

    def answer_defaults(self) -> None:
        """Give each question its default answer, until none is open."""
        while questions := self.questions:
            for listed in questions:
                with self._guard:
                    current = self._engine.life.forms.current(listed)
                if current:
                    self.answer(current, current.default)

    def initializer(self, given: str | Mapping[str, Any]) -> Initializer:
        """One of the scenario's initializers by name, or a new one spelled as a scenario would."""
        if isinstance(given, str):
            return Initializer(
                self._engine, self._guard, named(given, self._engine.model.scenario.initializers)
            )
        return Initializer(self._engine, self._guard, validate(InitializerSpec, spelled(given)))

    def create(
        self,
        template: str,
        at: Place | None = None,
        *,
        name: str | None = None,
        facing: float | None = None,
        **traits: Any,
    ) -> Entity:
        """Like `spawn`, but traits may be left without a value, for `set` or an initializer to give."""
        return self._spawn_one(template, traits, at=at, name=name, facing=facing, state="creation")

    def _spawn_one(self, template: str, traits: dict[str, Any], **placement: Any) -> Entity:
        values = {name: encode(value) for name, value in plain(traits, self._engine).items()}
        return Entity(self._engine, self._guard, self._spawn(template, traits=values, **placement))

    def _spawn(self, template: str, initializer: Any = None, **placement: Any) -> int:
        """Returns the first newcomer's id."""
        with self._guard:
            first = self._engine.state.last_id + 1
            if self._measurements and template == SYSTEM and SYSTEM not in self._engine.model.templates:
                raise AnimatError(f"create the first {SYSTEM} before measuring, since it adds a template")
            given = {} if initializer is None else {"initializer": spelled(initializer)}
            self._engine.apply(validate(c.Spawn, {"spawn": template, **given, **placement}))
        return first
