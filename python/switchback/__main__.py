"""The `switchback` command, without the viewer."""

import sys

from . import _native


def main() -> int:
    """Runs this process's command line, and returns its exit status."""
    return _native.main(["switchback", *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
