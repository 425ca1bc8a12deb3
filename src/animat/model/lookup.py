"""The names of individuals."""

from animat.core.entities import NO_ROW, Entities, living_row, row_of
from animat.core.errors import AnimatError, UnknownName
from animat.core.tiered import tiered
from animat.model.commands import NUMBERED
from animat.model.emissions import stimulus_id
from animat.model.model import Model

find_row, find_living_row = tiered(row_of), tiered(living_row)


class EntityLookup:
    def __init__(self, state: Entities, model: Model) -> None:
        self.state, self.model = state, model
        self.ids: dict[str, int] = {}
        self.names: dict[int, str] = {}

    def set_name(self, name: str, who: int) -> None:
        """Give a name, taking it from any dead holder."""
        self.names.pop(self.ids.get(name, 0), None)
        self.ids[name], self.names[who] = who, name

    def label(self, who: int, kind: int | None = None) -> str:
        """A stimulus's or an entity's name, or else its template and id."""
        if 0 <= stimulus_id(who) < len(self.model.stimuli):
            return self.model.stimuli.order[stimulus_id(who)]
        if who in self.names:
            return self.names[who]
        if kind is None and 0 < who <= self.state.last_id and (row := find_row(self.state, who)) != NO_ROW:
            kind = self.state.kind[row]
        return f"{'' if kind is None else self.model.templates.order[kind]}#{who}"

    def knows(self, name: str) -> bool:
        return name in self.ids or NUMBERED.fullmatch(name) is not None

    def lives(self, who: str | int) -> bool:
        return bool(find_living_row(self.state, self.id_of(who)) != NO_ROW)

    def id_of(self, who: str | int) -> int:
        """The id of an entity that exists or once did."""
        if isinstance(who, str):
            if who in self.ids:
                return self.ids[who]
            if not (numbered := NUMBERED.fullmatch(who)):
                raise UnknownName("entity", who, self.ids)
            template, who = who.rpartition("#")[0], int(numbered[1])
            self._check_template(template, who)
        if not 0 < who <= self.state.last_id:
            raise AnimatError(f"no entity has the id {who}")
        return who

    def _check_template(self, template: str, who: int) -> None:
        """In "Wolf#17", the template must be the entity's own or one that it extends."""
        if template and (row := row_of(self.state, who)) != NO_ROW:
            own = self.model.templates.order[self.state.kind[row]]
            if self.model.templates[template] not in self.model.lineage(own):
                raise AnimatError(f"there is no {template}#{who}: the template of #{who} is {own}")

    def row(self, who: str | int) -> int:
        """The row of one that lives or died recently."""
        return self.row_of_id(self.id_of(who))

    def row_of_id(self, who: int) -> int:
        """The same for an id that `id_of` gave."""
        row = find_row(self.state, who)
        if row == NO_ROW:
            raise AnimatError(f"{self.label(who)} died too long ago to be asked about")
        return int(row)

    def living_row(self, who: str | int) -> int:
        row = find_living_row(self.state, self.id_of(who))
        if row == NO_ROW:
            raise AnimatError(f"{self.label(self.id_of(who))} is dead")
        return int(row)
