"""Claims on things that have a limit of `users`, or portions that take time.

A claim holds only while its owner's action is to use that thing, so any ending frees it.
"""

from collections.abc import Iterator

import numpy as np

from animat.body.actions import Limb, Reason, Verb, conclude, finish
from animat.body.claims import Claim, fill_claim
from animat.body.food import Edibles, is_taken, portions_left, takes_time
from animat.body.stages import BLOCK
from animat.core.columns import Role, column, records, scalar
from animat.core.entities import NO_ROW, NOBODY, living_row
from animat.core.jit import compiled, inlined, kernel
from animat.core.vec import read
from animat.model.model import Model
from animat.model.templates import Template
from animat.model.values import Distribution
from animat.runtime.plugin import Plugin
from animat.runtime.schedule import Stage, System
from animat.space.bounds import distance_squared
from animat.space.places import show

BY_LEGS = -1


class SharingColumns(Edibles):
    applying = scalar(
        int, "how many ask for a claim, which may be more than `applicants` holds", Role.DERIVED
    )
    applicants = records(
        Claim, "applicant_slots", doc="`way` is BY_LEGS, or a bite's place in `claims`", role=Role.DERIVED
    )
    recounted = column(np.int32, "entities", doc="for counting users", role=Role.DERIVED)


@compiled
def _recount(s: SharingColumns) -> None:
    """Few rows have claims, so they are first tested a block at a time. `recounted` is left at zero."""
    using, users = s.using.flat, s.user_count.flat
    for first in range(0, s.entities, BLOCK):
        stop, anyone = min(first + BLOCK, s.entities), False
        for row in range(first, stop):
            anyone |= using[row] != NOBODY
        for row in range(first, stop if anyone else first):
            if using[row] != NOBODY:
                thing = living_row(s, using[row])
                if thing != NO_ROW and s.verb[row] == Verb.EAT and s.target[row] == using[row]:
                    s.recounted[thing] += 1
                else:
                    using[row] = NOBODY
    for first in range(0, s.entities, BLOCK):
        stop, anyone = min(first + BLOCK, s.entities), False
        for row in range(first, stop):
            anyone |= users[row] | s.recounted[row] != 0
        for row in range(first, stop if anyone else first):
            if users[row] != s.recounted[row]:
                users[row] = s.recounted[row]
                show(s, row)
            s.recounted[row] = 0


@kernel
def free_claims(s: SharingColumns) -> None:
    _recount(s)


@inlined
def _needs_claim(s: SharingColumns, row: int, thing: int) -> bool:
    """A limit of users holds from the moment of setting out; a portion is spoken for once it is begun."""
    if thing == NO_ROW or s.using[row, 0] == s.id[thing] or portions_left(s, thing) == 0:
        return False
    return s.users[s.kind[thing]] > 0 or (s.progress[row] > 0 and takes_time(s, thing))


@compiled
def _apply(s: SharingColumns, row: int, thing: int, way: int) -> None:
    if s.applying < s.applicants.shape[0]:
        applicant = s.applicants[s.applying]
        fill_claim(s, applicant, row, thing, way, -1)
        applicant.amount = distance_squared(s, read(s.position, row), read(s.position, thing))
    s.applying += 1


@kernel
def list_applicants(s: SharingColumns) -> bool:
    _recount(s)
    s.applying = 0
    for row in s.active[: s.acting]:
        if s.verb[row] == Verb.EAT and _needs_claim(s, row, living_row(s, s.target[row])):
            _apply(s, row, living_row(s, s.target[row]), BY_LEGS)
    for at in range(s.claimed):
        bite = s.claims[at]
        if bite.way == Limb.MOUTH and _needs_claim(s, bite.row, bite.other):
            _apply(s, bite.row, bite.other, at)
    return s.applying > 0


@compiled
def _strike_out_refused(s: SharingColumns) -> None:
    followers = claimed = 0
    for at in range(s.followers):
        s.following[followers] = row = s.following[at]
        followers += s.verb[row] != Verb.NOTHING
    for at in range(s.claimed):
        s.claims[claimed] = claim = s.claims[at]
        claimed += claim.row != NO_ROW and (claim.way != Limb.LEGS or s.verb[claim.row] != Verb.NOTHING)
    s.followers, s.claimed = followers, claimed


@kernel
def admit(s: SharingColumns) -> None:
    """Grant claims in the order of `applicants`, while there is room. A bite's lasts for this phase."""
    for at in range(s.applying):
        row, thing, way = s.applicants[at].row, s.applicants[at].other, s.applicants[at].way
        if not is_taken(s, row, thing):
            s.user_count[thing, 0] += 1
            s.using[row, 0] = s.id[thing] if way == BY_LEGS else s.using[row, 0]
            show(s, thing)
        elif way == BY_LEGS:
            finish(s, row, Reason.TAKEN)
        else:
            s.claims[way].row = NO_ROW
            conclude(s, row, Limb.MOUTH, Verb.EAT, s.id[thing], Reason.TAKEN)
    _strike_out_refused(s)


def _is_shared(spec: Template) -> bool:
    if not (provision := spec.provision):
        return False
    lasts = provision.takes.distribution is not Distribution.FIXED or provision.takes.first >= 1.5
    runs_out = provision.portions.distribution is not Distribution.FIXED or provision.portions.first > 0
    return provision.users > 0 or (lasts and runs_out)


class Sharing(Plugin):
    name, columns = "sharing", SharingColumns

    @classmethod
    def used_by(cls, model: Model) -> bool:
        return any(map(_is_shared, model.specs))

    @classmethod
    def configure(cls, s: SharingColumns, model: Model) -> None:
        s.resize(sharing=1)

    def prepare(self) -> None:
        admit.prepare(self.engine.state)

    def systems(self) -> Iterator[System]:
        yield System("acting", Stage.INDEX, kernel=free_claims)
        yield System("acting", Stage.ACT, self._settle, list_applicants, order=1)

    def _settle(self) -> None:
        """The nearest go first, and equals by lot."""
        s = self.engine.state
        if s.applying > s.sizes["applicant_slots"]:
            s.grow(applicant_slots=s.applying)
            list_applicants(s)
        applicants = s.arrays["applicants"][: s.applying]
        applicants[:] = applicants[np.lexsort((applicants["lot"], applicants["amount"]))]
        admit(s)
