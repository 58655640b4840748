"""report.html as a person uses it in Chromium."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from playwright.sync_api import sync_playwright

HOSTILE = "=<img src=x></td></script><script>document.title='run'</script><!--"
AUDIT = "audit loans.csv --target repaid --group branch --out audit"


@pytest.fixture
def browse():
    names = ("chromium", "chromium-browser", "google-chrome")
    if not (program := next(filter(None, map(shutil.which, names)), None)):
        pytest.skip("Chromium is not on PATH")
    with sync_playwright() as driver:
        flags = ["--host-resolver-rules=MAP * ~NOTFOUND", "--disable-quic"]
        page, problems = driver.chromium.launch(executable_path=program, args=flags).new_page(), []
        page.on("pageerror", problems.append)
        page.on("console", lambda message: problems.append(message.text))
        page.on("request", lambda r: r.url.startswith(("file:", "data:")) or problems.append(r.url))

        def look():
            page.goto(Path("audit/report.html").resolve().as_uri())
            return page

        yield look
        assert not problems


def shown(page):
    script = "rows => rows.map(row => [...row.cells].map(cell => cell.textContent))"
    header, *rows = page.eval_on_selector_all("#rows tr", script)
    return pd.DataFrame(rows, columns=header).astype({"Row": int})


def download(page):
    with page.expect_download() as started:
        page.click("#download")
    started.value.save_as("decisions.csv")
    return pd.read_csv("decisions.csv", encoding="utf-8-sig").set_index("row")


def test_filters_agree_with_the_csv_and_cells_stay_text(cli, loans, browse):
    frame = loans.frame.replace({"yes": HOSTILE, "car": HOSTILE, "north": HOSTILE})
    frame.rename(columns={"debt": HOSTILE}).to_csv("loans.csv", index=False)
    cli(AUDIT)
    page, rows = browse(), pd.read_csv("audit/audit.csv")
    page.set_viewport_size({"width": 380, "height": 800})
    assert page.title() == "Label audit of loans.csv"
    assert (page.locator("script").count(), page.locator("img").count()) == (2, 0)
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")

    page.click("button.rare")
    page.select_option("#class", label="no")
    page.select_option("#sort", "row")
    table, expected = shown(page), rows.query("verdict == 'rare' and label == 'no'").row
    assert table.Row.tolist() == expected.tolist() != []
    assert table.purpose.tolist() == frame.purpose[expected].tolist()
    assert HOSTILE in table
    page.select_option("#verdict", "all")
    page.select_option("#group", label="2. branch = south")
    assert set(shown(page).branch) == {"south"}

    page.keyboard.press("1")
    assert download(page).checked.tolist() == [f"'{HOSTILE}"]
    assert "Checked rows: 1" in cli(f"{AUDIT} --decisions decisions.csv").out


def test_keys_decide_a_reload_keeps_and_the_download_reads_back(cli, loans, browse):
    cli(AUDIT)
    page = browse()
    first, second, _, fourth, _ = shown(page).head(5).itertuples()
    for key in ("k", "s", "ArrowDown", "2", "k", "u", "9"):
        page.keyboard.press(key)
    page.reload()
    assert "3 decided" in page.inner_text("#status")
    expected = {first.Row: first.Label, second.Row: second.Suggested, fourth.Row: "yes"}
    assert download(page).checked.to_dict() == expected

    cli(f"{AUDIT} --decisions decisions.csv")
    page.evaluate("localStorage.clear()")
    assert download(browse()).checked.to_dict() == expected


def test_a_hundred_thousand_rows(cli, browse):
    rng = np.random.default_rng(0)
    y = rng.integers(2, size=100_000)
    frame = pd.DataFrame(rng.normal(2 * y[:, None], size=(len(y), 4)).round(3)).add_prefix("x")
    frame.assign(y=y ^ (rng.random(len(y)) < 0.1)).to_csv("big.csv", index=False)
    cli("audit big.csv --target y --learner linear --cue off --out audit")
    page = browse()
    page.select_option("#verdict", "all")
    page.select_option("#sort", "row")
    page.click("#next")
    assert "Rows 51–100 of 100,000" in page.inner_text("#status")
    assert shown(page).x0.astype(float).tolist() == frame.x0[50:100].tolist()


def test_a_folders_report_has_thumbnails_and_admits_that_it_is_too_small(cli, browse):
    for number, colour in enumerate(np.random.default_rng(0).integers(0, 255, (12, 3))):
        path = Path("photos", "ab"[number % 2], f"{number}&amp;.png")
        path.parent.mkdir(parents=True, exist_ok=True)
        Image.new("RGB", (512, 300), tuple(colour)).save(path)
    cli("audit photos --backbone random/test_resnet --out audit")
    shutil.rmtree("photos")
    page = browse()
    assert page.eval_on_selector_all("img", "all => all.map(i => i.naturalWidth)") == [160] * 12
    assert "&amp;.png" in page.inner_text("#rows")
    assert "Too few rows" in page.inner_text(".caution")
