"""From a file or a dict to a model, with every error placed in the file that it came from."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from animat import examples
from animat.behaviors.kinds import Known
from animat.core.errors import AnimatError, unknown
from animat.model.model import Model
from animat.model.problems import Invalid, dotted, validate
from animat.model.scenario import Scenario
from animat.scenario import references
from animat.scenario.document import MOST_BYTES, MOST_DEPTH, Map, origin_of, read
from animat.scenario.resolve import merge

MOST_REPORTED = 20


def find(name: str | Path, folder: Path = Path()) -> Path:
    """A file by its path, or a bundled scenario by its name. A folder stands for its scenario.yaml."""
    path = folder / Path(name).expanduser()
    try:
        if path.is_dir() and (path / examples.SCENARIO).is_file():
            return path / examples.SCENARIO
        if str(name) in examples.names() and not path.is_file():
            return examples.FOLDER / str(name) / examples.SCENARIO
        if path.exists():
            return path
    except (OSError, ValueError) as error:
        raise AnimatError(f"{str(name)[:200]!r} is not a usable path: {error}") from None
    if path.suffix or len(Path(name).parts) > 1:
        raise AnimatError(f"{path}: there is no such file")
    raise AnimatError(unknown("scenario", str(name), examples.names()))


def read_with_bases(given: bytes | Mapping[str, Any], name: str, path: Path | None, files: list[Path]) -> Map:
    """A scenario's tree, laid over the scenario that it extends. Each file read is added to `files`."""
    tree = read(given, name, path)
    files += [path.resolve()] if path else []
    if "extends" not in tree:
        return tree
    base, origin = tree.pop("extends"), tree.origins["extends"]
    if not isinstance(base, str):
        raise origin.error(f"expected a bundled scenario's name or a path, got {base!r:.60}")
    try:
        file = find(base, path.parent if path else Path())
        with file.open("rb") as stream:
            content = stream.read(MOST_BYTES + 1)
    except (AnimatError, OSError) as error:
        raise origin.error(str(error)) from None
    if file.resolve() in files or len(files) > MOST_DEPTH:
        raise origin.error(f"a cycle: {base} is already being read")
    return merge(read_with_bases(content, str(file), file, files), tree)


def build_model(resolved: dict[str, Any], behaviors: Known) -> Model:
    """Raises `Invalid`, with every problem that can be found."""
    model = Model(validate(Scenario, resolved), resolved)
    if problems := list(references.problems(model, behaviors)):
        raise Invalid(problems)
    return model


@contextmanager
def locating(tree: Map) -> Iterator[None]:
    """Give each problem raised within its file and line. One that heirs inherit is reported once."""
    try:
        yield
    except Invalid as invalid:
        lines: dict[Any, str] = {}
        for path, cause in invalid.problems:
            origin = origin_of(tree, path)
            where = dotted(origin.path if len(origin.path) >= len(path) else path)
            if (origin, cause) not in lines and len(lines) < MOST_REPORTED:
                lines[origin, cause] = ": ".join(filter(None, [str(origin), where, cause]))
        raise AnimatError("\n".join(lines.values())) from None
