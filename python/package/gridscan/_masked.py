"""Verdicts of which some are masked, and that are safe to select rows with."""

from typing import Any

import numpy as np


class MaskedVerdicts(np.ma.MaskedArray[Any, np.dtype[np.bool_]]):
    """A masked array in which the value under the mask is false, also after `~` or a comparison.

    NumPy and pandas ignore the mask of an index. With a plain masked array, `frame[~verdicts]`
    would therefore select the bad records along with the false ones.
    """

    def __array_wrap__(self, *arguments: Any, **keywords: Any) -> Any:
        return _false_under_mask(super().__array_wrap__(*arguments, **keywords))

    def __eq__(self, other: object) -> Any:
        return _false_under_mask(super().__eq__(other))

    def __ne__(self, other: object) -> Any:
        return _false_under_mask(super().__ne__(other))


def _false_under_mask(result: Any) -> Any:
    if isinstance(result, MaskedVerdicts) and result.dtype == bool and result.ndim > 0:
        result.data[np.ma.getmaskarray(result)] = False
    return result
