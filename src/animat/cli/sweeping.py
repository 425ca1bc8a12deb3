"""What `animat sweep` reads and shows."""

import json
import math
import re
import sys
import time
from decimal import Decimal, InvalidOperation
from pathlib import Path
from typing import Any

import typer

from animat.cli.running import INTERRUPTED
from animat.cli.settings import table_settings
from animat.core.errors import AnimatError, file_errors
from animat.experiments.sweeps.design import MOST_RUNS, describe
from animat.experiments.sweeps.results import Sweep
from animat.experiments.sweeps.sweeping import sweep
from animat.scenario.document import MOST_BYTES, Source, parse

SOME_FAILED = 1
# Numbers without commas between them, which YAML would take for one word.
UNSEPARATED = re.compile(r"-?[\d.]+([\s;]+-?[\d.]+)+|-?[\d.]+:-?[\d.]+")
MOST_SETTINGS, MOST_MEASURES, MOST_ERRORS = 24, 6, 5


def parse_vary(options: list[str]) -> dict[str, list[Any]]:
    vary = {}
    for option in options:
        path, equals, values = (part.strip() for part in option.partition("="))
        if not (path and equals) or UNSEPARATED.fullmatch(values):
            raise AnimatError(f"--vary takes PATH=A,B,C or PATH=FIRST:LAST:STEP, got {option!r:.60}")
        if path in vary:
            raise AnimatError(f"--vary names {path} twice; list all its values once, as in {path}=A,B,C")
        vary[path] = _steps(path, values) or parse(Source(f"--vary {path}", f"[{values}]"))
    return vary


def _steps(path: str, text: str) -> list[float] | None:
    try:
        first, last, step = map(Decimal, text.split(":"))
        count = (last - first) // step if (last - first) * step >= 0 else -1
    except (ValueError, InvalidOperation):
        return None
    except ArithmeticError:
        count = -1
    if not 0 <= count < MOST_RUNS:
        raise AnimatError(
            f"--vary {path}: {text} does not get from FIRST to LAST in up to {MOST_RUNS:,} steps"
        )
    values = [first + n * step for n in range(int(count) + 1)]
    return [*map(int if all(each == int(each) for each in values) else float, values)]


def read_settings(file: Path) -> Any:
    """A list of settings in YAML or JSON, or a CSV file with a column for each path."""
    if file.suffix.lower() in (".xlsx", ".xls", ".ods"):
        raise AnimatError(f"{file}: settings are not read from a workbook; save the sheet as CSV UTF-8")
    with file_errors(f"{file}: could not read"), file.open("rb") as stream:
        content = stream.read(MOST_BYTES + 1)
    if len(content) > MOST_BYTES:
        raise AnimatError(f"{file}: settings may be at most {MOST_BYTES // 10**6} MB")
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise AnimatError(f"{file}: it is not UTF-8 text; save it as UTF-8") from None
    if file.suffix.lower() in (".csv", ".tsv"):
        return table_settings(file, text)
    settings = parse(Source(str(file), text), as_json=file.suffix.lower() == ".json")
    if not (isinstance(settings, list) and settings and all(isinstance(each, dict) for each in settings)):
        raise AnimatError(f"{file}: expected a list of settings, each like {{population.herd.count: 50}}")
    return settings


def run_sweep(scenario: str, out: Path | None, as_json: bool, **options: Any) -> None:
    def tell(row: dict[str, Any]) -> None:
        print(json.dumps({**row, "kind": "run"}), flush=True)

    began = time.perf_counter()
    try:
        result = sweep(scenario, out=out, progress=tell if as_json else True, **options)
    except KeyboardInterrupt:
        kept = f" The runs that finished are in {out}, and the same command carries on." if out else ""
        print(f"Stopped.{kept}", file=sys.stderr)
        raise typer.Exit(INTERRUPTED) from None
    seconds, failures = time.perf_counter() - began, result.table.query("error.notna()")
    runs = len(result.table)
    if as_json:
        counts = {
            "runs": runs,
            "reused": result.reused,
            "failed": len(failures),
            "seconds": round(seconds, 3),
        }
        summary = json.loads(result.summary.to_json(orient="records", double_precision=15))
        print(json.dumps({"kind": "summary", **counts, "summary": summary}))
    else:
        found = f", and found {result.reused:,} already made" if result.reused else ""
        print(f"Made {runs - result.reused:,} of {runs:,} runs in {seconds:.1f} s{found}.")
        _print_summary(result, whole=out is None)
        print(f"The tables and plots are in {out}." if out else "Nothing was kept; --out DIR keeps it all.")
    for row in failures.head(MOST_ERRORS).to_dict("records"):
        setting = describe({path: row[path] for path in result.paths})
        print(f"run {row['run']} ({setting}, seed {row['seed']}) failed: {row['error']}", file=sys.stderr)
    if len(failures):
        print(f"{len(failures):,} of {runs:,} runs failed; --retry makes them again.", file=sys.stderr)
        raise typer.Exit(SOME_FAILED)


def _print_summary(result: Sweep, whole: bool) -> None:
    """A line for each setting, with each measure's mean and deviation; `whole` if no file has the rest."""
    summary, measures = result.summary, result.measures
    if not measures:
        return
    shown = measures if whole else measures[:MOST_MEASURES]
    pairs = zip(summary["mean"], summary["std"], strict=True)
    cells = [_rounded(mean, 4) + (f" ± {_rounded(std, 2)}" if std == std else "") for mean, std in pairs]
    table = summary[result.paths][:: len(measures)].astype(str).set_axis(range(len(result.settings)))
    lines = [[*result.paths, *shown]]
    for at, values in enumerate((table if whole else table.head(MOST_SETTINGS)).to_numpy().tolist()):
        lines.append([*map(str, values), *cells[at * len(measures) :][: len(shown)]])
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        print("".join(f"  {cell:>{width}}" for cell, width in zip(line, widths, strict=True)))
    cut = len(table) >= len(lines) or len(shown) < len(measures)
    gaps = ", without empty cells" * bool(result.table.query("error.isna()")[shown].isna().any(axis=None))
    print(f"Means ± standard deviations as the runs ended{gaps}{'; summary.csv has the rest' * cut}.")


def _rounded(number: float, digits: int) -> str:
    """To so many digits, but never coarser than to a whole number."""
    if math.isnan(number):
        return "-"
    return f"{number:,.0f}" if abs(number) >= 10 ** (digits - 1) else f"{number:.{digits}g}"
