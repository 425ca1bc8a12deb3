"""What planning adds to a world. The rest is imported only by a scenario whose minds plan."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from animat.behaviors.signatures import Known
from animat.core.errors import AnimatError
from animat.minds.deliberative.plans.state import Plans, StepStage, planner_at
from animat.minds.deliberative.spec import DeliberativeMind
from animat.model.model import Model
from animat.model.problems import Problem
from animat.runtime.plugin import Plugin
from animat.runtime.schedule import Stage, System


class PlansPlugin(Plugin):
    name = "plans"
    columns = Plans
    events = {"work": {"action": str, "other": str, "other_id": int}}
    panels = {"PlannedDeliberations": Path(__file__).with_name("panel.js")}

    @classmethod
    def used_by(cls, model: Model) -> bool:
        return any(_plans(spec) for spec in model.specs)

    @classmethod
    def problems(cls, model: Model, behaviors: Known) -> Iterator[Problem]:
        from animat.minds.deliberative.plans.repertoire import repertoires

        for kind, repertoire in repertoires(model, behaviors).items():
            mind = ("templates", model.templates.order[kind], "mind")
            yield from (((*mind, *path), cause) for path, cause in repertoire.problems)

    @classmethod
    def configure(cls, s: Plans, model: Model) -> None:
        s.makes_plans[:] = [_plans(spec) for spec in model.specs]
        s.is_depot[:] = [spec.capacity > 0 and not spec.is_creature for spec in model.specs]

    def __init__(self, engine: Any) -> None:
        from animat.minds.deliberative.plans.repertoire import repertoires
        from animat.minds.deliberative.plans.tables import fill_tables

        super().__init__(engine)
        library = engine.phase_table.library
        self._repertoires = repertoires(engine.model, library.known)
        fill_tables(engine.state, list(self._repertoires.values()), library.interactions)

    @classmethod
    def dimensions(cls, model: Model, behaviors: Known) -> dict[str, Any]:
        from animat.minds.deliberative.plans.patching import dimensions

        return dimensions(model, behaviors)

    @classmethod
    def patch(cls, patch: Any, saved: None) -> None:
        from animat.minds.deliberative.plans.patching import carry

        carry(patch)

    def restore(self, stored: Any) -> None:
        from animat.minds.deliberative.plans.validation import check_plans

        check_plans(self.engine.state)

    def systems(self) -> Iterator[System]:
        from animat.minds.deliberative.plans.work import count_products, perform_work

        engine, s = self.engine, self.engine.state

        def finish() -> list[AnimatError]:
            first = s.entities
            try:
                count_products(s)
                engine.population.reserve(s.products)
                perform_work(s)
                engine.population.init_rows(first)
                self._announce()
            except AnimatError as error:
                return [AnimatError(f"nothing could be made on tick {s.tick}: {error}")]
            finally:
                s.finishers = 0
            return []

        count_products.prepare(s)
        perform_work.prepare(s)
        yield System("finishing work", Stage.REVIEW, finish, when="finishers")

    def _announce(self) -> None:
        s, journal = self.engine.state, self.engine.journal
        for row in journal.concerned("work", s.finishing[: s.finishers]).tolist():
            me = planner_at(s, row)
            if me.agenda.progress == StepStage.PERFORMED:
                action, who = (
                    self._repertoires[s.kind[row]].rules[me.step.rule].name,
                    int(me.step.site) or None,
                )
                other = who and self.engine.lookup.label(who, me.step.kind)
                text = f"manages to {action}" + f" at {other}" * bool(who)
                journal.add("work", row, text, {"action": action, "other": other, "other_id": who})

    def hints(self, thorough: bool = True) -> Iterator[str]:
        from animat.minds.deliberative.plans.hints import unreachable_goals

        for repertoire in self._repertoires.values():
            yield from unreachable_goals(self.engine, repertoire)


def _plans(template: Any) -> bool:
    mind = template.mind_of(DeliberativeMind)
    return bool(mind and mind.plans)
