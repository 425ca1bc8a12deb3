"""What a scenario may say of actions and jobs."""

from collections import Counter
from typing import Annotated, Any, ClassVar

from pydantic import Field, PlainValidator, model_validator

from animat.model.values import Name, Number, Spec, Whole, listed, number

MOST_ACTIONS, MOST_AMOUNTS = 256, 32
LONGEST_ACTION = 10**9
# How many sites of one template it keeps in mind.
SITES_REMEMBERED = 3


def amounts(given: Any) -> dict[str, float | bool | str]:
    """A name alone stands for one of it, in a list too."""
    given = listed(given)
    if isinstance(given, list | tuple) and all(isinstance(name, str) for name in given):
        given = Counter(given)
    if not isinstance(given, dict) or not all(isinstance(name, str) for name in given):
        raise ValueError(f"expected a name, a list of names, or amounts as in {{Wood: 2}}, got {given!r:.60}")
    if len(given) > MOST_AMOUNTS:
        raise ValueError(f"must have at most {MOST_AMOUNTS} entries, and has {len(given):,}")
    return {
        name: amount if isinstance(amount, bool | str) else number(amount)
        for name, amount in sorted(given.items())
    }


Amounts = Annotated[dict[str, float | bool | str], PlainValidator(amounts)]


class PlannedActionSpec(Spec):
    """Something that can be done. A name alone stands for `run`."""

    may_be_text: ClassVar[bool] = True

    at: Name | None = Field(None, description="The template or individual to do it at; by default, anywhere.")
    needs: Amounts = Field({}, description="The things to hold, and the traits and needs to have, for it.")
    uses: Amounts = Field({}, description="What it uses up: things held, or amounts of traits and needs.")
    gives: Amounts = Field({}, description="The things that it makes, and what it adds to traits and needs.")
    takes: Whole = Field(1, ge=1, le=LONGEST_ACTION, description="How many ticks it lasts.")
    run: Name | None = Field(
        None, description="An @animat.action that does it. The other keys then say what to expect of that."
    )

    @model_validator(mode="before")
    @classmethod
    def _spell_out(cls, given: Any) -> Any:
        return {"run": given} if isinstance(given, str) else given


class JobSpec(Spec):
    """A stock to keep up."""

    keep: Amounts = Field(description="How much of each thing there should be.")
    store: Name | None = Field(
        None, alias="in", description="The container, or each of a template; by default, the creature itself."
    )
    priority: Annotated[Number, Field(gt=0, le=1)] = Field(0.3, description="That of the goal.")


def memories_needed(actions: dict[str, PlannedActionSpec], jobs: dict[str, JobSpec], owns: list[str]) -> int:
    sites = {each.at or each.run for each in actions.values()} | {each.store for each in jobs.values()}
    things = {name for each in actions.values() for name in (*each.needs, *each.uses)}
    things |= {name for each in jobs.values() for name in each.keep}
    return SITES_REMEMBERED * len(sites - {None, *owns}) + len(things) + len(owns)
