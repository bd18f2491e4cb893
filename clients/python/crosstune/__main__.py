"""The `crosstune` command of a wheel, which becomes the program that the wheel carries."""

import os
import signal
import sys

from .program import default_environment, program_path


def main() -> None:
    # Python ignores these, and a program would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    os.execve(program_path(), ["crosstune", *sys.argv[1:]], default_environment())


if __name__ == "__main__":
    main()
