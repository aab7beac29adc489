# Snakemake reads this by itself.
scheduler: greedy        # the default solves an integer programme before each job
nolock: true             # linlab holds its own lock, which a killed run cannot leave behind
ignore-incomplete: true  # receipts say what is finished, and what is fresh
rerun-triggers: [mtime]  # the least that Snakemake takes; the Snakefile sets clocks aside too
drop-metadata: true
