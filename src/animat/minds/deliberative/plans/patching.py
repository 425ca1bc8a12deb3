"""Plans in a patch. One goes on if all its steps still exist, and is otherwise made again."""

from functools import partial
from typing import Any

import numpy as np

from animat.behaviors.signatures import Known
from animat.core.columns import Array
from animat.core.entities import NO_ROW, living_row
from animat.core.jit import kernel
from animat.engine.patching.names import GONE, Label, Match, Steps, is_identity
from animat.engine.patching.patch import Patch
from animat.minds.deliberative.plans.holdings import book
from animat.minds.deliberative.plans.jobs import promise
from animat.minds.deliberative.plans.repertoire import Repertoire, repertoires
from animat.minds.deliberative.plans.search import NO_INDEX
from animat.minds.deliberative.plans.state import Doing, Holding, Plans, StepStage, planner_at
from animat.minds.deliberative.plans.tables import goods_of
from animat.minds.deliberative.state import Goal, goal_names
from animat.model.model import Model
from animat.model.sampler import is_worth_compiling

COLUMNS = ("agendas", "agenda_steps", "duty", "failed_step", "unfinished", "rejections", "belongings")
# For a repertoire that can't be built, as when the code of an action is gone. Nothing matches these.
UNKNOWN: list[Label] = [("unknown", "")] * 1024
THINGLESS = Doing.WORK, Doing.CALL, Doing.KEEP


def _labels(each: Repertoire) -> dict[str, list[Label]]:
    model, templates = each.model, each.model.templates.order
    goals: list[Label] = [*goal_names(model)]
    goals[Goal.NEED : Goal.NEED + len(model.needs)] = [("needs", name) for name in model.needs]
    sections = {Holding.THING: "templates", Holding.NEED: "needs"}
    rules: list[Label] = [
        (
            "actions",
            rule.name,
            rule.doing.name,
            ("templates", "" if rule.interest == NO_INDEX else each.interests[rule.interest].label),
            ("templates", "" if rule.doing in THINGLESS else templates[rule.thing]),
        )
        for rule in each.rules
    ]
    labels: dict[str, list[Label]] = {
        "rule_slots": rules,
        "ending_slots": [("endings", "", goals[ending.goal], rules[ending.rule]) for ending in each.endings],
        "resource_slots": [(sections.get(it.holding, "traits"), it.label) for it in each.resources],
        "belonging_slots": [("templates", templates[kind]) for kind in each.owned],
    }
    return dict.fromkeys(labels, UNKNOWN) if each.problems else labels


def dimensions(model: Model, behaviors: Known) -> dict[str, Steps]:
    found, templates = repertoires(model, behaviors), model.templates.order
    labels = {templates[kind]: _labels(each) for kind, each in found.items()}
    return {
        "goods": [("templates", templates[kind]) for kind in goods_of(found.values())],
        "loan_slots": Match.BY_POSITION,
        **{
            dimension: {template: labels[template][dimension] for template in labels}
            for dimension in next(iter(labels.values()))
        },
    }


def _rebook(s: Plans) -> None:
    """Count again what all plans and jobs have spoken for."""
    for row in range(s.entities):
        if s.planner[row] != NO_ROW:
            me = planner_at(s, row)
            for at in range(me.agenda.step, me.agenda.length if me.agenda.active else 0):
                step = s.agenda_steps[me.p, at]
                book(me, step, step.times - (me.agenda.done if at == me.agenda.step else 0))
            if me.agenda.active and me.agenda.progress >= StepStage.WORKING:
                site = living_row(s, me.step.site)
                if site != NO_ROW and me.rule(me.step.rule).doing <= Doing.CALL:
                    s.usage[site].workers += 1
            if me.duty.active:
                amount, me.duty.amount = me.duty.amount, 0
                promise(me, amount)


_rebook_many = kernel(_rebook)


def carry(patch: Patch) -> None:
    for name in (*COLUMNS, "outgoing", "incoming"):
        patch.carry(name, quiet=True)
    old: Any = patch.before
    new: Any = patch.after
    if not hasattr(old, "makes_plans"):
        return
    planned = old.makes_plans[patch.old_kinds]
    plans = new.makes_plans[patch.kinds()] if hasattr(new, "makes_plans") else np.zeros_like(planned)
    stopped = planned & ~plans
    for rows in (patch.cleared[name] for name in COLUMNS[:3] if name in patch.cleared):
        stopped[patch.tables["planners"].entities[rows]] = True
    if stopped.any():
        patch.afterward(partial(_stop, patch, np.flatnonzero(stopped)))
    if plans.any() and (
        stopped.any()
        or patch.gone
        or not is_identity(patch.backward("goods"))
        or (patch.tables.get("depots", patch.tables["planners"]).saved == GONE).any()
    ):
        patch.afterward(partial(_count_again, new))
    for rows in [patch.cleared[name] for name in COLUMNS[:2] if name in patch.cleared]:
        patch.edit("agendas")[rows] = patch.edit("agenda_steps")[rows] = 0
    if "duty" in patch.cleared:
        patch.edit("agendas")[patch.cleared["duty"]] = 0
    if "failed_step" in patch.cleared:
        patch.edit("agendas")["setback"][patch.cleared["failed_step"]] = 0


def _stop(patch: Patch, members: Array) -> None:
    """Their minds decide afresh, and the priority of a job goes with the job."""
    s: Any = patch.after
    rows = patch.rows(members)
    s.alert[rows] = True
    if hasattr(s, "deliberates"):
        rows = rows[s.deliberates[s.kind[rows]]]
        s.arrays["plan"][s.deliberator[rows]] = s.arrays["focus"][s.deliberator[rows]] = 0
        if hasattr(s, "makes_plans"):
            rows = rows[[slot == NO_ROW or not s.duty[slot].active for slot in s.planner[rows].tolist()]]
        s.priorities[s.deliberator[rows], Goal.NEED + s.sizes["needs"] :] = 0


def _count_again(s: Plans) -> None:
    s.arrays["usage"]["booked"] = s.arrays["usage"]["workers"] = s.outgoing[:] = s.incoming[:] = 0
    (_rebook_many if is_worth_compiling(s.planners, 0) else _rebook)(s)
