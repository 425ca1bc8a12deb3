"""Bundled models, written in idiomatic Mesa with the same rules."""

import mesa
import numpy as np
from mesa.discrete_space import CellAgent, OrthogonalMooreGrid
from mesa.experimental.continuous_space import ContinuousSpace, ContinuousSpaceAgent


class Bird(ContinuousSpaceAgent):
    def __init__(self, model, position, course):
        super().__init__(model.space, model)
        self.position, self.course = position, course

    def step(self):
        neighbors, distances = self.get_neighbors_in_radius(radius=self.model.vision)
        if neighbors:
            toward = self.space.calculate_difference_vector(self.position, agents=neighbors)
            pull = toward.sum(axis=0) * 0.03 - toward[distances < 1].sum(axis=0) * 0.015
            pull += np.array([other.course for other in neighbors]).sum(axis=0) * 0.05
            self.course = self.course + pull / len(neighbors)
        self.course = self.course / np.linalg.norm(self.course)
        self.position += self.course


class Flocking(mesa.Model):
    def __init__(self, seed, side, birds, vision):
        super().__init__(rng=seed)
        self.vision = vision
        self.space = ContinuousSpace([[0, side], [0, side]], torus=True, random=self.random, n_agents=birds)
        for position, course in zip(
            self.rng.random((birds, 2)) * side, self.rng.uniform(-1, 1, (birds, 2)), strict=True
        ):
            Bird(self, position, course)

    def step(self):
        self.agents.shuffle_do("step")

    def mean_neighbors(self):
        return np.mean([len(bird.get_neighbors_in_radius(radius=self.vision)[0]) for bird in self.agents])


class Animal(CellAgent):
    def __init__(self, model, cell, energy, fertility):
        super().__init__(model)
        self.cell, self.energy, self.fertility = cell, energy, fertility

    def step(self):
        self.cell = self.cell.neighborhood.select_random_cell()
        self.energy -= 1
        self.feed()
        if self.energy < 0:
            self.remove()
        elif self.random.random() < self.fertility:
            self.energy /= 2
            type(self)(self.model, self.cell, self.energy, self.fertility)


class Sheep(Animal):
    gain = 5

    def feed(self):
        if self.model.grown_at[self.cell.coordinate] <= self.model.tick:
            self.model.grown_at[self.cell.coordinate] = self.model.tick + self.model.regrowth
            self.energy += self.gain


class Wolf(Animal):
    gain = 13

    def feed(self):
        if sheep := [agent for agent in self.cell.agents if isinstance(agent, Sheep)]:
            self.random.choice(sheep).remove()
            self.energy += self.gain


class WolfSheep(mesa.Model):
    def __init__(self, seed, side, sheep, wolves, regrowth, fertility):
        super().__init__(rng=seed)
        self.regrowth, self.tick = regrowth, 0
        self.grid = OrthogonalMooreGrid([side, side], torus=False, random=self.random)
        self.grown_at = self.rng.uniform(0, regrowth, (side, side)) * (self.rng.random((side, side)) < 0.5)
        for kind, count, chance in zip((Sheep, Wolf), (sheep, wolves), fertility, strict=True):
            for cell in self.random.choices(self.grid.all_cells.cells, k=count):
                kind(self, cell, self.random.uniform(1, 2 * kind.gain), chance)

    def step(self):
        self.tick += 1
        self.agents_by_type[Sheep].shuffle_do("step")
        self.agents_by_type[Wolf].shuffle_do("step")


class Trader(CellAgent):
    def __init__(self, model, cell):
        super().__init__(model)
        self.cell, self.wealth = cell, 1

    def step(self):
        self.cell = self.cell.neighborhood.select_random_cell()
        company = [other for other in self.cell.agents if other is not self]
        if company and self.wealth > 0:
            self.random.choice(company).wealth += 1
            self.wealth -= 1


class Boltzmann(mesa.Model):
    def __init__(self, seed, side, traders):
        super().__init__(rng=seed)
        grid = OrthogonalMooreGrid([side, side], torus=False, random=self.random)
        for cell in self.random.choices(grid.all_cells.cells, k=traders):
            Trader(self, cell)

    def step(self):
        self.agents.shuffle_do("step")


class Resident(CellAgent):
    def __init__(self, model, cell):
        super().__init__(model)
        self.cell, self.group, self.alike = cell, self.random.choice(("red", "blue")), 0

    def step(self):
        neighbors = list(self.cell.neighborhood.agents)
        alike = sum(other.group == self.group for other in neighbors)
        self.alike = alike / len(neighbors) if neighbors else 1.0
        if self.alike < self.model.wanted:
            self.cell = self.model.grid.select_random_empty_cell()


class Schelling(mesa.Model):
    def __init__(self, seed, side, residents, wanted=0.3):
        super().__init__(rng=seed)
        self.wanted = wanted
        self.grid = OrthogonalMooreGrid([side, side], torus=True, capacity=1, random=self.random)
        for cell in self.random.sample(self.grid.all_cells.cells, residents):
            Resident(self, cell)

    def step(self):
        self.agents.shuffle_do("step")
