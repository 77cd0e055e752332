"""The command line. `commands` lists its parts."""
