# snakemake --workflow-profile slurm figures/all     (needs the slurm extra; see docs/running.md)
executor: slurm
jobs: 50
latency-wait: 60        # seconds for a result to cross a network file system

# As in ../default, which this profile replaces.
scheduler: greedy
nolock: true
ignore-incomplete: true
rerun-triggers: [mtime]
drop-metadata: true
