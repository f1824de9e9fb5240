"""The numerics of Interplay. Nothing here knows a user interface."""
