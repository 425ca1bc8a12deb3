"""The plugin: who has knowledge for the sake of others, what is kept of its sources, and when they talk."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from pydantic import BeforeValidator, Field

from animat.behaviors.marks import TEACHING
from animat.behaviors.signatures import Known
from animat.engine.engine import Engine
from animat.engine.patching.names import Match
from animat.engine.patching.patch import Patch
from animat.features.social.gossip import USUAL_TRUST, SocialColumns, gossip
from animat.features.social.handles import Social
from animat.features.social.handling import notice_gifts, notice_thefts
from animat.knowledge import perception
from animat.knowledge.beliefs import DISBELIEVED
from animat.knowledge.deeds import fade_opinions
from animat.knowledge.sources import note_quality
from animat.knowledge.views import Belief, Memory, beliefs_of, memories_of
from animat.model.minds import AnyMind, BehaviorMind
from animat.model.model import SOCIAL, Model
from animat.model.problems import Problem, if_unknown
from animat.model.values import Fraction, Name, Number, Spec, Ticks
from animat.runtime.plugin import Plugin
from animat.runtime.schedule import Stage, System

# The room for beliefs besides the innate, in a mind that gossips and doesn't say.
GOSSIPS_LESSONS = 12


class Gossip(Spec):
    within: Number = Field(3, ge=0, description="How near a listener must be.")
    every: Ticks = Field(20, ge=1, description="The ticks from one talk to the next.")
    to: Name | None = Field(None, description="The template that it talks to; by default its own sort.")
    trust: Fraction = Field(USUAL_TRUST, description="Its trust in a teller that it has no opinion of.")


def _spell_out_gossip(given: Any) -> Any:
    return {} if given is True else None if given is False else given


class SocialKeys(Spec):
    gossip: Annotated[Gossip | None, BeforeValidator(_spell_out_gossip)] = Field(
        None, description="Makes it tell others its beliefs and the places that it knows."
    )


@dataclass(frozen=True)
class Hearsay:
    """The beliefs that it has from others' deeds or words, and the places that it was told of."""

    opinions: list[Belief]
    told: list[Memory]

    def __str__(self) -> str:
        lines = [f"It believes that {belief}." for belief in self.opinions]
        return "\n".join([*lines, *(f"It remembers {memory}." for memory in self.told)])


def _gossip_of(model: Model) -> dict[int, Gossip]:
    return {kind: talk for kind, spec in enumerate(model.specs) if (talk := spec.gossip)}  # type: ignore[attr-defined]


def _knowing_minds(model: Model, *, all_minds: bool) -> dict[int, AnyMind]:
    """The minds that know of their own accord, those of gossips and, if `all_minds`, the rest."""
    gossips, minds = _gossip_of(model), dict[int, AnyMind]()
    in_phases = {model.templates[name] for each in model.scenario.phases if each.mind for name in each.who}
    for kind, (name, spec) in enumerate(zip(model.templates, model.specs, strict=True)):
        mind = spec.mind or BehaviorMind(type="behavior", run="wander")
        thinks = spec.mind or in_phases.intersection(model.lineage(name))
        if kind in gossips and "lessons" not in mind.limits.model_fields_set:
            limits = mind.limits.model_copy(update={"lessons": GOSSIPS_LESSONS})
            minds[kind] = mind.model_copy(update={"memory": limits})
        elif mind.knows or kind in gossips or (all_minds and thinks):
            minds[kind] = mind
    return minds


class SocialPlugin(Plugin):
    name, always = "social", True
    template_keys = SocialKeys
    columns = SocialColumns
    members = Social
    panels = {"Hearsay": Path(__file__).with_name("panel.js")}

    @classmethod
    def problems(cls, model: Model, behaviors: Known) -> Iterator[Problem]:
        for kind, talk in _gossip_of(model).items():
            here = ("templates", model.templates.order[kind], "gossip")
            yield from if_unknown((*here, "to"), "template", talk.to, model.templates)
            if not model.scenario.world.has_space:
                yield here, "gossip needs space; add `world: {size: [100, 100]}`, or call me.gossip_to"

    @classmethod
    def extend_schema(cls, deriver: Any) -> None:
        deriver.validators["_spell_out_gossip"] = lambda inner: {
            "anyOf": [{"type": "boolean"}, *inner.get("anyOf", [inner])]
        }

    @classmethod
    def dimensions(cls, model: Model, behaviors: Known) -> dict[str, Any]:
        return dict.fromkeys(("sourced_beliefs", "sourced_memories"), Match.BY_POSITION)

    @classmethod
    def patch(cls, patch: Patch, saved: Any) -> None:
        """A source that names what is gone is dropped without a report, as its belief or memory has one."""
        for name in ("belief_sources", "memory_sources"):
            if name in patch.columns:
                patch.carry(name, quiet=True)

    @classmethod
    def configure(cls, s: SocialColumns, model: Model) -> None:
        s.friendly, s.dishonest, s.ours = (model.qualities[each] for each in SOCIAL)
        s.usual_trust[:] = USUAL_TRUST
        gossips = _gossip_of(model)
        for kind, talk in gossips.items():
            sort = [each for each in model.lineage(model.templates.order[kind]) if each in gossips][-1]
            s.talks_every[kind], s.talks_within[kind], s.usual_trust[kind] = (
                talk.every,
                talk.within,
                talk.trust,
            )
            s.talks_with[kind] = model.templates[talk.to] if talk.to else sort
        if gossips:
            perception.configure(s, model, _knowing_minds(model, all_minds=False))

    @classmethod
    def configure_as_saved(cls, s: SocialColumns, model: Model, saved: bool | None) -> None:
        if saved:
            perception.configure(s, model, _knowing_minds(model, all_minds=True))

    def __init__(self, engine: Engine) -> None:
        super().__init__(engine)
        self._state: SocialColumns = engine.state  # type: ignore[assignment]
        s, library = self._state, engine.phase_table.library
        calls = {site.method for program in library.programs.values() for site in program.calls.sites}
        self._knew = s.knows.copy()
        self._teaches = not calls.isdisjoint(TEACHING)
        if self._teaches:
            self.configure_as_saved(s, engine.model, True)
            engine.phase_table.lay_out()
        if s.knows.any():
            self._note_qualities(s.arrays["innate"])
            has_deeds = calls & {"give", "steal"} or "change_need" in library.words(live=True)
            is_told = self._teaches or s.talks_every.any()
            if is_told or has_deeds or s.has_property or s.has_attitudes:
                s.resize(sourced_beliefs=s.sizes["belief_slots"])
            s.resize(sourced_memories=s.sizes["memory_slots"] if is_told else 0)

    def _note_qualities(self, beliefs: Any) -> None:
        for that in np.unique(beliefs["that"]).tolist():
            note_quality(self._state, that)

    def save(self, strict: bool = True) -> bool | None:
        """Whether all minds have knowledge, which depends on the code."""
        return self._teaches or None

    def upgrade(self, columns: Any, saved: bool | None) -> None:
        """Code that has gained its first teaching gives knowledge to minds that the save has none for."""
        s, kinds = self._state, columns.get("kind")
        if saved or not self._teaches or kinds is None:
            return
        had = self._knew[kinds][s.knows[kinds]]
        for key, name in s.stored_columns.items():
            old = columns.get(key) if s.columns[name].shape[0] == "knowers" else None
            if old is not None and len(old) == had.sum():
                widths = map(max, old.shape[1:], s.arrays[name].shape[1:])
                columns[key] = np.zeros((len(had), *widths), old.dtype)
                columns[key][(had, *map(slice, old.shape[1:]))] = old

    def restore(self, stored: Any) -> None:
        self._teaches |= bool(stored)
        self._note_qualities(self._state.arrays["beliefs"])

    def systems(self) -> Iterator[System]:
        s = self._state
        if not s.knows.any():
            return
        if s.sizes["sourced_beliefs"]:
            yield System("gossip", Stage.TIMELINE, kernel=fade_opinions, order=2)
        if s.talks_every.any():
            yield System("gossip", Stage.TIMELINE, kernel=gossip, order=2)
        yield System(
            "acting",
            Stage.SETTLE,
            kernel=notice_thefts,
            when="has_property",
            lazy=not s.has_property,
            order=1,
        )
        if s.capacity[s.knows].any():
            yield System("acting", Stage.SETTLE, kernel=notice_gifts, when="claimed", order=3)

    def explain(self, row: int) -> Hearsay | None:
        s, lookup = self._state, self.engine.lookup
        if not s.sizes["sourced_beliefs"] + s.sizes["sourced_memories"]:
            return None
        opinions = [each for each in beliefs_of(s, lookup, row) if each.by and each.strength > DISBELIEVED]
        told = [each for each in memories_of(s, lookup, row) if each.by]
        return Hearsay(opinions, told) if opinions or told else None
