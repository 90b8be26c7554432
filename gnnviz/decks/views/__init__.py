"""The views of the built-in tour. Each turns what it is given into a picture, and holds no words of the slide."""
