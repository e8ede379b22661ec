"""A bot that leaves its process id in a file, and dies when it is asked to move."""

import os
import sys
from pathlib import Path

Path(sys.argv[1]).write_text(str(os.getpid()))
for line in sys.stdin:
    if line.startswith("genmove"):
        sys.exit("a secret")
    print("= list_commands position genmove\n", flush=True)
