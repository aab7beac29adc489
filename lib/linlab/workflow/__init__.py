"""What the Snakefile and its jobs need, apart from the stages themselves."""
