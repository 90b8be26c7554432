"""A run in forms that need no gnnviz: a script, and a page that replays it."""
