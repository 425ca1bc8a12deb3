"""Runs before a frozen program. One that was started to help with compiling does only that."""

import sys

if sys.argv[1:] == ["--animat-compile"]:  # core/batch.py has the name, but importing it takes a second
    from animat.core.helper import serve

    serve()
    sys.exit()
