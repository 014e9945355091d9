"""The command line. A command imports what it needs as it runs, so that `--help` stays quick."""
