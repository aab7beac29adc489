"""Decide what each column is for, and encode the features as numbers.

`plan` makes the decisions in order and builds the `Dataset`. It asks `label` for the label and its
classes, and `roles` for the role of every other column, by the tests in `heuristics`. Then `leaks`,
`subjects` and `chronology` look for label leakage, repeated subjects and time series.

`encoding` makes the matrix X, and `structure` the rows' names, groups and times. `examples` encodes
new rows for a trained model.
"""
