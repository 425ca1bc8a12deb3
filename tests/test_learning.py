"""Scenarios as environments for learners."""

import copy
import io
import json
import pickle
import re
import warnings
from pathlib import Path

import numpy as np
import pytest
import supersuit

import animat
from animat import rl

# Importing PettingZoo's tests imports one of its own games in a way that it has deprecated.
with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
    from pettingzoo.test import parallel_api_test, parallel_seed_test, state_test
    from pettingzoo.utils import parallel_to_aec

BREEDING = {
    "templates.Rabbit.reproduction": {"every": 30, "above": 0.1},
    "templates.Rabbit.needs.sustenance.decay": 0.015,
    "population.rabbits.count": 20,
    "world.size": [60, 60],
    "population.clover.count": 200,
    "population.foxes.count": 2,
}


def yard(rabbit=None, text=None, **population):
    return {
        "world": {"map": {"text": text}} if text else {"size": [30, 30]},
        "stimuli": {"musk": "scent", "thump": "sound"},
        "templates": {
            "Clover": {"food": {"value": 0.25}},
            "Fox": {"emits": {"musk": 1}, "speed": 1},
            "Rabbit": {
                "speed": 2,
                "senses": {"sight": 5, "hears": {"thump": 1}, "smells": {"musk": 0.001}},
                "needs": {"sustenance": {"value": 0.5, "decay": 0.125}},
                **(rabbit or {}),
            },
        },
        "population": {"Hazel": {"template": "Rabbit", "at": [10.5, 2.5]}}
        | {name: {"template": name.rstrip("12"), "at": at} for name, at in population.items()},
    }


def noticed(env, line=0):
    return {
        name: float(x) for name, x in zip(env.observation_names, env.observations[line], strict=True) if x
    }


def do(env, *names):
    return env.step([env.action_names.index(name) for name in names])


@pytest.mark.parametrize(
    ("scenario", "learners", "options"),
    [
        ("warren", "Rabbit", {"overrides": BREEDING}),
        ("warren", ["Rabbit", "Fox"], {"overrides": BREEDING, "continuous": True}),
        ("meadow", "Herbivore", {}),
        ("village", "Villager", {}),
        ("wolf_sheep_netlogo", "Wolf", {}),
        ("warren", "Rabbit", {"overrides": BREEDING | {"turns": {}}}),
    ],
)
def test_pettingzoo_accepts_it(scenario, learners, options):
    parallel_api_test(rl.parallel_env(scenario, learners, **options), num_cycles=60)


def test_pettingzoo_finds_it_repeatable():
    parallel_seed_test(lambda: rl.parallel_env("warren", "Rabbit", overrides=BREEDING))


def test_a_thousand_steps_repeat_and_each_agent_ends_once():
    def play(threads):
        changes = BREEDING | {"templates.Rabbit.needs.sustenance.decay": 0, "templates.Rabbit.lifespan": 90}
        env = rl.parallel_env("warren", "Rabbit", overrides=changes, max_cycles=1000, threads=threads)
        env.reset(seed=5)
        draws, story, ended = np.random.default_rng(0), [], {}
        while env.agents:
            for crowded_out in env.world.ids("Rabbit")[:-30]:
                env.world.remove(crowded_out)
            seen, rewards, dead, cut, infos = env.step({name: draws.integers(10) for name in env.agents})
            assert not ended.keys() & seen.keys()
            assert all(dead[name] != (infos[name]["id"] in env.world) for name in seen)
            assert all(env.observation_space(name).contains(seen[name]) for name in list(seen)[:2])
            ended |= {name: "died" if dead[name] else "cut" for name in seen if dead[name] or cut[name]}
            story.append((np.array([*seen.values()]).tobytes(), rewards, dead, cut))
        assert list(ended.values()).count("cut") == sum(cut.values()) > 0
        assert sorted(ended) == sorted(env.possible_agents) and len(ended) > 200
        return story, env.world.digest()

    story, digest = play(1)
    assert len(story) == 1000 and (story, digest) == play(2)


def test_a_seed_fixes_the_episodes_after_it():
    env = rl.ArrayEnv(io.BytesIO(json.dumps(yard()).encode()), "Rabbit")
    series = [[(env.reset(seed), env.world.seed)[1] for seed in (3, None, None)] for _ in range(2)]
    assert series[0] == series[1] and series[0][0] == 3 and len(set(series[0])) == 3


def test_an_observation_by_hand():
    env = rl.ArrayEnv(yard(Clover1=[13.5, 6.5], Clover2=[10, 2.5], Fox=[16, 2.5]), "Rabbit")
    assert noticed(env) == pytest.approx(
        {"need sustenance": 0.5, "heading x": 1}
        | dict.fromkeys(["wall north", "wall northeast", "wall northwest"], 0.6)
        | {"Clover 1 seen": 1, "Clover 1 in reach": 1, "Clover 1 x": -0.1}
        | {"Clover 2 seen": 1, "Clover 2 x": 0.6, "Clover 2 y": 0.8}
    )
    step = do(env, "eat Clover")
    assert step.rewards == [0.625]
    assert noticed(env)["Clover 1 x"] == pytest.approx(0.6) and noticed(env)["Clover 2 empty"] == 1
    assert do(env, "eat Clover").rewards == [0.5] and env.world["Hazel"].position == (10.5, 2.5, 0)
    do(env, "east")
    assert noticed(env)["Fox 1 x"] == pytest.approx(0.7)
    do(env, "east")
    assert noticed(env)["musk x"] == pytest.approx(1) and noticed(env)["musk strength"] > 0


def test_it_observes_nothing_behind_its_back_or_a_wall():
    rows = ["." * 20] * 2 + [".......#.....#......"] + ["." * 20] * 2
    scenario = yard({"senses": {"sight": 6, "cone": 90}}, "\n".join(rows), Clover=[9, 2.5], Fox=[14.5, 2.5])
    assert noticed(rl.ArrayEnv(scenario, "Rabbit")) == pytest.approx(
        {
            "need sustenance": 0.5,
            "heading x": 1,
            "wall east": 2 / 3,
            "wall northeast": 2 / 3,
            "wall southeast": 2 / 3,
        }
    )


def test_the_nearest_are_those_that_the_creature_sees():
    env = rl.ArrayEnv("meadow", "Herbivore", nearest=3)
    for _ in range(5):
        env.step(rl.random_policy(env)(env.observations))
    for line, who in enumerate(env.ids):
        me, found = env.world[who], noticed(env, line)
        for template in "Herbivore", "Shallows":
            apart = sorted((other.position - me.position).length / 7 for other in me.seen(template))[:3]
            slots = [f"{template} {k}" for k in (1, 2, 3) if f"{template} {k} seen" in found]
            told = [np.hypot(found.get(f"{slot} x", 0), found.get(f"{slot} y", 0)) for slot in slots]
            assert told == pytest.approx(apart, abs=1e-6)


def test_one_learner_hears_another_call():
    env = rl.ArrayEnv(
        yard({"emits": {"thump": {"intensity": 10, "when": "fleeing"}}}, Rabbit=[12.5, 2.5]), "Rabbit"
    )
    do(env, "emit thump", "stay")
    do(env, "stay", "stay")
    assert noticed(env, 1)["thump strength"] == pytest.approx(np.log10(1 + 8) / 4)
    assert noticed(env, 1)["thump x"] == -1 and "thump strength" not in noticed(env, 0)


def test_a_learner_carries_a_thing():
    scenario = yard({"capacity": 1, "needs": {}}, Clover=[11, 2.5])
    scenario["templates"]["Clover"]["bulk"] = 1
    env = rl.ArrayEnv(scenario, "Rabbit", actions=["east", "pick_up Clover", "put_down Clover"])
    assert [env.step([action]).rewards[0] for action in (1, 0, 2, 0)] == [1] * 4
    assert (env.world["Clover"].position.x, env.world["Hazel"].position.x) == (12.5, 14.5)


def test_starving_ends_the_episode():
    env = rl.ArrayEnv(yard(), "Rabbit")
    steps = [do(env, "stay") for _ in range(4)]
    assert [step.rewards[0] for step in steps] == [0.375, 0.25, 0.125, -1]
    assert steps[-1].terminated and not steps[-1].truncated and not steps[-1].observations.any()
    with pytest.raises(animat.AnimatError, match="call reset"):
        env.step([])


def test_a_reward_and_observations_of_ones_own():
    env = rl.ArrayEnv(
        yard(),
        "Rabbit",
        reward=lambda step: step.needs["sustenance"] - step.needs_before["sustenance"],
        observe=lambda world, ids: world.positions("Rabbit")[:, :2],
        continuous=True,
    )
    step = env.step([[0.5, 0.25, -1, -1]])
    assert step.rewards == [-0.125] and step.observations[0, -2:].tolist() == [11.5, 3]


@pytest.mark.parametrize("scenario", ["wolf_sheep", "wolf_sheep_netlogo"])
def test_a_learners_step_overrules_a_phase_whose_other_rules_stand(scenario):
    env = rl.ArrayEnv(scenario, "Wolf")
    env.world.place(env.ids, env.world.positions("Wolf") // 1 + [0.5, 0.5, 0])
    before = env.world.table("Wolf").query("x < 49")
    env.step(np.full(len(env.ids), env.action_names.index("east")))
    change = (env.world.table("Wolf")[["x", "y", "energy"]] - before[["x", "y", "energy"]]).dropna()
    assert len(change) > 30 and np.allclose(change[["x", "y"]], [1, 0])
    assert change.energy.median() == pytest.approx(-1)


@pytest.mark.parametrize("actions", [[99], [-1], [0.5], [0, 0], ["east"], None, [[0], [0, 0]]])
def test_bad_actions_change_nothing(actions):
    env = rl.ArrayEnv(yard(), "Rabbit")
    before = env.world.digest()
    with pytest.raises(animat.AnimatError):
        env.step(actions)
    assert env.world.digest() == before


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"learners": "Rabit"}, "did you mean 'Rabbit'"),
        ({"learners": "Fox"}, "no member"),
        ({"actions": ["eat Clovr"]}, "did you mean 'eat Clover'"),
        ({"max_cycle": 9}, "unknown option 'max_cycle'; did you mean 'max_cycles'"),
        ({"nearest": 0}, "at least 1"),
        ({"reward": 1}, "must be a function"),
        ({"observe": lambda world, ids: [1, 2]}, "a row for each"),
        ({"render_mode": "film"}, "render_mode"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(animat.AnimatError, match=message):
        rl.parallel_env(yard(), **{"learners": "Rabbit"} | options)


def test_rendering():
    env = rl.parallel_env(yard(), "Rabbit", render_mode="rgb_array")
    before = env.render()
    env.step({"Rabbit_1": 1})
    assert before.dtype == np.uint8 and before.shape[2] == 3 and (env.render() != before).any()
    assert "1 Rabbit" in rl.parallel_env(yard(), "Rabbit", render_mode="ansi").render()


def test_the_learner_beats_chance_on_new_seeds():
    env, seeds = rl.ArrayEnv("warren", "Rabbit", threads=1), range(4)
    learned = rl.evaluate(env, rl.train(env, episodes=20), seeds)
    assert learned.min() > 2 * rl.evaluate(env, rl.random_policy(env), seeds).max()


def test_both_interfaces_name_their_numbers_and_the_learner_says_which_it_takes():
    env = rl.parallel_env(yard(), "Rabbit", max_cycles=2)
    observations, _ = env.reset(seed=1)
    assert observations[env.agents[0]][env.observation_names.index("need sustenance")] == 0.5
    assert len(env.action_names) == env.action_space(env.agents[0]).n
    with pytest.raises(animat.AnimatError, match="`arrays`"):
        rl.train(env)
    assert len(rl.evaluate(env.arrays, rl.random_policy(env.arrays), 3)) == 3


COPIERS = [copy.deepcopy, lambda thing: pickle.loads(pickle.dumps(thing))]


def play_out(env):
    story = []
    while env.agents:
        seen, *rest = env.step({name: len(story) % 3 for name in env.agents})
        story.append((np.array([*seen.values()]).tolist(), rest))
    return story, env.world.digest()


@pytest.mark.parametrize("copier", COPIERS)
def test_a_copy_in_mid_episode_plays_on_alike_and_apart(copier):
    env = rl.parallel_env("warren", "Rabbit", overrides=BREEDING, max_cycles=50)
    env.reset(seed=2)
    for _ in range(5):
        env.step(dict.fromkeys(env.agents, 1))
    twin = copier(env)
    for _ in range(2):
        assert play_out(twin) == play_out(env)
        twin.reset(), env.reset()


@pytest.mark.parametrize("copier", COPIERS)
def test_a_stop_condition_terminates_and_a_copy_keeps_its_count(copier):
    scenario = yard(Clover1=[10, 2.5], Clover2=[11, 2.5]) | {"stop": {"events": "meal", "above": 1}}
    env = rl.ArrayEnv(scenario, "Rabbit", max_cycles=2)
    assert do(env, "eat Clover").live.all()
    for each in copier(env), env:
        step = do(each, "eat Clover")
        assert (step.terminated.tolist(), step.truncated.tolist()) == ([True], [False])
        assert step.rewards == [0.75] and step.observations.any() and not len(each.ids)


def test_agents_keep_their_names_whatever_their_ids():
    scenario = yard(Rabbit=[3, 3], Fox=[20, 20])
    scenario["templates"] |= {
        "Coin": {"bulk": 1},
        "Purse": {"capacity": 50, "contents": [{"template": "Coin", "count": {"dice": "2D6"}}]},
    }
    scenario["population"] = {"purse": {"template": "Purse"}} | scenario["population"]
    env, ids = rl.parallel_env(scenario, ["Rabbit", "Fox"]), set()
    for seed in range(4):
        _, infos = env.reset(seed=seed)
        assert env.agents == env.possible_agents == ["Rabbit_1", "Rabbit_2", "Fox_1"]
        assert infos["Rabbit_1"]["id"] == env.world["Hazel"].id
        ids.add(env.world["Hazel"].id)
    assert len(ids) > 1


def test_reset_reads_no_file_and_gives_the_world_that_load_would(tmp_path):
    scenario = yard({"mind": "external"}) | {"world": {"map": {"file": "yard.txt"}}}
    scenario["population"]["clover"] = {"template": "Clover", "count": 9}
    (plan := tmp_path / "yard.txt").write_text("\n".join(["...#" + "." * 12] * 6))
    (file := tmp_path / "yard.json").write_text(json.dumps(scenario))
    env, loaded = rl.ArrayEnv(file, "Rabbit"), [animat.load(file, seed=seed).digest() for seed in (1, 2)]
    file.unlink(), plan.unlink()
    for seed in 1, 2, 1:
        env.reset(seed)
        assert env.world.digest() == loaded[seed - 1]
        env.world.terrain.set("solid", False)


def test_the_state_by_hand():
    text = "\n".join(["#" + "." * 19] + ["." * 20] * 4)
    env = rl.ArrayEnv(yard(None, text, Clover1=[10, 2.5], Clover2=[1, 4], Fox=[19.5, 0.5]), "Rabbit")
    do(env, "eat Clover")
    state, musk = env.state(), env.state_names.index("musk level")
    assert state[..., musk].any() and np.array_equal(state[..., musk], env.world.senses.grid("scent", "musk"))
    assert {(env.state_names[c], x, y): state[y, x, c] for y, x, c in np.argwhere(state) if c != musk} == {
        ("wall", 0, 0): 1,
        ("Clover count", 10, 2): 1,
        ("Clover count", 1, 4): 1,
        ("Clover empty", 10, 2): 1,
        ("Fox count", 19, 0): 1,
        ("Rabbit count", 10, 2): 1,
        ("need sustenance", 10, 2): 0.625,
    }


def test_the_state_of_a_large_world_sums_squares_of_tiles():
    env = rl.ArrayEnv(yard(Rabbit=[11.9, 0]) | {"world": {"size": [700, 10]}}, "Rabbit")
    env.world.terrain.set("solid", np.tile(np.arange(700) >= 696, (10, 1)))
    state = dict(zip(env.state_names, np.moveaxis(env.state(), -1, 0), strict=True))
    assert state["wall"].shape == (4, 234) and state["wall"][:, -2:].tolist() == [[9, 3]] * 3 + [[3, 1]]
    assert state["Rabbit count"][0, 3] == 2 and state["need sustenance"][0, 3] == 1


def test_pettingzoo_accepts_its_state():
    envs = [rl.parallel_env("warren", "Rabbit", overrides=BREEDING) for _ in range(2)]
    state_test(parallel_to_aec(envs[0]), envs[1], num_cycles=2)


def vectorized(env, copies, **options):
    one = supersuit.pettingzoo_env_to_vec_env_v1(supersuit.black_death_v3(env))
    return supersuit.concat_vec_envs_v1(one, copies, **options)


@pytest.mark.parametrize("processes", [0, 2])
def test_supersuit_plays_the_same_episodes_and_starts_the_next(processes):
    changes = BREEDING | {"templates.Rabbit.reproduction": {}, "population.foxes.count": 12}
    env = rl.parallel_env("warren", "Rabbit", overrides=changes, max_cycles=30, threads=1)
    envs, totals = vectorized(env, 2, num_cpus=processes), np.zeros(40)
    try:
        envs.reset(seed=7)
        for step in range(31):  # black_death_v3 takes one more step to see the end
            seen, rewards, ended, _, _ = envs.step(np.ones(40, np.int64))
            totals += rewards
            assert ended.all() == ended.any() == (step == 30)
        assert np.allclose(seen[:, env.observation_names.index("need sustenance")], 0.6)
    finally:
        envs.close()
    alone = rl.evaluate(env.arrays, lambda seen: np.ones(len(seen), np.int64), [7, 8])
    assert totals.reshape(2, 20).mean(axis=1) == pytest.approx(alone) and env.world.count("Rabbit") < 20


def test_supersuits_copies_of_an_unseeded_environment_differ():
    seen, _ = vectorized(rl.parallel_env("warren", "Rabbit", overrides=BREEDING), 2).reset()
    assert not np.array_equal(seen[:20], seen[20:])


def test_the_manuals_recipe_for_stable_baselines3_runs():
    pytest.importorskip("stable_baselines3", reason="Stable-Baselines3 needs PyTorch, so dev leaves it out")
    page = (Path(__file__).parents[1] / "docs" / "learning.md").read_text("utf-8")
    (recipe,) = re.findall(r'^```python needs="stable_baselines3"\n(.*?)^```', page, re.DOTALL | re.MULTILINE)
    exec(re.sub(r"(?<=total_timesteps=)[\d_]+", "200_000", recipe), made := {})
    env = made["env"].arrays
    assert made["scores"].mean() > rl.evaluate(env, rl.random_policy(env), 5).mean()
