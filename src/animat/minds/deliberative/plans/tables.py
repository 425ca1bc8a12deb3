"""Writes repertoires into a world's columns, and sizes the rest to fit."""

from collections.abc import Iterable, Sequence, Sized
from typing import Any

import numpy as np

from animat.minds.deliberative.plans.repertoire import Repertoire
from animat.minds.deliberative.plans.state import SHORTLIST, Holding, Plans


def _most(lists: Iterable[Sized]) -> int:
    return max(1, *map(len, lists), 0)


def _write(cells: Any, entries: Iterable[Any]) -> None:
    """Copy each field that an entry has an attribute for."""
    for cell, entry in zip(cells, entries, strict=False):
        for name in cells.dtype.names:
            if hasattr(entry, name):
                cell[name] = getattr(entry, name)


def goods_of(repertoires: Iterable[Repertoire]) -> list[int]:
    """The templates of the things that plans work with."""
    things = (each.which for one in repertoires for each in one.resources if each.holding is Holding.THING)
    return list(dict.fromkeys(things))


def fill_tables(s: Plans, repertoires: Sequence[Repertoire], interactions: Sequence[Any]) -> None:
    goods = goods_of(repertoires)
    s.good_of[goods] = np.arange(len(goods))
    sizes = {
        f"{part}_slots": _most(getattr(each, f"{part}s") for each in repertoires)
        for part in ("resource", "interest", "rule", "ending")
    }
    s.resize(
        **sizes,
        repertoires=len(repertoires),
        goods=len(goods),
        belonging_slots=max(len(each.owned) for each in repertoires),
        loan_slots=max(sum(each.tools.values()) for each in repertoires),
        term_slots=1 + _most([*rule.terms, *rule.implied] for each in repertoires for rule in each.rules),
        quantity_slots=sizes["resource_slots"] + SHORTLIST * sizes["interest_slots"],
        operator_slots=SHORTLIST * (sizes["rule_slots"] + 1),
        draft_slots=s.sizes["draft_slots"] + sizes["ending_slots"] + 1,  # the last is for `appraise_trip`
        planned_goals=s.sizes["goals"],
    )
    for r, each in enumerate(repertoires):
        s.repertoire_of[each.kind] = r
        s.is_ownable[s.is_a[:, each.owned].any(axis=1)] = True
        s.is_tool[s.is_a[:, list(each.tools)].any(axis=1)] = True
        counts = len(each.resources), len(each.interests), len(each.rules), len(each.endings)
        s.arrays["repertoire"][r] = (*counts, max((ending.priority for ending in each.endings), default=0))
        for part in ("resource", "interest", "ending"):
            _write(s.arrays[part][r], getattr(each, f"{part}s"))
        for goal in {ending.goal for ending in each.endings}:
            s.matters[r, goal, each.interests_for(goal)] = True
        for number, rule in enumerate(each.rules):
            terms = [(at, *term) for at, term in (*rule.terms.items(), *rule.implied.items())]
            s.arrays["rule_terms"][r, number, : len(terms)] = terms
            record = s.rule[r, number]
            record.doing, record.interest, record.thing = rule.doing, rule.interest, rule.thing
            record.ticks, record.reach, record.terms, record.own_terms = (
                rule.ticks,
                rule.reach,
                len(terms),
                len(rule.terms),
            )
            if action := rule.action:
                record.tag, record.way, record.aimed = action.tag, interactions.index(action), action.aimed
