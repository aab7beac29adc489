"""The command line: `linlab`, a module for each of its subcommands, and `HW3`."""
