"""report.html as Chromium shows it."""

import json
import os
import shutil
import subprocess
from html import unescape
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image

HOSTILE = "<img src=x></td><script>document.title='run'</script>"

# The report allows no script, so a page around it does the measuring.
PROBE = """<!doctype html><meta charset="utf-8"><pre></pre>
<iframe src="audit/report.html" style="width: WIDTHpx; height: 800px"></iframe>
<script>
onload = () => {
  const page = frames[0].document, all = (query, root = page) => [...root.querySelectorAll(query)];
  const table = id => all(`#${id} tr`).map(row => [...row.cells].map(cell => cell.textContent));
  document.querySelector("pre").textContent = JSON.stringify({
    text: page.body.innerText,
    title: page.title,
    tags: all("*").map(element => element.localName),
    addresses: all("[src], [href]").map(e => e.getAttribute("src") ?? e.getAttribute("href")),
    widths: all("img").map(image => image.naturalWidth),
    overflows: page.documentElement.scrollWidth > page.documentElement.clientWidth,
    flips: table("flip-rates"), mislabelled: table("mislabelled"), rare: table("rare"),
  });
};
</script>"""


@pytest.fixture
def browse(tmp_path):
    names = ("chromium", "chromium-browser", "google-chrome")
    if not (browser := next(filter(None, map(shutil.which, names)), None)):
        pytest.skip("Chromium is not on PATH")

    def look(width=1100):
        probe = tmp_path / "probe.html"
        probe.write_text(PROBE.replace("WIDTH", str(width)))
        flags = [
            "--headless", "--disable-gpu", "--no-first-run", "--allow-file-access-from-files",
            "--disable-background-networking", "--disable-component-update", "--disable-sync",
            "--host-resolver-rules=MAP * ~NOTFOUND", f"--user-data-dir={tmp_path / 'profile'}",
        ]  # fmt: skip
        if os.name == "posix" and os.geteuid() == 0:  # Its sandbox refuses to run as root.
            flags.append("--no-sandbox")
        command = [browser, *flags, "--dump-dom", probe.as_uri()]
        dom = subprocess.run(command, capture_output=True, check=True, timeout=120).stdout.decode()
        return json.loads(unescape(dom.split("<pre>")[1].split("</pre>")[0]))

    return look


def test_a_tables_report_agrees_with_the_csv_and_shows_cells_as_text(cli, loans, browse):
    frame = loans.frame.replace({"yes": HOSTILE, "car": HOSTILE}).rename(columns={"debt": HOSTILE})
    frame.to_csv("loans.csv", index=False)
    cli("audit loans.csv --target repaid --group branch --out audit")
    page, rows = browse(width=380), pd.read_csv("audit/audit.csv")

    assert page["title"] == "Label audit of loans.csv"
    assert "script" not in page["tags"]
    assert all(address.startswith(("#", "data:")) for address in page["addresses"])
    assert len(page["widths"]) == 1
    assert page["widths"][0] > 500
    assert not page["overflows"]

    rates = {label: float(rate.rstrip("%")) for label, rate, *_ in page["flips"][1:]}
    assert rates == pytest.approx({HOSTILE: 10, "no": 10}, abs=4)
    for verdict in ("mislabelled", "rare"):
        assert f"{(rows.verdict == verdict).sum()} {verdict}" in page["text"]
        shown = pd.DataFrame(page[verdict][1:], columns=page[verdict][0])
        numbers = shown.Row.astype(int)
        assert len(shown) > 10
        assert set(rows.verdict[numbers]) == {verdict}
        assert shown.purpose.tolist() == frame.purpose[numbers].tolist()
        assert HOSTILE in shown


def test_a_folders_report_has_thumbnails_and_admits_that_it_is_too_small(cli, browse):
    for number, colour in enumerate(np.random.default_rng(0).integers(0, 255, (12, 3))):
        path = Path("photos", "ab"[number % 2], f"{number}&amp;.png")
        path.parent.mkdir(parents=True, exist_ok=True)
        Image.new("RGB", (512, 300), tuple(colour)).save(path)
    cli("audit photos --backbone random/test_resnet --out audit")
    shutil.rmtree("photos")
    page = browse()
    assert page["widths"][1:] == [256] * page["tags"].count("figure") != []
    assert "&amp;.png" in page["text"]
    assert "Too few rows" in page["text"]
