"""Names for the kinds of array that extraction passes around."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Indices = NDArray[np.intp]
Keys = NDArray[np.uint64]
Mask = NDArray[np.bool_]
