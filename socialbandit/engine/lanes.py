"""`Lanes`: one number for each of several runs, held in SIMD registers.

A rule is written as if for one run. Compiled with `Lanes` in place of floats, it advances a
whole group of runs with each instruction. Every operation is plain IEEE arithmetic, lane by
lane, so a run's numbers do not depend on the width of its group or on its neighbours.

The classes here only tell a type checker which operations there are.
"""

from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np


class FloatLanes:
    if TYPE_CHECKING:

        def _arithmetic(self, other: "Lanes", /) -> "Lanes": ...
        def _comparison(self, other: "Lanes", /) -> "Mask": ...
        def __neg__(self) -> "Lanes": ...
        def __abs__(self) -> "Lanes": ...
        def __eq__(self, other: "Lanes", /) -> "Mask": ...  # type: ignore[override]
        def __ne__(self, other: "Lanes", /) -> "Mask": ...  # type: ignore[override]

        __add__ = __radd__ = __sub__ = __rsub__ = __mul__ = __rmul__ = _arithmetic
        __truediv__ = __rtruediv__ = __floordiv__ = __rfloordiv__ = _arithmetic
        __mod__ = __rmod__ = __pow__ = __rpow__ = _arithmetic
        __lt__ = __le__ = __gt__ = __ge__ = _comparison


class MaskLanes:
    if TYPE_CHECKING:

        def _logic(self, other: "Mask", /) -> "Mask": ...
        def __invert__(self) -> "Mask": ...
        def __mul__(self, other: "Lanes", /) -> "Lanes": ...
        def __rmul__(self, other: "Lanes", /) -> "Lanes": ...

        __and__ = __rand__ = __or__ = __ror__ = __xor__ = __rxor__ = _logic


class BitLanes:
    if TYPE_CHECKING:

        def _modular(self, other: "Bits | int | np.uint64", /) -> "Bits": ...
        def __lt__(self, other: "Bits | np.uint64", /) -> "Mask": ...

        __add__ = __radd__ = __mul__ = __rmul__ = __xor__ = __rxor__ = __rshift__ = _modular


Lanes: TypeAlias = FloatLanes | float
"""A float for each run. Plain numbers mix with it freely."""
Mask: TypeAlias = MaskLanes | int  # since `~` makes an int of a bool, as a type checker sees it
"""A truth value for each run: the result of comparing `Lanes`."""
Bits: TypeAlias = BitLanes
"""An unsigned 64-bit word for each run."""
Lookup: TypeAlias = Any
"""A flat NumPy array that `Lanes` index, which NumPy's own types do not allow."""
