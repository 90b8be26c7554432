"""The one training loop, and the device that it runs on."""

import os

# Both are read once, when torch is first imported.
# Threads that spin while they wait are several times slower than one thread, as soon as they share a core.
os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
# What an Apple GPU has no kernel for is done on the CPU.
os.environ.setdefault("PYTORCH_ENABLE_MPS_FALLBACK", "1")
