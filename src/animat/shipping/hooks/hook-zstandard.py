"""Its second back end, for PyPy, is as large as the first."""

excludedimports = ["zstandard.backend_cffi"]
