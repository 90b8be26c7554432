"""The spectral lab. Each of ``eigen``, ``fourier``, ``filters``, ``propagation`` and ``learned`` has one view."""
