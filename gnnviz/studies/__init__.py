"""Many runs that answer one question: comparisons, sweeps and searches."""
