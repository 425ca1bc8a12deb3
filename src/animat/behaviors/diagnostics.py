"""Where and why a behavior doesn't compile, or has failed."""

import re
import traceback

from animat.behaviors.inspection import MEMBER
from animat.behaviors.program import Program
from animat.core.diagnostics import COLOR, PLACE, missing_in, reason_in, type_name

OWNERS = {"OwnTraits": "trait", "ShownTraits": "trait", "Params": "param", "Globals": "global"}
OF_OTHER = "member of Other"
OWNERS |= {"Agent": MEMBER, "Other": OF_OTHER, "TileLayers": "tile layer"}
READ_ONLY = "it changes an array that is read-only here"


def _in_place_on_read_only(error: Exception) -> str | None:
    """The place of a `+=` on a read-only array, at which Numba fails with no account of it."""
    scopes = [frame.f_locals for frame, _ in traceback.walk_tb(error.__traceback__)]
    if not (isinstance(error, AttributeError) and str(scopes[-1].get("lhs")).startswith("readonly array")):
        return None
    place = next(each["self"].loc for each in reversed(scopes) if hasattr(each.get("self"), "loc"))
    return f"{place.filename}:{place.line}"


def obstacle(program: Program, error: Exception) -> tuple[str, str, tuple[str, str]]:
    """Where the failure is and why, and the kind and spelling of the name that it couldn't find, if any."""
    if where := _in_place_on_read_only(error):
        return where, READ_ONLY, ("", "")
    # An error within the user's own function says more than the errors of the calls that led to it.
    code, cause = program.first_failure() or (program.behavior.code, error)
    text = COLOR.sub("", str(cause))
    location = getattr(cause, "loc", None)
    lines = [line for file, line in PLACE.findall(text) if file == code.co_filename]
    lines += [location.line] if location and location.filename == code.co_filename else []
    reason = getattr(cause, "reason", None) or reason_in(text) or "this line runs only in the interpreter"
    if re.search(r"setitem\(readonly array|modify readonly array|explicit output that is read-only", text):
        reason = READ_ONLY
    owner, name = missing_in(text)
    return (
        f"{code.co_filename}:{lines[0] if lines else code.co_firstlineno}",
        reason,
        (OWNERS.get(owner, ""), name),
    )


def cause_of(error: BaseException) -> str:
    """A failure at run time."""
    if wanted := re.fullmatch(r"expected (.*), got None", str(error), re.DOTALL):
        return f"TypeError: None was used where {type_name(wanted[1])} is needed"
    if re.search(r"for \+=?: 'int' and 'Vec'", str(error)):
        return f"TypeError: {error}; start from Vec(), as in sum(vectors, Vec())"
    return f"{type(error).__name__}: {error}" if str(error) else type(error).__name__
