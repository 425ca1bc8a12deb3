"""Checks that restored plans and jobs fit their repertoires, since compiled code trusts them."""

import numpy as np

from animat.core.entities import NO_ROW
from animat.minds.deliberative.plans.jobs import LARGEST_LOAD
from animat.minds.deliberative.plans.search import ANYWHERE, MOST_STATES, MOST_STEPS, NO_INDEX
from animat.minds.deliberative.plans.state import Doing, Plans, StepStage


def check_plans(s: Plans) -> None:
    """Raises ValueError."""
    rows = np.flatnonzero(s.planner[: s.entities] != NO_ROW)
    slots, r = s.planner[rows], s.repertoire_of[s.kind[rows]]
    agendas, steps, duties, rejections = (
        s.arrays[name][slots] for name in ("agendas", "agenda_steps", "duty", "rejections")
    )
    counts, rules = s.arrays["repertoire"][r], s.arrays["rule"][r[:, None], steps["rule"]]
    odd_steps = (
        (steps["rule"] >= counts["rules"][:, None])
        | ((steps["site"] == ANYWHERE) != (rules["interest"] == NO_INDEX))
        | (steps["times"] < 1)
        | (steps["times"] > MOST_STATES)
    )
    doing = rules["doing"][np.arange(len(rows)), agendas["step"]]
    odd_agendas = (
        (agendas["step"] >= agendas["length"])
        | (agendas["ending"] >= counts["endings"])
        | (agendas["done"] < 0)
        | ((agendas["progress"] == StepStage.WORKING.value) & (doing > Doing.CALL.value))
    )
    odd_duties = (duties["ending"] >= counts["endings"]) | (duties["amount"] > LARGEST_LOAD)
    if (
        (odd_steps & (np.arange(MOST_STEPS) < agendas["length"][:, None])).any()
        or (odd_agendas & agendas["active"]).any()
        or ((s.arrays["failed_step"]["rule"][slots] >= counts["rules"]) & (agendas["setback"] != 0)).any()
        or (odd_duties & duties["active"]).any()
        or ((rejections["rule"] >= counts["rules"][:, None]) & (rejections["shortfall"] != 0)).any()
    ):
        raise ValueError("a plan or a job does not fit its mind's actions")
