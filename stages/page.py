"""Gather the active profile's tables and figures into metrics/<profile>.md."""

from pathlib import Path

from endebias.core.files import write_text
from endebias.study.reporting.page import page
from stages import outdated
from stages.common import param, run


def main() -> None:
    profile = param("profile.name", str)
    write_text(Path("metrics", f"{profile}.md"), page(profile, Path()))
    outdated.main(f"metrics/{profile}")


if __name__ == "__main__":
    run(main)
