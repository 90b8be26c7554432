"""Arrays to pictures: scenes for the canvas, which draws whatever moves, and plotly figures for what stands still."""
