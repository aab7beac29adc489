"""The plot stage. `linlab.config.kinds` lists the figures and the function that draws each.

Such a function takes a `style.Subject`, and returns a figure or a sentence on why there is none.
"""
