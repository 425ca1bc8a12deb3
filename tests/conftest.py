import os

# Every test runs with compiled code checking its array bounds. Numba reads this when it is imported.
os.environ.setdefault("NUMBA_BOUNDSCHECK", "1")

from hypothesis import settings

settings.register_profile("quick", max_examples=40, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")
