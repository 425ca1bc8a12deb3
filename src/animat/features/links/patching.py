"""Links in a patch. A link that gains a trait draws it as a new link would."""

import numpy as np

from animat.core.columns import Array
from animat.engine.patching.names import counted
from animat.engine.patching.patch import Patch
from animat.engine.patching.values import converted, retyping
from animat.features.links.bulk import Edges
from animat.features.links.spec import kinds_of, trait_domains
from animat.model.values import Distribution


def carry(patch: Patch, saved: dict[str, Array]) -> tuple[dict[str, Array], list[str]]:
    """The arrays to restore, and the kinds that are new."""
    old, new = kinds_of(patch.old), kinds_of(patch.new)
    names, width = patch.match("links", old, new), len(trait_domains(patch.new))
    found = dict.fromkeys(new, Edges(np.zeros(0, np.int64), np.zeros(0, np.int64), np.zeros((0, width))))
    for number, (kind, spec) in enumerate(old.items()):
        edges = Edges(*(saved.get(f"{number}.{part}", np.zeros(0, np.int64)) for part in Edges._fields))
        if patch.gone:
            staying = ~np.isin([edges.sources, edges.targets], [*patch.gone]).any(axis=0)
            edges = Edges(*(each[staying] for each in edges))
        if not (count := len(edges.sources)):
            continue
        if kind not in names:
            patch.lose(f"links.{kind}", f"it is gone, and has {counted(count, 'link')}")
        elif spec.directed != new[names[kind]].directed:
            patch.lose(f"links.{kind}", f"`directed` has changed, and it has {counted(count, 'link')}")
            del names[kind]
        else:
            found[names[kind]] = edges._replace(values=_values(patch, kind, names[kind], edges.values))
    arrays = {
        f"{number}.{part}": array
        for number, edges in enumerate(found.values())
        for part, array in edges._asdict().items()
    }
    return arrays, [kind for kind in new if kind not in names.values()]


def _values(patch: Patch, kind: str, now: str, saved: Array) -> Array:
    """NaN where a value is to be drawn."""
    old, new = kinds_of(patch.old)[kind].traits, kinds_of(patch.new)[now].traits
    sources, columns = [*trait_domains(patch.old)], [*trait_domains(patch.new)]
    values, names = np.full((len(saved), len(columns)), np.nan), patch.match(f"links.{kind}.traits", old, new)
    for name, trait in old.items():
        path = f"links.{kind}.traits.{name}"
        if cause := retyping(trait.domain, new[names[name]].domain) if name in names else "it is gone":
            patch.lose(path, f"{cause}, and there are {counted(len(saved), 'such link')}")
            continue
        cells, successor, start = saved[:, [sources.index(name)]], new[names[name]], trait.parts[0]
        afresh = np.zeros(len(saved), np.bool_)
        if start.distribution is Distribution.FIXED and (start, trait.domain) != (
            successor.parts[0],
            successor.domain,
        ):
            afresh = cells[:, 0] == start.first
        cells, unfit = converted(patch, path, cells, trait.domain, successor.domain, ~afresh)
        values[:, columns.index(names[name])] = np.where(afresh | unfit, np.nan, cells[:, 0])
    return values
