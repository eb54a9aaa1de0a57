"""Can changing at most one cell give a 3×3 grid a 2×2 square of one colour? This package answers
that for one grid, or for files, arrays and frames of millions.

>>> import gridscan
>>> gridscan.classify(["BWB/BWW/BWB", "BWB/WBW/BWB"])
array([ True, False])
"""

from ._check import Check, check
from ._error import Error
from ._explain import Explanation, can_make_square, explain
from ._native import __version__
from ._scan import Counts, classify, count, masks

__all__ = [
    "Check",
    "Counts",
    "Error",
    "Explanation",
    "__version__",
    "can_make_square",
    "check",
    "classify",
    "count",
    "explain",
    "masks",
]

# Tracebacks and pickles then name them as users do.
for _public in (Check, Counts, Error, Explanation):
    _public.__module__ = __name__
del _public
