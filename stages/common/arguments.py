"""The command lines of the scripts that a researcher runs by hand."""

from argparse import ArgumentParser, RawTextHelpFormatter


def script_parser(script: str, description: str | None) -> ArgumentParser:
    program = f"python -m stages.{script}"
    return ArgumentParser(program, description=description, formatter_class=RawTextHelpFormatter)


def scores_parser(script: str, description: str | None) -> ArgumentParser:
    """For a script that reads one score of the runs."""
    parser = script_parser(script, description)
    add = parser.add_argument
    add("--metric", help="a column of the runs, such as accuracy or mse (default: worst group)")
    add("--selection", default="groups", help="the rule that chose each run (default: groups)")
    return parser
