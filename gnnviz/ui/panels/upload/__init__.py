"""The panels of the Upload page: where the files come from, their columns' roles, and what they come to."""
