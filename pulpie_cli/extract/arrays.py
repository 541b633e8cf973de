"""Type aliases for numpy arrays. They have their own module because numpy is slow to import."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Indices = NDArray[np.intp]
Keys = NDArray[np.uint64]
Mask = NDArray[np.bool_]
