"""`python -m polyformula`."""

import sys

from polyformula.cli import main

if __name__ == "__main__":
    sys.exit(main())
