"""Quantification: how a sample divides into classes, ordinal ones first."""

from importlib import import_module
from typing import TYPE_CHECKING

from ordq._core import version
from ordq._environment import configure_core

__all__ = [
    "DatasetResult",
    "Diagnosis",
    "PickOptions",
    "Quantifier",
    "QuantifierWarning",
    "Questions",
    "Spectrum",
    "Study",
    "StudyWarning",
    "estimate",
    "load",
    "pick",
    "run",
    "unfold",
]
__version__ = version()

configure_core()

# These load on first use: pandas and scikit-learn take a second to import, and the command needs
# neither.
if TYPE_CHECKING:
    from ordq._options import PickOptions, Questions
    from ordq.labelling import estimate, pick
    from ordq.quantifier import Diagnosis, Quantifier, QuantifierWarning
    from ordq.running import StudyWarning, run
    from ordq.spectrum import Spectrum
    from ordq.study import DatasetResult, Study, load
    from ordq.unfolding import unfold
else:
    _MODULES = {
        "_options": ["PickOptions", "Questions"],
        "labelling": ["estimate", "pick"],
        "quantifier": ["Diagnosis", "Quantifier", "QuantifierWarning"],
        "running": ["StudyWarning", "run"],
        "spectrum": ["Spectrum"],
        "study": ["DatasetResult", "Study", "load"],
        "unfolding": ["unfold"],
    }

    def __getattr__(name: str) -> object:
        for stem, names in _MODULES.items():
            if name == stem or name in names:
                module = import_module(f"ordq.{stem}")
                return module if name == stem else getattr(module, name)
        raise AttributeError(f"module 'ordq' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__, *_MODULES})
