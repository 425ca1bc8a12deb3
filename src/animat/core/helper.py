"""A helper process of `core/batch.py`. It answers each line of input with a line of cache entries."""

import json
import os
from base64 import b64encode
from importlib import import_module
from pkgutil import resolve_name

from animat.core import cache
from animat.core.jit import Kernel


def _compile(key: str, module: str, core: str) -> None:
    """If this process has other code than the one that asks, no kernel has the key."""
    import_module(module)
    for kernel in Kernel.defined:
        if kernel.__module__ == module and key.startswith(f"{kernel.__name__}_"):
            if kernel.key(resolve_name(core)) == key:
                kernel.load(resolve_name(core))


def serve() -> None:
    sent: set[str] = set()
    with os.fdopen(0) as requests, os.fdopen(os.dup(1), "w") as replies:
        os.dup2(2, 1)  # so that nothing printed is taken for a reply
        print("ready", file=replies, flush=True)
        for line in requests:
            _compile(*json.loads(line))
            new = {key: b64encode(entry).decode() for key, entry in cache.export().items() if key not in sent}
            sent.update(new)
            print(json.dumps(new), file=replies, flush=True)


if __name__ == "__main__":
    serve()
