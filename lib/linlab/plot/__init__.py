"""The plot stage. Each kind of figure is a module here with a function `draw(results)`."""

FIGURES = ("curve", "race", "steps", "folds", "epochs", "sigma", "calibration", "weights")
