"""One Markdown page with a profile's tables and figures, in the order of the papers."""

from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from endebias.study.reporting.tables import markdown


@dataclass(frozen=True)
class Section:
    """Its files are patterns under `metrics` and `plots`, in which {} stands for a profile."""

    title: str
    table: str | None = None
    figures: str | None = None


PAPERS = {
    "END: label noise and rare groups": [
        Section("Table 1: accuracy under label noise", "{}/end_table1.md", "{}/worst_group_*.png"),
        Section("Table 1's gaps to ERM", "{}/gaps_to_erm.md"),
        Section("Table 2: regression", "{}/end_table2.md"),
        Section("Table 3: the ablation", "{}/end_table3.md"),
        Section("Figures 2, 3 and 6: the 2-D experiment", figures="{}/two_d/*.png"),
        Section("Figures 4, 7 and 8: what the identifier found", figures="{}/identifier/*.png"),
        Section("What JTT and END oversample", figures="{}/chosen_sets.png"),
        Section("Theorems 1 and 2", figures="theory.png"),
    ],
    "Input noise": [
        Section("Table 1: noisy images", "{}/input_noise_table1.md"),
        Section("Table 2: additive noise", "input_noise/tables/table2.md"),
        Section("Table 3: Berkson noise", "input_noise/tables/table3.md"),
        Section("Table E.1: additive noise, by precise rows", "input_noise/tables/tableE1.md"),
        Section("Table E.2: Berkson noise, by precise rows", "input_noise/tables/tableE2.md"),
        Section("Table E.3: additive noise, misspecified", "input_noise/tables/tableE3.md"),
        Section("Table E.4: Berkson noise, misspecified", "input_noise/tables/tableE4.md"),
        Section("Other corrections", "input_noise/tables/corrections.md", "input_noise/corr*.png"),
        Section("The bounds of Theorems 1 and 2", figures="input_noise/bounds.png"),
    ],
}


def page(profile: str, root: Path) -> str:
    """The text of `root`/metrics/`profile`.md."""
    metrics, plots = root / "metrics", root / "plots"
    parts = [
        f"# Results of the profile `{profile}`",
        f"The stage `page` writes this file. If a recipe is kept in `metrics/{profile}/recipe`, "
        f"`make repeat PROFILE={profile}` repeats the runs.",
    ]
    shown: set[Path] = set()
    for paper, sections in PAPERS.items() if (metrics / profile / "runs.csv").exists() else []:
        parts.append(f"## {paper}")
        for section in sections:
            files = _files(section, profile, root)
            shown |= set(files)
            parts.append(f"### {section.title}")
            parts += [_show(file, root) for file in files] or [_elsewhere(section, root)]
    tables = [file for file in sorted((metrics / profile).rglob("*.md")) if file not in shown]
    figures = [file for file in sorted((plots / profile).rglob("*.png")) if file not in shown]
    if tables or figures:
        links = (
            _link(file.relative_to(metrics / profile).as_posix(), file, root) for file in tables
        )
        parts += ["## Further results", "\n".join(f"- {link}" for link in links)]
        parts += [_show(file, root) for file in figures]
    return "\n\n".join(filter(None, parts)) + "\n"


def _files(section: Section, profile: str, root: Path) -> list[Path]:
    patterns = {"metrics": section.table, "plots": section.figures}
    return [
        file
        for folder, pattern in patterns.items()
        if pattern
        for file in sorted((root / folder).glob(pattern.format(profile)))
    ]


def _show(file: Path, root: Path) -> str:
    if file.suffix == ".png":
        return "!" + _link(file.stem.replace("_", " "), file, root)
    formats = {"LaTeX": file.with_suffix(".tex"), "CSV": file.with_suffix(".csv")}
    links = " · ".join(_link(name, path, root) for name, path in formats.items() if path.exists())
    return f"{file.read_text(encoding='utf-8')}\n{links}".strip()


def _elsewhere(section: Section, root: Path) -> str:
    profiles = sorted(file.parent.name for file in root.glob("metrics/*/runs.csv"))
    having = [f"[`{name}`]({name}.md)" for name in profiles if _files(section, name, root)]
    return "This profile does not make it." + (f" See {' or '.join(having)}." if having else "")


def _link(text: str, file: Path, root: Path) -> str:
    path = f"../{file.relative_to(root).as_posix()}".removeprefix("../metrics/")
    return f"[{markdown(text)}]({quote(path)})"
