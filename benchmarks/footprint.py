"""What a world pays for: the kernels that flocking loads, and the bytes in a row of wolf_sheep."""

import animat
from animat.core.jit import Kernel

animat.load("flocking").step()
print("flocking loads", ", ".join(sorted(each.__name__ for each in Kernel.defined if each._entries)))

state = animat.load("wolf_sheep")._engine.state
widths = [array.strides[0] for array in state.along("entities")]
traits = state.own.strides[0]
print(f"a sheep's row: {sum(widths) - traits} bytes (target 150), and {traits} for its two traits")
