"""`python -m torchdig` becomes the program."""

import os
import signal
import sys

from ._program import Error, program

# Python ignores these, and the program would inherit that.
signal.signal(signal.SIGPIPE, signal.SIG_DFL)
signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
try:
    os.execv(program(), ["torchdig", *sys.argv[1:]])
except (Error, OSError) as error:
    print(f"torchdig: the program cannot be started: {error}", file=sys.stderr)
    sys.exit(2)
