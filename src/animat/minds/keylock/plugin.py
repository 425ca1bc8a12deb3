"""The key-lock mind's registration. The rest is imported only by a scenario that has one."""

from collections.abc import Iterable

from animat.behaviors.binding import Library
from animat.behaviors.kinds import Known, MindKind
from animat.behaviors.mind import Mind
from animat.minds.keylock.spec import KeyLockMind
from animat.model.model import Model
from animat.model.problems import Problem
from animat.model.roster import Roster


def _make(spec: KeyLockMind, library: Library, roster: Roster) -> Mind:
    from animat.minds.keylock.mind import KeyLock

    return KeyLock(library, roster)


def _problems(spec: KeyLockMind, model: Model, known: Known) -> Iterable[Problem]:
    from animat.minds.keylock.checks import problems

    return problems(spec, model, known)


KEY_LOCK = MindKind(_make, _problems)
