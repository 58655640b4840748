"""Print a profile's Table 1, and where the rest is: `python -m stages.show [PROFILE]`."""

from pathlib import Path

from rich.console import Console
from rich.markdown import Markdown

from endebias.core.errors import EndebiasError
from stages.common import param, run

# Widths in characters: below the first, cells would be cut short; at the second, none wraps.
NARROW, WIDE = 105, 140


def main(profile: str = "") -> None:
    profile = profile or param("profile.name", str)
    table, page = Path("metrics", profile, "end_table1.md"), Path("metrics", f"{profile}.md")
    if not table.exists() and not page.exists():
        raise EndebiasError(f"The profile {profile} has no results yet. `make repro` makes them.")
    if table.exists():
        console = Console()
        console.width = max(console.width, NARROW) if console.is_terminal else WIDE
        console.print(Markdown(table.read_text(encoding="utf-8")))
    if page.exists():
        print(f"All tables and figures: {page.as_posix()}")


if __name__ == "__main__":
    run(main)
