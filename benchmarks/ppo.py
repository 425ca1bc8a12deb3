"""Trains Stable-Baselines3's PPO on warren by the manual's recipe, and scores it beside a random policy.

It needs `pip install supersuit stable-baselines3`.
"""

import time

import supersuit
import torch
from pettingzoo import ParallelEnv
from stable_baselines3 import PPO
from stable_baselines3.common.utils import set_random_seed

from animat import rl

STEPS = 2_000_000
UNSEEN = range(100, 110)


def train(env: ParallelEnv) -> PPO:
    one = supersuit.pettingzoo_env_to_vec_env_v1(supersuit.black_death_v3(env))
    envs = supersuit.concat_vec_envs_v1(one, 1, base_class="stable_baselines3")
    set_random_seed(1)
    envs.venv.reset(seed=1)
    model = PPO("MlpPolicy", envs, n_steps=32, batch_size=1600, n_epochs=4, learning_rate=2e-3, gamma=0.95)
    return model.learn(total_timesteps=STEPS)


if __name__ == "__main__":
    torch.set_num_threads(1)
    env = rl.parallel_env("warren", "Rabbit", threads=1)
    start = time.process_time()
    model = train(env)
    print(f"{model.num_timesteps:,} steps of a rabbit took {time.process_time() - start:.0f} s")
    policies = {
        "random": rl.random_policy(env.arrays),
        "rl.train": rl.train(env.arrays),
        "PPO": lambda seen: model.predict(seen, deterministic=True)[0],
    }
    for name, policy in policies.items():
        scores = rl.evaluate(env.arrays, policy, UNSEEN)
        print(
            f"{name:9} mean total reward {scores.mean():.1f}, from {scores.min():.1f} to {scores.max():.1f}"
        )
