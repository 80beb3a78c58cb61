"""The `jominy` command."""

import sys

from jominy import _core


def main() -> int:
    return _core.main(["jominy", *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
