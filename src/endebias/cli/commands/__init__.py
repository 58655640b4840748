"""A file a command. Each imports its work when run, so that --help is quick."""
