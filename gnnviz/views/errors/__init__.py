"""Where is a run wrong, and why?"""
