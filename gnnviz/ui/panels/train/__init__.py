"""The panels of the Train page that no other page has."""
