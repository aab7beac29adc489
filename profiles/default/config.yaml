# Snakemake reads this by itself.
scheduler: greedy       # the default solves an integer programme before each job
nolock: true            # linlab holds its own lock, which a killed run cannot leave behind
rerun-incomplete: true
rerun-triggers: [mtime, input]  # stamps cover settings and code, wherever the folder is moved to
quiet: [rules, host, reason]
