import json
import random
from collections import Counter

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from scipy import stats

import animat
from animat.cli.sweeping import parse_vary, read_settings
from animat.experiments.sweeps.carrying import CodeHasher
from animat.experiments.sweeps.confidence import t_quantile
from animat.experiments.sweeps.design import settings_of
from animat.experiments.sweeps.preparing import SettingLoader
from animat.experiments.sweeps.trial import CodeBundle, machine_code, recompile
from animat.experiments.sweeps.worker import WorkerProcess, bundle
from animat.world.measures.request import measure_request

FLIES = {
    "world": {"size": [20, 20], "seed": 5},
    "params": {"life": 8},
    "templates": {"Fly": {"lifespan": {"uniform": [1, "$life"]}, "traits": {"size": {"normal": [3, 1]}}}},
    "population": {"swarm": {"template": "Fly", "count": 6}},
    "ticks": 12,
}
ASKED = {
    "measure": {
        "size": {"mean": "size"},
        "deaths": {"events": "death"},
        "seed": lambda world: world.seed % 1000,
        "luck": lambda world: random.random(),
    },
    "stop": {"extinct": "Fly"},
    "tables": {"flies": {"rows": "Fly", "every": 5}},
}
GRID = {"params.life": [8, 30], "population.swarm.count": np.array([3, 9])}


@pytest.fixture(scope="module")
def swept(tmp_path_factory):
    return animat.sweep(FLIES, GRID, seeds=3, workers=2, out=tmp_path_factory.mktemp("flies"), **ASKED)


def test_each_run_is_what_load_gives_with_its_setting_and_seed(swept):
    table, series, flies = swept.table, swept.series, swept.tables["flies"]
    assert len(table) == table.seed.nunique() == 12 and table.stopped.notna().any()
    for row in table.to_dict("records"):
        world = animat.load(FLIES, seed=row["seed"], overrides={path: row[path] for path in GRID})
        frame = world.run(**ASKED)
        assert (row["digest"], row["tick"]) == (world.digest(), world.tick)
        assert (row["deaths"], row["measure.seed"]) == (frame.deaths.sum(), row["seed"] % 1000)
        own = series[series.run == row["run"]].set_index("tick")
        pd.testing.assert_series_equal(own["size"], frame["size"])
        assert list(flies[flies.run == row["run"]].x) == list(world.measured.tables["flies"].x)


def test_the_summary_agrees_with_scipy(swept):
    table, summary = swept.table, swept.summary.set_index([*GRID, "measure"])
    for setting, rows in table.groupby([*GRID]):
        found, luck = summary.loc[(*setting, "luck")], rows.luck
        interval = stats.t.interval(0.95, 2, luck.mean(), stats.sem(luck))
        assert list(found) == pytest.approx(
            [3, 0, luck.mean(), luck.std(), *interval, luck.min(), luck.max()]
        )
    for freedom in (1, 2, 5, 60, 999_999):
        assert t_quantile(freedom) == pytest.approx(stats.t.ppf(0.975, freedom), rel=1e-6)


def test_the_folder_has_the_tables_and_says_how_they_were_made(swept):
    folder = swept._archive.folder
    stored = pd.read_csv(folder / "results.csv")
    pd.testing.assert_frame_equal(
        stored.drop(columns="error"), swept.table.drop(columns="error"), check_dtype=False
    )
    pd.testing.assert_frame_equal(pd.read_parquet(folder / "series.parquet"), swept.series)
    assert len(pd.read_csv(folder / "summary.csv")) == 4 * 5 and (folder / "summary.png").stat().st_size
    key, setting = json.loads((folder / "sweep.json").read_text())["settings"].popitem()
    stored = json.loads((folder / "settings" / f"{key}.json").read_text())
    assert stored["scenario"]["params"]["life"] == setting["params.life"] and stored["versions"]["animat"]


def test_a_run_is_the_same_whatever_the_workers_and_the_rest_of_the_sweep(swept):
    settings = pd.DataFrame({"population.swarm.count": [9, 4], "params.life": [30.0, 8]})
    other = animat.sweep(FLIES, settings=settings, seeds=4, workers=1, **ASKED).table
    columns = ["seed", "digest", "luck"]
    assert other[columns][:3].to_numpy().tolist() == swept.table[columns][9:].to_numpy().tolist()


def test_more_seeds_and_values_add_to_a_finished_sweep(tmp_path):
    def made(values, seeds, **options):
        rows = []
        result = animat.sweep(
            FLIES, {"params.life": values}, seeds=seeds, out=tmp_path, progress=rows.append, **options
        )
        assert len(result.table) == len(values) * seeds
        return sorted((row["params.life"], row["replicate"]) for row in rows)

    assert made([8], 1) == [(8, 0)]
    assert made([4, 8], 2) == [(4, 0), (4, 1), (8, 1)]
    for values in ([8], [99]):
        with pytest.raises(animat.AnimatError, match=r"before a change to the scenario \(ticks\)"):
            made(values, 2, ticks=13)


def test_asking_for_less_or_for_something_else_keeps_every_run_in_the_folder_s_tables(tmp_path):
    def swept(vary, seeds, **options):
        tables = ASKED["tables"]
        return animat.sweep(FLIES, vary, seeds=seeds, workers=1, tables=tables, out=tmp_path, **options)

    def runs(table):
        return sorted(table[["params.life", "replicate", "seed", "digest"]].to_numpy().tolist())

    whole = swept({"params.life": [4, 8]}, 3)
    table, flies = whole.table, whole.tables["flies"]
    less = swept({"params.life": 8}, 1, format="csv")
    assert less.reused == len(less.table) == 1 and not (tmp_path / "series.parquet").exists()
    assert runs(pd.read_csv(tmp_path / "results.csv")) == runs(table)
    assert list(pd.read_csv(tmp_path / "summary.csv").runs) == [3, 3]
    assert sorted(pd.read_csv(tmp_path / "flies.csv").seed) == sorted(flies.seed)
    swept({"population.swarm.count": 2}, 1)
    stored = pd.read_csv(tmp_path / "results.csv")
    assert list(stored["population.swarm.count"]) == [2] + [6] * 6 and runs(stored[1:]) == runs(table)
    assert swept({"params.life": [4, 8]}, 3).table.equals(table)


def test_rows_reach_the_disk_while_a_run_goes_on(tmp_path):
    asked = {"held": lambda world: pa.total_allocated_bytes()}
    crowd = {"population.swarm.count": 20_000, "templates.Fly.lifespan": 999}
    tables = {"flies": {"rows": "Fly"}}
    result = animat.sweep(FLIES, overrides=crowd, ticks=40, measure=asked, tables=tables, out=tmp_path)
    assert result.series.held.max() < 5e6 and not list(tmp_path.glob("runs/.*"))
    assert pq.read_metadata(tmp_path / "flies.parquet").num_rows == 41 * 20_000


def test_runs_may_differ_in_their_columns():
    measure = {
        "word": lambda world: "odd" if world.seed % 2 else None,
        "once": lambda world: {f"at {world.seed}": 1} if world.tick == 1 else {},
        "votes": lambda world: Counter([world.seed]),
    }
    result = animat.sweep(FLIES, seeds=[1, 2], ticks=2, workers=1, measure=measure)
    table, series = result.table, result.series.fillna({"word": ""})
    assert list(table.word.fillna("")) == ["odd", ""] and table["once.at 2"].dtype == float
    assert list(series.word) == ["odd"] * 3 + [""] * 3
    assert list(series["once.at 2"].fillna(0)) == [0, 0, 0, 0, 1, 0]
    assert list(table["votes.2"]) == [0, 1] and list(series["votes.1"]) == [1, 1, 1, 0, 0, 0]
    assert result.plot_series(measures="votes.2").axes
    assert "empty cells are left out" in result.plot().get_supxlabel()


def test_an_empty_cell_of_a_frame_leaves_the_scenario_s_value():
    frame = pd.DataFrame([{"params.life": 3, "ticks": 2}, {"world.wrap": True, "ticks": 4}])
    assert settings_of(None, frame, 1) == [{"params.life": 3, "ticks": 2}, {"ticks": 4, "world.wrap": True}]


def test_listed_seeds_and_odd_values_and_no_variation(tmp_path):
    settings = [{"templates.Fly.traits.size": {"uniform": [0, 1]}}, {"world.wrap": True}, {}]
    result = animat.sweep(
        FLIES, settings=settings, seeds=[7, 2**63 - 1], workers=1, out=tmp_path, format="csv"
    )
    assert list(result.table.seed) == [7, 2**63 - 1] * 3
    assert list(result.summary["templates.Fly.traits.size"]) == [
        '{"uniform": [0, 1]}',
        *['{"normal": [3, 1]}'] * 2,
    ]
    assert len(pd.read_csv(tmp_path / "series.csv")) == 6 * 13


@pytest.mark.parametrize(
    ("asked", "complaint"),
    [
        ({"vary": {"params.lief": [1]}}, "did you mean 'life'"),
        ({"vary": {"templates.Fly.sped": [1]}}, "did you mean 'speed'"),
        ({"vary": {"templates.Fly.traits.siez": [1]}}, "did you mean 'size'"),
        ({"vary": {"templates.Fly.needs.rest.decay": [0.1]}}, "unknown need"),
        ({"vary": {"population.swarm.count": [1, -1]}}, "with population.swarm.count=-1"),
        ({"vary": {"params.life": [2, 2.0]}}, "given twice"),
        ({"vary": {"params.life": "2,3"}}, "must be a list"),
        ({"vary": {"life": [2]}}, "did you mean 'params.life'"),
        ({"vary": {"params.life": []}}, "is empty"),
        ({"vary": {"world.seed": [1]}}, "not for varying"),
        ({"vary": {"params.life": range(2000)}, "seeds": 2000}, "at most"),
        ({"seeds": [1, 1]}, "twice"),
        ({"seeds": 0}, "at least 1"),
        ({"workers": 2, "scheduler": "unused"}, "either"),
        ({"measure": {"a": lambda world, numbers=(n for n in [1]): 1}}, "can't be sent"),
    ],
)
def test_bad_sweeps_fail_before_any_run(asked, complaint, tmp_path):
    with pytest.raises(animat.AnimatError, match=complaint):
        animat.sweep(FLIES, out=tmp_path / "out", **asked)
    assert not (tmp_path / "out").exists()


def test_other_files_are_not_overwritten(tmp_path):
    (tmp_path / "results.csv").write_text("mine")
    with pytest.raises(animat.AnimatError, match="not overwritten"):
        animat.sweep(FLIES, out=tmp_path)


def test_a_function_s_hash_covers_what_it_reaches_and_not_its_layout():
    source = "TABLE = {'a': {1, 2}}\nclass Rule:\n def of(self): return 3\nRULE = Rule()\n"
    source += "def f(world): return TABLE['a'], RULE.of()\n"

    def digest(text):
        scope = {"__name__": "notebook"}
        exec(text, scope)
        return CodeHasher().digest(animat.measure(scope["f"]))

    assert digest(source) == digest("# a comment\n\n" + source + "UNUSED = 1")
    edits = [source.replace("2", "4"), source.replace("3", "5"), source + "RULE.limit = 1"]
    assert len({*map(digest, [source, *edits])}) == 4


def test_values_are_read_as_yaml_or_as_steps():
    options = ["a=1, 2.5,x", "b=[1,2],{uniform: [0, 1]}", "c=0:0.3:0.1", "d=10:0:-5"]
    assert list(parse_vary(options).values()) == [
        [1, 2.5, "x"],
        [[1, 2], {"uniform": [0, 1]}],
        [0, 0.1, 0.2, 0.3],
        [10, 5, 0],
    ]
    for bad in ("a", "a=1:5:0", "a=5:1:1", "a=0:1e9:1", "a=0:inf:1", "a=[1", "a=0.1:0.8", "a=1 2", "a=1;2"):
        with pytest.raises(animat.AnimatError, match="--vary"):
            parse_vary([bad])


def test_settings_are_read_as_spreadsheets_save_them(tmp_path):
    file = tmp_path / "settings.CSV"
    file.write_bytes(b'\xef\xbb\xbfa, b ,\r\n\r\n1, "[2, 3]",\r\n,#N/A,\r\n,,\r\n')
    assert read_settings(file) == [{"a": 1, "b": [2, 3]}, {"b": "#N/A"}]
    for between in ";\t":
        file.write_text("a;b\n;[2, 3]\n0.5;x".replace(";", between))
        assert read_settings(file) == [{"b": [2, 3]}, {"a": 0.5, "b": "x"}]
    for content, complaint in (
        (b"a;b\n1,200;2", ":2: a: 1,200 could be 1200 or 1.200"),
        (b"sep=;\na;b\n0,5;1.200", ":3: b: 1.200 could be"),
        (b"a,b\n1", ":2: expected"),
        (b"a\n\xff", "UTF-8"),
    ):
        file.write_bytes(content)
        with pytest.raises(animat.AnimatError, match=complaint):
            read_settings(file)


@pytest.mark.parametrize(
    "text",
    [
        "sep=;\r\nparams.rate;ticks\r\n0,5;1200\r\n1,125;3\r\n",
        '"sep=|"\nparams.rate|ticks\n.5|1200\n1.125|3',
        "Runs for Monday, second try;\n;\nparams.rate;ticks\n5,0E-01;1\xa0200\n1,125;3\n;\n",
        'Settings\n\nparams.rate,ticks,\n"0,5",1200\n"1,125",3,,\n',
        'params.rate,ticks\n50%,"1,200"\n112.5%,3\n',
        "# by Ann; see notes\n\tparams.rate\tticks\n\t0,50\t1200\n\t1,125\t3\n",
    ],
)
def test_settings_from_any_locale_read_like_clean_ones(tmp_path, text):
    (file := tmp_path / "settings.csv").write_bytes(text.encode("utf-8-sig"))
    assert read_settings(file) == [{"params.rate": 0.5, "ticks": 1200}, {"params.rate": 1.125, "ticks": 3}]


def test_a_single_column_of_settings_may_have_decimal_commas(tmp_path):
    (file := tmp_path / "settings.csv").write_text("Rates, low\nparams.rate\n0,5\n-2\n")
    assert read_settings(file) == [{"params.rate": 0.5}, {"params.rate": -2}]


def test_questions_are_answered_before_and_during_runs():
    scenario = {
        "world": {"size": [9, 9]},
        "templates": {"Hero": {"traits": {"hp": {"type": "int", "initializer": {"ask": True, "min": 1}}}}},
        "population": {"Ann": {"template": "Hero"}},
        "timeline": [{"tick": 2, "spawn": "Hero", "name": "Bob"}],
        "measure": {"columns": {"hp": {"sum": "hp"}}},
        "ticks": 4,
    }
    with pytest.raises(animat.AnimatError, match=r"(?s)Ann\.hp.*--answer|--answer.*Ann\.hp"):
        animat.sweep(scenario)
    result = animat.sweep(scenario, {"answers.Ann.hp": [3, 5]}, answers={"Bob.hp": "10"}, workers=1)
    assert list(result.table.hp) == [13, 15] and list(result.series.hp[:2]) == [3, 3]


def test_a_machine_of_another_kind_makes_its_own_code_for_the_others():
    kit = (
        SettingLoader(FLIES, None, (), measure_request(None, None, None, None), None, False, 1)
        .prepare({}, [])
        .inputs
    )
    runner = WorkerProcess()
    try:
        code = runner.call(bundle(int), bundle(recompile, CodeBundle("another kind", {}), [kit]))
    finally:
        runner.close()
    assert code.engine == machine_code().engine
    assert any(key.startswith("fire_due") for key in code.entries)
