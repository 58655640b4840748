"""MkDocs hooks. The site mirrors the repository, so that one link works in both."""

from pathlib import Path
from typing import Any

from mkdocs.structure.files import File, Files
from typer.testing import CliRunner

import endebias
from endebias.cli.app import app

ROOT = Path(__file__).parents[1]
SHOWN = ("*.md", "*.yaml", "profile/*", "docs/**/*", "metrics/**/*", "plots/**/*.png")


def on_files(files: Files, config: Any) -> Files:
    theme = [file for file in files if file.src_dir != config.docs_dir]
    paths = [path for pattern in SHOWN for path in sorted(ROOT.glob(pattern)) if path.is_file()]
    names = [path.relative_to(ROOT).as_posix() for path in paths if path.suffix != ".pyc"]
    own = [File(name, str(ROOT), config.site_dir, config.use_directory_urls) for name in names]
    return Files([*theme, *own])


def on_page_markdown(markdown: str, **_: Any) -> str:
    """The reference comes from the docstrings and from `--help`."""
    if "<!-- reference -->" not in markdown:
        return markdown
    parts = ["## Commands"]
    for command in app.registered_commands:
        name = command.callback.__name__
        shown = CliRunner().invoke(app, [name, "--help"], prog_name="endebias").output
        parts += [f"### endebias {name}", f"```text\n{shown}```"]
    parts += ["## Python", *(f"::: endebias.{name}" for name in endebias.__all__)]
    return markdown.replace("<!-- reference -->", "\n\n".join(parts))
