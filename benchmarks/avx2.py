"""The same, with Numba, JAX and NumPy all held to AVX2, which is what most x86 laptops have.

The processor is the same one, so a laptop's own ratios may differ.
"""

import os
import subprocess
import sys

HELD_TO_AVX2 = {
    "NUMBA_CPU_NAME": "x86-64-v3",
    "NUMBA_CPU_FEATURES": "+avx,+avx2,+fma",
    "XLA_FLAGS": "--xla_cpu_max_isa=AVX2",
    "NPY_DISABLE_CPU_FEATURES": "X86_V4 AVX512_ICL AVX512_SPR",
}

if __name__ == "__main__":
    command = [sys.executable, "-m", "benchmarks.standard"]
    subprocess.run(command, env=os.environ | HELD_TO_AVX2, check=True)
