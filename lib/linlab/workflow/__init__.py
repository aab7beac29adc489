"""What the Snakefile and its jobs need, apart from the stages themselves.

`pipeline` answers the Snakefile's questions, from the `inventory` of data sets and each stage's
`settings`. `job` runs a script and writes `receipts`, which decide what is made again.
`supervisor` and `terminal` see a run through, and `engine` alone knows Snakemake's internals.
"""
