"""Another way to start `ordq fine-tune`."""

import sys

from ordq_text.fine_tune import main

if __name__ == "__main__":
    sys.exit(main())
