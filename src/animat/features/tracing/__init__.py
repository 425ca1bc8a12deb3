"""Why a function made a creature act: the calls that it made, and the path that it took."""
