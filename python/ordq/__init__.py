"""Quantification: how a sample divides into classes, ordinal ones first."""

from ordq._core import version
from ordq.quantifier import Diagnosis, Quantifier, QuantifierWarning
from ordq.running import StudyWarning, run
from ordq.study import DatasetResult, Study, load

__all__ = [
    "DatasetResult",
    "Diagnosis",
    "Quantifier",
    "QuantifierWarning",
    "Study",
    "StudyWarning",
    "load",
    "run",
]
__version__ = version()
