"""Turns designs into the tables that compiled code walks. No design is ever compiled itself."""

import math
from collections import defaultdict
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

import numpy as np

from animat.behaviors.arrangement import Arrangement, Spans
from animat.behaviors.turns import ANY_KIND
from animat.core.errors import AnimatError
from animat.core.vec import Vec
from animat.minds.keylock.hints import TRADING_WORDS
from animat.minds.keylock.lexicon import TRADES, Lexicon, op_of, subject_key, top_level
from animat.minds.keylock.ordering import Ordering
from animat.minds.keylock.sensors import HOURS
from animat.minds.keylock.spec import Executable, KeyCondition, KeyLockMind
from animat.minds.keylock.state import NONE, Bracket, KeyLocks, Op, Operand, Progress
from animat.minds.keylock.thinking import GoalCell
from animat.minds.keylock.trading import OfferCell
from animat.model.values import LARGEST

MOST_NODES = 2**15 - 1
PASSES = {"below": 1, "is": 2, "at_most": 3, "above": 4, "is_not": 5, "at_least": 6}
# Between the scratch space of two workers, so that they share no cache line.
PADDING = 16

Row = dict[str, Any]


@dataclass
class ExecutableUse:
    """One use of an executable: its node, the term of each key in its locks, and a goal's members by step."""

    name: str
    spec: Executable
    path: str  # its name, after those of the goals that it is in
    node: int = 0
    terms: dict[KeyCondition, int] = field(default_factory=dict)
    steps: list[list["ExecutableUse"]] = field(default_factory=list)


class Tables:
    """`callees` numbers what compiled code pauses for, each by its Op and the name of any function."""

    def __init__(self, lexicon: Lexicon) -> None:
        self.lexicon = lexicon
        self.rows: defaultdict[str, list[Row]] = defaultdict(list, key_nodes=[{"op": Op.END}])
        self.callees: dict[tuple[Op, str], int] = {}
        self.parts: dict[int, ExecutableUse] = {}
        self.width = max(map(len, lexicon.fields_of.values()), default=0)
        self.plans: dict[int, DesignTables] = {}
        for kind, spec in lexicon.designs.items():
            # Maps that differ only in order are equal, but the order of executables matters.
            alike = (
                plan for plan in self.plans.values() if plan.spec == spec and repr(plan.spec) == repr(spec)
            )
            self.plans[kind] = next(alike, None) or DesignTables(spec, self)
        if len(self.rows["key_nodes"]) > MOST_NODES:
            raise AnimatError(
                f"a world's key-lock minds may have {MOST_NODES:,} executables and steps in all"
            )

    def add(self, table: str, rows: list[Row]) -> tuple[int, int]:
        self.rows[table] += rows
        return len(self.rows[table]) - len(rows), len(self.rows[table])

    def install(self, s: KeyLocks) -> None:
        lexicon, plans = self.lexicon, self.plans.values()
        s.resize(
            key_templates=len(lexicon.model.specs),
            key_names=len(lexicon.keys),
            key_width=self.width,
            field_names=len(lexicon.fields),
            key_slots=max(plan.slots.size for plan in plans),
            key_cells=max(plan.cells.size for plan in plans),
            lock_scores=max(plan.scores.size for plan in plans),
            key_effects=max(plan.effects.size for plan in plans),
            lock_depth=max(plan.depth for plan in plans) + PADDING,
            draft_cells=len(lexicon.fields) + OfferCell.PAYLOAD + self.width + PADDING,
            key_callees=len(self.callees),
            **{table: len(rows) for table, rows in self.rows.items()},
        )
        for table, rows in self.rows.items():
            _write(s.arrays[table], dict(enumerate(rows)))
        s.key_places[:] = NONE
        for key, fields in lexicon.fields_of.items():
            numbers = [lexicon.fields[name] for name in fields]
            s.key_fields[lexicon.keys[key], : len(fields)] = numbers
            s.key_places[lexicon.keys[key], numbers] = np.arange(len(fields))
        for kind, plan in self.plans.items():
            s.has_neuron[kind], s.key_layouts[kind] = True, (plan.entry, plan.outbox)  # type: ignore[assignment]
            _write(s.arrays["key_rings"][kind], plan.rings)
        if narrators := [kind for kind, spec in lexicon.designs.items() if spec.narrator]:
            s.resize(bodiless_templates=len(lexicon.model.specs))
            s.bodiless[narrators] = True
        s.narrator_id = lexicon.model.founders[lexicon.narrator][0] if lexicon.narrator else 0


def _write(table: np.ndarray, rows: dict[int, Row]) -> None:
    for at, row in rows.items():
        for name, value in row.items():
            table[name][at] = value


class DesignTables:
    """One design: tandem executables in order, then the choice, then each that may be chosen."""

    def __init__(self, spec: KeyLockMind, tables: Tables) -> None:
        self.spec, self._tables, self._lexicon = spec, tables, tables.lexicon
        self._nodes = nodes = tables.rows["key_nodes"]
        self.slots, self.cells, self.scores, self.effects = Spans(), Spans(), Spans(), Spans()
        self.depth = self._offers = 0
        self._places: dict[str, list[int]] = {}
        self.inputs: defaultdict[str, list[int]] = defaultdict(list)
        self.rings = {self._lexicon.keys[key]: self._ring(key) for key in self._lexicon.keys_of(spec)}
        self.entry, self.tandem = len(nodes), list[ExecutableUse]()
        for group in Ordering(spec, self._lexicon).groups():
            start = len(nodes)
            for name in group:
                self.tandem.append(
                    self._gated(name, once=self.cells.take(f"turn of {name}", 1) if group[1:] else NONE)
                )
            if group[1:]:
                self._node(op=Op.REPEAT, first=start)
        solo = [name for name in top_level(spec) if not spec.executables[name].in_tandem]
        self.solo = [ExecutableUse(name, spec.executables[name], name) for name in solo]
        locks = [self._locks(part) for part in self.solo]
        choice = self._node(op=Op.CHOOSE)
        for part, span in zip(self.solo, locks, strict=True):
            self._emit(part, locks=span)["after"] = 0
        self._chain(choice, [part.node for part in self.solo])
        self.outbox = (
            self.cells.take("trades", self._offers * (OfferCell.PAYLOAD + tables.width)),
            self.cells.size,
        )

    @property
    def arrangement(self) -> Arrangement:
        keys = dict.fromkeys(("key_made", "key_life", "key_attraction"), self.slots)
        return {
            **keys,
            "key_cells": self.cells,
            "lock_scores": self.scores,
            "key_effects": self.effects,
            "key_nodes": self._places,
        }

    def _ring(self, key: str) -> Row:
        declared, width = self._lexicon.key_spec(self.spec, key), len(self._lexicon.fields_of[key])
        changes = (
            declared.grows or declared.half_life or (declared.least, declared.most) != (-LARGEST, LARGEST)
        )
        return {
            **{
                name: getattr(declared, name)
                for name in ("holds", "lasts", "attraction", "grows", "least", "most")
            },
            "first": self.slots.take(key, declared.holds),
            "cell": self.cells.take(f"payloads of {key}", width * declared.holds),
            "width": width,
            "steady": not changes,
            "fades": math.log(2) / declared.half_life if declared.half_life else 0,
        }

    def _node(self, **row: Any) -> Row:
        blank = dict.fromkeys(("mark", "effect", "once", "key", "partner"), NONE)
        self._nodes.append({**blank, "after": len(self._nodes) + 1, "plain": True, **row})
        return self._nodes[-1]

    def _chain(self, owner: Row, nodes: list[int]) -> None:
        owner["first"] = nodes[0] if nodes else 0
        for one, following in pairwise(nodes):
            self._nodes[one]["rival"] = following

    def _callee(self, op: Op, name: str = "") -> int:
        return self._tables.callees.setdefault((op, name), len(self._tables.callees))

    def _gated(self, name: str, *, within: str = "", mark: int = NONE, once: int = NONE) -> ExecutableUse:
        part = ExecutableUse(name, self.spec.executables[name], within + name)
        gated = bool(part.spec.all_locks) or max(mark, once) != NONE
        self._emit(part, locks=self._locks(part), gated=gated, mark=mark, once=once)
        return part

    def _locks(self, part: ExecutableUse) -> tuple[int, int]:
        """Write an executable's locks, and a node for each test in them, to come before the judging."""
        rows, terms = [], self._tables.rows["lock_terms"]
        for lock in part.spec.all_locks.values():
            first = len(terms)
            for each in () if not lock.when else lock.when.parts if lock.when.way == "all" else [lock.when]:
                self._term(part, each, 1, {"optional": False, "negated": False, "wanted": True})
            span, bare = (first, len(terms)), all(map(self._is_bare, terms[first:]))
            score = self.scores.take(part.path, 1)
            rows.append({"attraction": lock.attraction, "terms": span, "score": score, "bare": bare})
        return self._tables.add("lock_table", rows)

    def _is_bare(self, term: Row) -> bool:
        ring = self.rings.get(term["key"])
        return bool(ring and ring["holds"] == 1 and ring["steady"]) and not (
            term["negated"] or range(*term["checks"])
        )

    def _term(self, part: ExecutableUse, condition: KeyCondition, depth: int, flags: dict[str, bool]) -> None:
        terms, self.depth = self._tables.rows["lock_terms"], max(self.depth, depth)
        if condition.way == "key":
            checks = self._tables.add("lock_checks", self._checks(part, condition))
            part.terms[condition] = len(terms)
            key = self._lexicon.keys[condition.key]
            terms.append({"key": key, "slot": self.rings[key]["first"], "checks": checks, **flags})
        elif condition.way == "not" and not flags["negated"]:
            self._term(
                part, condition.parts[0], depth, flags | {"negated": True, "wanted": not flags["wanted"]}
            )
        else:
            is_any = condition.way == "any"
            terms.append({"key": Bracket.OPEN_ANY if is_any else Bracket.OPEN_ALL})
            for each in [condition] if condition.way == "not" else condition.parts:
                self._term(part, each, depth + 1, flags | {"optional": is_any, "negated": False})
            terms.append({"key": Bracket.CLOSE, **flags})

    def _checks(self, part: ExecutableUse, leaf: KeyCondition) -> list[Row]:
        lexicon, rows = self._lexicon, list[Row]()
        for name, how, value in leaf.where:
            source = {"attraction": Operand.ATTRACTION, "age": Operand.AGE}.get(name, Operand.FIELD)
            at = lexicon.fields.get(name, 0)
            rows.append({"source": source, "at": at, "passes": PASSES[how], "value": lexicon.encode(value)})
        if leaf.test:
            key = lexicon.keys[leaf.key]
            results = self.cells.take(f"verdicts of {part.path}", self.rings[key]["holds"])
            self._node(
                op=Op.TEST,
                key=key,
                subject=self._callee(Op.TEST, leaf.test),
                cells=(results, self.cells.size),
            )
            rows.append({"source": Operand.TEST_RESULT, "at": results, "passes": PASSES["is"], "value": 1})
        return rows

    def _emit(self, part: ExecutableUse, **row: Any) -> Row:
        each, lexicon, add = part.spec, self._lexicon, self._tables.add
        part.node, first_cell = len(self._nodes), self.cells.size
        self._places[part.path] = [part.node, part.node + 1]
        self._tables.parts[part.node] = part
        for name in ("makes", "takes", "fails"):
            row[name] = add("node_items", [{"number": lexicon.keys[key]} for key in getattr(each, name)])
        values = [
            {"number": lexicon.fields[n], "values": lexicon.encode(v)}
            for n, v in each.payload.items()
            if n in lexicon.fields
        ]
        ways = [{"number": lexicon.keys[key], "values": way[:2]} for key, way in each.steer.items()]
        node = self._node(
            op=op_of(each),
            payload=add("node_items", values),
            steer=add("node_items", ways),
            key=lexicon.keys.get(subject_key(each) or "", NONE),
            partner=lexicon.keys.get(each.to or "", NONE),
            plain=not any(lexicon.fields_of[key] for key in (*each.makes, *each.fails)),
            **row,
        )
        if each.all_locks or each.role != "sensor":
            node["effect"] = self.effects.take(part.path, 1)
        node["subject"], node["numbers"] = self._settings(each)
        if node["op"] in (Op.NEED, Op.TRAIT) and node["plain"] and len(each.makes) == 1:
            ring = self.rings[lexicon.keys[each.makes[0]]]
            node["gauges"], node["slot"] = not (node.get("gated") or each.takes), ring["first"]
            node["lasts"], node["attraction"] = ring["lasts"], ring["attraction"]
        if each.goal:
            self.cells.take(f"goal {part.path}", len(GoalCell))
            self._steps(part, node)
        for key in each.makes if node["op"] is Op.INPUT else ():
            self.inputs[key].append(self.cells.take(f"input {key} of {part.path}", 1))
        self._offers += self.spec.trades if lexicon.spoken(each) & TRADING_WORDS else node["op"] in TRADES
        node["cells"], node["after"] = (first_cell, self.cells.size), len(self._nodes)
        return node

    def _steps(self, goal: ExecutableUse, node: Row) -> None:
        ends = []
        for number, step in enumerate(goal.spec.goal or (), 1):
            start, within = len(self._nodes), f"{goal.path}/{number}/"
            goal.steps.append(
                [
                    self._gated(name, within=within, mark=self.cells.take(f"progress of {within}{name}", 1))
                    for name in step.members
                ]
            )
            ends.append(len(self._nodes))
            end = self._node(op=Op.STEP, subject=goal.node, start=start, numbers=step.needs_all)
            self._chain(end, [member.node for member in goal.steps[-1]])
        self._chain(node, ends)

    def _settings(self, each: Executable) -> tuple[int, Any]:
        """A node's subject and its three numbers."""
        lexicon, model, op, of = self._lexicon, self._lexicon.model, op_of(each), each.of or ""
        span = -np.inf if each.above is None else each.above, np.inf if each.below is None else each.below
        match op:
            case Op.CALL:
                return self._callee(op, each.does), Progress.RUNNING if each.action else Progress.DONE
            case Op.SPAWN | Op.SIGNAL:
                return self._callee(op), Progress.DONE
            case Op.NEED:
                return model.needs[of], (*span, each.above is None and each.below is None)
            case Op.TRAIT:
                return model.trait(of).index, (*span, lexicon.senses_a_place(each))
            case Op.SIGHT:
                return model.templates.get(of, ANY_KIND), (*span, 0)
            case Op.HEARING | Op.SMELL:
                return model.stimuli[of], (*span, 0)
            case Op.TIME:
                return 0, (*(each.between or (0, HOURS)), each.day)
            case Op.GO_TO:
                return 0, (*(each.at or Vec())[:2], each.within)
            case Op.MOVE:
                return 0, (each.by or Vec())[:]
            case Op.EMIT:
                return model.stimuli[each.name or ""], each.intensity
            case Op.GIVE | Op.COPY | Op.SWAP:
                partner, _ = model.founders.get(each.to or lexicon.narrator or "", (0, ""))
                return partner, lexicon.keys.get(each.gets or "", 0)
            case Op.GOAL:
                return 0, (each.patience, each.resumes == "never", each.resumes != "always")
        return 0, {Op.CHANCE: each.odds, Op.WAIT: each.ticks}.get(op, 0)
