"""The default properties of classes, which Tiled keeps in a project's file and not in its maps."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from animat.core.errors import AnimatError
from animat.model.maps import Entry, Value
from animat.scenario.maps.canvas import blamed_on
from animat.scenario.maps.tiled.files import CustomType, Instance, ObjectTypes, Project, Property, read_tiled

MOST_MEMBERS = 10_000

Flat = dict[str, Value | None]


class Classes:
    def __init__(self, types: Iterable[CustomType]) -> None:
        self._types = list(types)
        self._defaults: dict[tuple[str, str], Flat] = {}

    def properties(self, kind: str, use: str, *given: Mapping[str, Property]) -> Entry:
        """A class's defaults under the given properties. A member of `shop` is named as in `shop.cost`.

        `use` is what has the class, in Tiled's words: a map, layer, tile, object or property.
        """
        written = {name: value for each in given for name, value in each.items()}
        return {name: value for name, value in self._flat(kind, use, written).items() if value is not None}

    def _flat(self, kind: str, use: str, written: Mapping[str, Property]) -> Flat:
        found = dict(self._defaults_of(kind, use))
        for name, value in written.items():
            members: Flat = {}
            if isinstance(value, Instance):
                for member, inner in self._flat(value.kind, "property", value.members).items():
                    members[f"{name}.{member}"] = inner
            else:
                members[name] = value
            # JSON gives members no types, so only the class tells a color or a file from text.
            found |= {key: inner for key, inner in members.items() if found.get(key, "") is not None}
        return found

    def _defaults_of(self, kind: str, use: str) -> Flat:
        if (kind, use) not in self._defaults:
            self._defaults[kind, use] = {}  # in case a class contains itself
            for each in self._types:
                if each.name == kind and (each.uses is None or use in each.uses):
                    self._defaults[kind, use] = self._flat(kind, use, each.members)
            if len(self._defaults[kind, use]) > MOST_MEMBERS:
                raise AnimatError(f"the class {kind!r} has more than {MOST_MEMBERS:,} members")
        return self._defaults[kind, use]


def classes_for(map_file: Path, project: Path | None) -> Classes:
    """Those of the given project, or else of the nearest one that lies beside the map or lists its folder."""
    if project:
        return Classes(_types(project, _read(project)))
    home = map_file.resolve().parent
    for folder in (home, *home.parents):
        projects = {file: _read(file) for file in sorted(folder.glob("*.tiled-project"))}
        found = {
            file.name: _types(file, each)
            for file, each in projects.items()
            if folder == home or any(home.is_relative_to((folder / name).resolve()) for name in each.folders)
        }
        if found:
            first, *others = found.values()
            if any(each != first for each in others):
                raise AnimatError(f"{' and '.join(found)} define different classes; name one as `project`")
            return Classes(first)
    return Classes([])


def _read(file: Path) -> Project:
    with blamed_on(f"project {file}"):
        return read_tiled(file, Project)


def _types(file: Path, project: Project) -> list[CustomType]:
    older = file.parent / project.object_types_file
    with blamed_on(f"object types {older}"):
        return (read_tiled(older, ObjectTypes).objecttypes if older.is_file() else []) + project.types
