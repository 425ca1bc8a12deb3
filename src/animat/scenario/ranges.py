"""Parts a param that declares its range into a plain value and an entry of `ranges`."""

from animat.features.params.ranges import RangedParam
from animat.model.problems import Invalid, validate
from animat.scenario.canonical import canonical
from animat.scenario.document import Map, ScenarioError, origin_of
from animat.scenario.nodes import own_part


def part_ranges(tree: Map) -> None:
    """Done to each file by itself, so that another file's value or an override keeps the range."""
    params = tree.get("params")
    for name, declared in list(params.items()) if isinstance(params, Map) else ():
        if not isinstance(declared, Map) or not RangedParam.is_spelled(declared):
            continue
        try:
            param = validate(RangedParam, canonical(declared))
        except Invalid as invalid:
            findings = (origin_of(declared, path).finding(cause) for path, cause in invalid.problems)
            raise ScenarioError(findings) from None
        limits = Map(declared.origin, {key: part for key, part in declared.items() if key != "value"})
        limits["step"] = param.step_for(param.value)
        own_part(tree, "ranges", tree.origin_at("params")).put(name, limits, declared.origin)
        own_part(tree, "params", tree.origin_at("params"))[name] = param.typed_value
