"""One entity, as the program that owns the world sees it."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, Never

import numpy as np

from animat.behaviors.agent import Agent, Outcome
from animat.behaviors.functions import Behavior
from animat.behaviors.modes import BARE
from animat.behaviors.parameters import ActionType
from animat.body.actions import Verb
from animat.body.containers import contents_of
from animat.body.motion import pursued_place
from animat.body.needs import Threshold, due_tick
from animat.core.entities import NO_ROW, NOBODY, living_row
from animat.core.errors import AnimatError
from animat.core.readonly import frozen, frozen_array, read_only, read_only_copy, read_only_maker
from animat.core.timers import NEVER, Timer
from animat.core.vec import Vec, read
from animat.engine.engine import Engine
from animat.engine.numbers import level_of, value_of
from animat.engine.seeing import seen_by
from animat.features.players.plugin import Players
from animat.features.questions.plugin import Questions
from animat.knowledge.views import Belief, Memory, beliefs_of, memories_of
from animat.model import commands as c
from animat.model.data import encode
from animat.model.domains import TraitType
from animat.model.lookup import find_living_row
from animat.model.problems import validate
from animat.model.starts.initializers import Stage as LifeStage
from animat.model.values import point
from animat.senses.field_of_view import field_of_view
from animat.senses.sight import can_see
from animat.senses.views import Sensation, sensations_of
from animat.space.walking import waypoints
from animat.world import graphs
from animat.world.actions import Action, Intended, action_name, spelled_intention
from animat.world.arguments import Identified, name_or_id, plain, text
from animat.world.guard import Guard

Place = Vec | Sequence[float] | np.ndarray

FIXES = {
    "position": "call entity.place(at)",
    **dict.fromkeys("xyz", "call entity.place(at)"),
    **dict.fromkeys(("heading", "facing"), "call entity.face(degrees)"),
    **dict.fromkeys(("velocity", "route"), "call entity.go_to(place)"),
    **dict.fromkeys(("traits", "needs", "scheduled"), "call entity.set(name, value)"),
    **dict.fromkeys(("id", "name", "template", "parent"), "call world.spawn(template, name=...) for another"),
    **dict.fromkeys(("holder", "contents"), "call thing.put_in(container) or thing.place(at)"),
    **dict.fromkeys(("beliefs", "memories"), "call entity.tell(about, that) to give it a belief"),
    **dict.fromkeys(("percepts", "sensations"), "change what it senses, with place, face or world.senses"),
    **dict.fromkeys(("controlled", "taken_over"), "call entity.take_over() or entity.hand_back()"),
    **dict.fromkeys(("busy", "outcome"), "give an order, such as entity.wait(ticks) or entity.stop()"),
    "degree": "call entity.link(kind, other) or entity.unlink(kind, other)",
    "alive": "call world.remove(entity)",
    "state": "call world.answer(question, value) or entity.set(name, value)",
    "intention": "call entity.intend(...)",
    "actions": "load the world with an @animat.action among its behaviors",
}
VECTORS = {name: read_only_maker(Vec, FIXES[name]) for name in ("position", "velocity", "heading")}


def _vector(entity: "Entity", column: str) -> Vec:
    lookup = entity._engine.lookup
    with entity._guard:
        parts = lookup.state.arrays[column][lookup.row_of_id(entity.id)].tolist()
    return VECTORS[column](*parts)


@read_only('for a trait or a need, call entity.set("{name}", value)', FIXES)
class Entity(Identified):
    """A lasting reference to one entity. The recently dead can still be read; orders need the living."""

    id: int
    _engine: Engine
    _guard: Guard

    def __init__(self, engine: Engine, guard: Guard, who: int) -> None:
        fields = self.__dict__
        fields["_engine"], fields["_guard"], fields["id"] = engine, guard, int(who)

    @property
    def _row(self) -> int:
        return self._engine.lookup.row_of_id(self.id)

    def _read(self, name: str) -> Any:
        with self._guard:
            return getattr(Agent(self._engine.state, self._row, 0, BARE), name)

    def _others(self, ids: Any) -> list["Entity"]:
        engine, guard = self._engine, self._guard
        return [Entity(engine, guard, who) for who in ids]

    @property
    def name(self) -> str:
        """Its given name, or else its template and id, as in "Wolf#17"."""
        with self._guard:
            return self._engine.lookup.label(self.id)

    @property
    def template(self) -> str:
        """The name of its own template."""
        with self._guard:
            return self._engine.model.templates.order[self._engine.state.kind[self._row]]

    @property
    def alive(self) -> bool:
        """Whether it still lives."""
        with self._guard:
            return bool(find_living_row(self._engine.state, self.id) != NO_ROW)

    @property
    def state(self) -> LifeStage:
        """Like the world's, for itself and all that it holds."""
        with self._guard:
            return Questions.of(self._engine).stages().get(self.id, "run")

    @property
    def position(self) -> Vec:
        """Where it is, in tiles."""
        return _vector(self, "position")

    @property
    def velocity(self) -> Vec:
        """Its last step, or zero if it stood still."""
        return _vector(self, "velocity")

    @property
    def heading(self) -> Vec:
        """The unit vector that it faces along."""
        return _vector(self, "heading")

    @property
    def busy(self) -> bool:
        """Whether an action that takes time is under way."""
        return self._read("busy")

    @property
    def empty(self) -> bool:
        """Whether it is food with no portion left."""
        return self._read("empty")

    @property
    def outcome(self) -> Outcome:
        """How its last action ended."""
        with self._guard:
            return read_only_copy(self._engine.actions.outcome(self._row), FIXES["outcome"])

    @property
    def parent(self) -> "Entity | None":
        """Who bore it, unless it was spawned."""
        with self._guard:
            parent = self._engine.state.parent[self._row]
        return None if parent == NOBODY else self._others([parent])[0]

    @property
    def holder(self) -> "Entity | None":
        """The container that it is in."""
        holder = self._read("holder")
        return None if holder is None else self._others([holder.id])[0]

    @property
    def contents(self) -> list["Entity"]:
        """What it holds, in order of id."""
        with self._guard:
            s = self._engine.state
            return self._others(s.id[contents_of(s, self._row)])

    @property
    def memories(self) -> list[Memory]:
        """Oldest first."""
        with self._guard:
            return memories_of(self._engine.state, self._engine.lookup, self._row)

    @property
    def beliefs(self) -> list[Belief]:
        """All that it believes: innate, learned or told."""
        with self._guard:
            return beliefs_of(self._engine.state, self._engine.lookup, self._row)

    @property
    def percepts(self) -> list["Entity"]:
        """What its mind attended to on the last tick."""
        with self._guard:
            s, row = self._engine.state, self._row
            k = s.knower[row]
            return self._others(s.percepts[k, : s.percept_count[k]] if s.knows[s.kind[row]] else ())

    @property
    def sensations(self) -> list[Sensation]:
        """What it heard and smelled as the last tick ended."""
        with self._guard:
            return sensations_of(self._engine.state, self._engine.lookup, self._row)

    @property
    def route(self) -> list[Vec]:
        """The places that it means to pass, ending with where it is going. Empty if it is going nowhere."""
        with self._guard:
            s, row = self._engine.state, self._row
            if s.verb[row] == Verb.GO_TO:
                return [*waypoints(s, row), read(s.destination, row)]
            quarry = living_row(s, s.target[row]) if s.verb[row] in (Verb.FOLLOW, Verb.EAT) else NO_ROW
            return [] if quarry == NO_ROW else [*waypoints(s, row), pursued_place(s, row, quarry)]

    @property
    def traits(self) -> dict[str, Any]:
        """The values of the traits that its template declares."""
        return {name: self.get(name) for name in self._engine.model.scenario.templates[self.template].traits}

    @property
    def scheduled(self) -> dict[str, int]:
        """The ticks of what lies ahead if nothing changes, such as `{"sustenance trigger": 3000}`."""
        with self._guard:
            s, row = self._engine.state, self._row
            ahead = {timer.word: s.timer[row, timer] for timer in Timer if timer is not Timer.NEED}
            for name, need in self._engine.model.needs.items():
                if s.has_need[s.kind[row], need] and s.alive[row]:
                    stages = (stage for stage in Threshold if stage > s.stage[row, need])
                    ahead |= {f"{name} {stage.word}": due_tick(s, row, need, stage) for stage in stages}
        return {
            name: int(tick) for name, tick in sorted(ahead.items(), key=lambda each: each[1]) if tick != NEVER
        }

    def need(self, name: str) -> float:
        """The value of a need, from 1 when met to 0."""
        engine = self._engine
        with self._guard:
            need = engine.model.needs[text("need", name)]
            level = level_of(engine.state, engine.lookup.row_of_id(self.id), need)
        if math.isnan(level):
            raise AnimatError(f"{self.name} has no need {name!r}")
        return level

    def get(self, name: str) -> Any:
        """Any trait or need, or None while it is not yet given."""
        with self._guard:
            s, model = self._engine.state, self._engine.model
            row = self._row
            if not model.has(kind := s.kind.item(row), text("name", name)):
                raise AnimatError(f"{self.name} has no {name!r}")
            full, domain = model.domain(kind, name)
            value = value_of(s, self._engine.lookup, row, full)
        if value and domain.type is TraitType.ARRAY:
            return frozen_array(value, f"{self.name}'s {name}", f'call entity.set("{name}", array)')
        if value and domain.type is TraitType.VECTOR:
            return read_only_copy(Vec(*value), f'call entity.set("{name}", value)')
        return value

    def seen(self, template: str | None = None) -> list["Entity"]:
        """Everything in its sight now, or all of one template, in order of id."""
        engine = self._engine
        with self._guard:
            kind = None if template is None else engine.model.templates[text("template", template)]
            row = find_living_row(engine.state, self.id)
            return self._others(() if row == NO_ROW else seen_by(engine.state, row, kind))

    def sees(self, place: Place) -> bool:
        """Whether a place is in its sight now."""
        try:
            at = point(place)
        except ValueError as error:
            raise AnimatError(f"place: {error}") from None
        with self._guard:
            return bool(can_see(self._engine.state, self._row, at))

    def field_of_view(self) -> np.ndarray:
        """The polygon that it sees now, as a row of x and y for each corner. Empty if it is blind."""
        with self._guard:
            return field_of_view(self._engine.state, self._row)

    def _order(self, **given: Any) -> None:
        spec = c.timeline_specs()[next(iter(given))]
        with self._guard:
            self._engine.apply(validate(spec, {"who": self.id, **plain(given, self._engine)}))

    def order(self, **command: Any) -> None:
        """Give it a command at once, spelled as on the timeline but for `who`. A plugin's will do too."""
        with self._guard:
            self._engine.apply(c.parse_command({**plain(command, self._engine), "who": self.id}))

    def place(self, at: Place) -> None:
        """Put it somewhere at once. What it was doing goes on from there."""
        self._order(place=at)

    def put_in(self, container: "Who") -> None:
        """Put it in a container at once, however far away that is. `place` takes it out."""
        self._order(put_in=container)

    def face(self, degrees: float) -> None:
        """0 is east and 90 is south."""
        self._order(face=degrees)

    def go_to(self, place: Place, within: float = 0) -> None:
        """Order it to walk to a place, or that near. An order overrules its mind until it has an outcome."""
        self._order(go_to=place, within=within)

    def steer(self, push: Place) -> None:
        """Add to whatever step it takes on the next tick. The sum is cut to its speed."""
        self._order(steer=push)

    def follow(self, other: "Who") -> None:
        """Order it to go after another until that is within reach."""
        self._order(follow=other)

    def eat(self, other: "Who") -> None:
        """Order it to go to another and eat or use it."""
        self._order(eat=other)

    def wait(self, ticks: int) -> None:
        """Order it to stand still."""
        self._order(wait=ticks)

    def stop(self) -> None:
        """Interrupt what it is doing, and hand it back to its mind."""
        self._order(stop=True)

    def set(self, name: str, value: Any) -> None:
        """Set any trait or need, as in `set("speed", 2)` or `set("sustenance.decay", 0.01)`."""
        self._order(set={text("name", name): encode(plain(value, self._engine))})

    def tell(
        self, about: "Who", that: str, strength: float = 1, confidence: float = 1, of: str | None = None
    ) -> None:
        """Give it a belief about a template, an individual or "self"."""
        self._order(
            tell={"about": about, "that": that, "strength": strength, "confidence": confidence, "of": of},
        )

    @property
    def degree(self) -> int:
        """How many links it has, of all kinds and both directions."""
        with self._guard:
            return graphs.degree(self._engine, self._row)

    def linked(self, kind: str, incoming: bool = False) -> list["Entity"]:
        """Those that it links to or, with `incoming`, those that link to it, in order of id."""
        with self._guard:
            return self._others(graphs.linked(self._engine, kind, self._row, incoming))

    def link_with(self, kind: str, other: "Who") -> "LinkTo | None":
        """Its link to another, with that link's `traits`, or None if there is none."""
        with self._guard:
            far = self._engine.lookup.id_of(name_or_id(other, self._engine))
            traits = graphs.link_traits(self._engine, kind, self.id, far)
        fix = "call entity.link(kind, other, trait=value)"
        return (
            None if traits is None else LinkTo(self._others([far])[0], frozen(traits, "a link's traits", fix))
        )

    def link(self, kind: str, other: "Who", /, **traits: Any) -> None:
        """Link it to another, unless it is. Keywords set the link's traits."""
        self._order(link=kind, to=other, traits=traits)

    def unlink(self, kind: str, other: "Who") -> None:
        """Cut its link to another, if there is one."""
        self._order(unlink=kind, to=other)

    @property
    def controlled(self) -> bool:
        """Whether it takes intentions: its mind is `external`, or it has been taken over."""
        with self._guard:
            return bool(Players.of(self._engine).controls(self._row))

    @property
    def taken_over(self) -> bool:
        """Whether its mind rests after `take_over`."""
        with self._guard:
            return Players.of(self._engine).is_taken(self._row)

    def take_over(self) -> None:
        """Stop what it is doing, and let its mind rest. It still sees and remembers."""
        self._order(take_over=True)

    def hand_back(self) -> None:
        """Drop its intention, and let its own mind carry on."""
        self._order(hand_back=True)

    @property
    def actions(self) -> list[ActionType]:
        """All that it can be asked to do, each with its parameters."""
        with self._guard:
            actions, kind = self._engine.actions, self._engine.state.kind[self._row]
            return [each.type for name, each in actions.items() if actions.able(name)[kind]]

    def action(self, name: str | Behavior, /, **params: Any) -> Action:
        """A new action for `intend`, with each parameter at its default, or None if it has none."""
        kind = self._engine.actions[action_name(name)].type
        return Action(name, **{each.name: each.default for each in kind.parameters} | params)

    def intend(self, *actions: Intended | Iterable[Intended], **params: Any) -> None:
        """Do these one after another, until one fails, in place of what it intended before.

        One action can be given by name, as in `intend("go_to", place=(3, 4))`. The name of an intention
        template stands for its actions.
        """
        self._order(intend=spelled_intention(actions, params))

    @property
    def intention(self) -> list[Action]:
        """The actions that it has yet to finish, starting with the one under way."""
        with self._guard:
            return [
                Action(name, **self._engine.actions[name].type.decode(list(values)))
                for name, values in Players.of(self._engine).steps_of(self._row)
            ]

    if not TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any:
            if name.startswith("_") or hasattr(Entity, name):
                return object.__getattribute__(self, name)
            key = "name" if name == "needs" else f'"{name}"'
            raise AttributeError(
                f"an entity has no attribute {name}; "
                f"for a trait or a need, call entity.get({key}) or entity.set({key}, value)",
                name=name,
                obj=self,
            )

    def __copy__(self) -> "Entity":
        return self

    def __reduce__(self) -> Never:
        raise TypeError("an entity can't be copied or pickled; do that to its world, and use world[id] there")

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Entity) and other.id == self.id and other._engine is self._engine

    def __hash__(self) -> int:
        return self.id

    def __repr__(self) -> str:
        return f"<{self.name} at {self.position}>" if self.alive else f"<{self.name}, dead>"


Who = Entity | str | int


class LinkTo(NamedTuple):
    other: Entity
    traits: Mapping[str, Any]
