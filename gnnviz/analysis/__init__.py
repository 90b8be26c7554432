"""Arrays in, arrays out: layouts, projections, and what a run's snapshots say."""
