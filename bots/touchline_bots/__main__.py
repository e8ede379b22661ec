"""`python -m touchline_bots MODULE:NAME` runs what an entry point names: a Bot, or a `main`."""

import sys
from importlib import import_module

from .bot import Bot
from .transport import claim_stdout

if len(sys.argv) < 2:
    sys.exit("usage: python -m touchline_bots MODULE:NAME [--listen [HOST:]PORT]")
claim_stdout()  # Before the import, which may print.
module, _, path = sys.argv.pop(1).partition(":")
target = import_module(module)
for attribute in filter(None, path.split(".")):
    target = getattr(target, attribute)
if isinstance(target, Bot):
    target.run()
elif callable(target):
    sys.exit(target())
else:
    sys.exit(f"{module}:{path} is neither a Bot nor a function")
