"""Gifts and thefts among the claims on food and things, taken in the order of their lots."""

from animat.body.actions import Limb, Status, Verb
from animat.body.claims import Claim, ClaimGroup, draw_lots
from animat.core.entities import NO_ROW, living_row
from animat.core.jit import compiled, kernel
from animat.core.vec import read
from animat.features.social.gossip import SocialColumns
from animat.knowledge.beliefs import DISBELIEVED
from animat.knowledge.deeds import GIFT, THEFT, judge_deed, opinion
from animat.knowledge.sources import Deed
from animat.model.traits import SHARED, Trait, trait
from animat.senses.sight import is_visible
from animat.space.index import refresh_index
from animat.space.occupants import nearby
from animat.space.places import ALL_LAYERS, holder_of


@kernel
def notice_gifts(s: SocialColumns) -> None:
    for at in range(s.claimed):
        claim = s.claims[s.by_lot[at]]
        result = s.results[claim.row, Limb.HANDS]
        if claim.way == Limb.HANDS and result.verb == Verb.GIVE and result.status == Status.DONE:
            receiver = living_row(s, s.intent_hands[claim.row, 0].into)
            need = s.relieves[s.kind[claim.other]]
            deed = Deed.FED if need >= 0 and need == s.sustenance else Deed.HELPED
            if receiver != NO_ROW:
                judge_deed(s, receiver, claim.row, deed, GIFT)


@compiled
def _regards_as_ours(s: SocialColumns, row: int, thing: int) -> bool:
    """Whether it believes that of a thing, or of a container that the thing is in."""
    while s.knows[s.kind[row]] and thing != NO_ROW:
        if opinion(s, row, thing, s.ours) > DISBELIEVED:
            return True
        thing = holder_of(s, thing)
    return False


@compiled
def _may_be_theft(s: SocialColumns, claim: Claim) -> bool:
    is_taking = claim.way != Limb.HANDS or s.intent_hands[claim.row, 0].verb == Verb.PICK_UP
    is_held = holder_of(s, claim.other) == claim.row
    return is_taking and not is_held and not _regards_as_ours(s, claim.row, claim.other)


@compiled
def _longest_sight(s: SocialColumns) -> float:
    longest, varies = 0.0, s.trait_slot[Trait.SIGHT] != SHARED
    for kind in range(0 if varies else len(s.knows)):
        longest = max(longest, s.recipes[kind, Trait.SIGHT].first * s.knows[kind])
    for row in range(s.entities if varies else 0):
        if s.knows[s.kind[row]]:
            longest = max(longest, trait(s, row, Trait.SIGHT))
    return longest


@kernel
def notice_thefts(s: SocialColumns) -> None:
    """One who sees an outsider take or use what it regards as ours has been robbed."""
    radius = -1.0
    for at in range(draw_lots(s, s.claims, s.claimed, ClaimGroup.BEFORE_MOVING) if s.claimed else 0):
        claim = s.claims[s.by_lot[at]]
        if not _may_be_theft(s, claim):
            continue
        if radius < 0:
            radius = _longest_sight(s)
            if not s.solo:
                refresh_index(s)
        for each in range(nearby(s, read(s.position, claim.row), radius, ALL_LAYERS, s.found[0])):
            witness = s.found[0, each]
            if _regards_as_ours(s, witness, claim.other) and is_visible(s, witness, claim.row):
                judge_deed(s, witness, claim.row, Deed.ROBBED, THEFT)
