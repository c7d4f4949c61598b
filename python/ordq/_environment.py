"""Tells the compiled module about the environment that it is installed in."""

import os
import sys
from pathlib import Path

from ordq import _core


def configure_core() -> None:
    # Workers then find the packages and the extras of this environment, activated or not.
    if sys.executable:
        _core.set_interpreter(os.fsencode(sys.executable))
    # The self-contained wheel brings a font, since its machine may have none.
    font = Path(__file__).with_name("DejaVuSans.ttf")
    if font.exists():
        _core.set_font(os.fsencode(font))
