"""Another way to start `ordq prepare-amazon`."""

import sys

from ordq_text.prepare_amazon import main

if __name__ == "__main__":
    sys.exit(main())
