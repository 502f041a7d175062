"""Random arrays, in the layouts that NumPy can make."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from hypothesis import strategies as st

from support import noise

REAL_TYPES = "float32 float64 float16 uint8 uint16 int16 int64 bool >f4".split()
TYPES = ["complex64", "complex128", *REAL_TYPES]


def shapes(least: int = 1, most_axes: int = 3) -> st.SearchStrategy[list[int]]:
    return st.lists(st.integers(least, 19), min_size=1, max_size=most_axes)


@st.composite
def arrays(draw: st.DrawFn, shape: Sequence[int], types: Sequence[str]) -> Any:
    """Its axes are in any order, and may be reversed or have gaps."""
    order = draw(st.permutations(range(len(shape))))
    steps = [draw(st.sampled_from([1, 1, -1, 2, -3])) for _ in shape]
    stored = [shape[axis] * abs(steps[axis]) for axis in order]
    whole = noise(stored, draw(st.sampled_from(types)), draw(st.integers(0, 99)))
    return whole.transpose(np.argsort(order))[tuple(slice(None, None, step) for step in steps)]
