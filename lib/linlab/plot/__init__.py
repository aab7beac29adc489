"""The plot stage. `kinds` lists the figures; each has a module with a function `draw`."""
