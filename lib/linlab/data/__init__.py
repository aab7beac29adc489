"""Read data in one direction: bytes → cells → roles → matrix. `loading` makes the calls in order.

bytes   `files` finds the files that belong together, and unpacks and decodes them
cells   a module of `formats` gathers them into a `table.Table`, with any declared roles
roles   `columns.plan` finds the label, and decides what every other column is for
matrix  `columns.plan` builds the `dataset.Dataset`, and `columns.examples` a model's new rows

`notation` and `dates` parse single values, and `overrides` holds the options that overrule the
reader. `gaussians` generates synthetic data.
"""
