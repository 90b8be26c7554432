"""The views of the built-in tour. Each makes a board of panels about the subjects that its slide names."""
