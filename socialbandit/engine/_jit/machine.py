"""What the processor that Numba compiles for offers."""

import platform

from numba.core import config
from numba.core.codegen import get_host_cpu_features

CACHE_LINE = 64
UNCOMPILED = bool(config.DISABLE_JIT)
_chosen = config.CPU_FEATURES
_features = (get_host_cpu_features() if _chosen is None else _chosen).split(",")
# Four registers for each value hide the latency of one instruction behind the other three.
WIDE = 1 if UNCOMPILED else 32 if "+avx512f" in _features else 16 if "+avx2" in _features else 8
_is_x86 = platform.machine().lower() in ("x86_64", "amd64")
FUSES = "+fma" in _features or not _is_x86
"""Whether a multiplication and an addition can be rounded as one."""
CONVERTS_TO_64_BITS = "+avx512dq" in _features or not _is_x86
"""Whether one instruction turns a vector of floats into such integers."""
