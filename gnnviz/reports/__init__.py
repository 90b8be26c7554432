"""The questions that the commands answer, as functions that return objects with DataFrames."""
