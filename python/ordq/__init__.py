"""Quantification: how a sample divides into classes, ordinal ones first."""

from ordq._core import version
from ordq.quantifier import Diagnosis, Quantifier, QuantifierWarning
from ordq.running import StudyWarning, run
from ordq.study import DatasetResult, Study, load
from ordq.unfolding import Spectrum, unfold

__all__ = [
    "DatasetResult",
    "Diagnosis",
    "Quantifier",
    "QuantifierWarning",
    "Spectrum",
    "Study",
    "StudyWarning",
    "load",
    "run",
    "unfold",
]
__version__ = version()
