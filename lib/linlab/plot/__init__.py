"""The plot stage. `linlab.config.kinds` lists the figures and the function that draws each.

Each takes a `style.FigureData`, and returns a figure or a sentence on why there is none.
"""
