"""Reading goes one way: bytes → cells → roles → matrix. `read.py` makes the calls in that order.

bytes   `discover` finds the files that belong together, and `text` unpacks and decodes them
cells   a module of `formats` gathers them with `cells` into a `table`, with any declared roles
roles   `plan` asks `label`, `classes`, `leaks` and the rules in `roles` what each column is for
matrix  `build` makes the `Dataset`, and `examples` the new rows for a model; `encode` gives both X

`memory` is the way in from Python: for features and labels given apart, and new rows in a frame.
"""
