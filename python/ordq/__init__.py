"""Quantification: how a sample divides into classes, ordinal ones first."""

from ordq._core import version
from ordq.quantifier import Diagnosis, Quantifier, QuantifierWarning
from ordq.study import DatasetResult, Study, load

__all__ = ["DatasetResult", "Diagnosis", "Quantifier", "QuantifierWarning", "Study", "load"]
__version__ = version()
