"""Where a run is wrong: its score slice by slice, its calibration, and the labels that may be wrong themselves."""
