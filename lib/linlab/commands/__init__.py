"""The subcommands of `linlab`, one module each."""
