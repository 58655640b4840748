"""report.html as a person uses it, in Chromium and in Firefox."""

import json
import re
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from selenium.webdriver import ActionChains, Keys

from endebias.data.formats.reading import read_table
from endebias.data.table import TEXT, Table
from endebias.review.page import evidence
from endebias.review.page.overview import Overview, Sheet
from endebias.review.page.render import review_page
from endebias.review.page.rows import Advice, Rows

HOSTILE = "=<img src=x></td></script><script>document.title='run'</script><!--"
AUDIT = "audit loans.csv --target repaid --group branch --learner linear --out audit"
NAME, LABEL = "#evidence h2", "#facts .label"

pytestmark = pytest.mark.xdist_group("browsers")  # so that each starts once


def rows_of(labels=("no", "yes") * 3, classes=("no", "yes"), cells=None, **more):
    ids = [f"S{row:03}" for row in range(len(labels))]
    frame = pd.DataFrame({"id": ids, "note": "plain"} | (cells or {}), dtype=TEXT)
    table, keys = Table(Path("data.csv"), frame), [f"id:id={name}" for name in ids]
    return Rows(table, keys, range(len(ids)), labels, classes, "answer", identifier="id", **more)


def html_of(rows=None, suggested=None, **more):
    rows = rows or rows_of()
    size = len(rows.table)
    suggested = np.roll(rows.labels, 1) if suggested is None else suggested
    advice = Advice(["check"] * size, [0.6] * size, suggested, range(size), **more)
    return review_page("Review", rows, advice)


def decided(page):
    return page.download().set_index("id").checked.to_dict()


def data_of(html):
    return json.loads(re.search('id="data">(.*?)</script>', html)[1])


def test_an_audit_shows_cells_as_text_and_its_download_reads_back(cli, loans, page):
    frame = loans.frame.replace({"yes": HOSTILE, "car": HOSTILE, "north": HOSTILE})
    frame.rename(columns={"debt": HOSTILE}).to_csv("loans.csv", index=False)
    cli(AUDIT)
    page.open()
    audit = pd.read_csv("audit/audit.csv")
    assert page.driver.title == "Audit of loans.csv"
    assert page.run("return [document.scripts.length, document.images.length]") == [2, 0]

    page.find("#to-overview").click()
    titles = page.texts("#overview h2")
    assert titles.index("Who is suspected") < titles.index("Groups inferred")
    page.find(".counts [data-verdict=mislabelled]").click()
    page.select("#label", "no")
    page.select("#sort", "row")
    expected = audit.query("verdict == 'mislabelled' and label == 'no'")
    assert page.texts("#rows .name") == expected.loan_id.tolist()[:50] != []
    cells = dict(zip(page.texts("dt"), page.texts("dd"), strict=True))
    assert HOSTILE in cells
    assert cells["purpose"] == frame.purpose[expected.row.iloc[0]]
    page.select("#group", "2. branch = south")
    south = set(frame.loan_id[frame.branch == "south"])
    assert set(page.texts("#rows .name")) == south & set(expected.loan_id)

    name = page.text(NAME)
    page.find(".choice:nth-child(2)").click()
    lines = page.download()
    assert lines.columns.tolist() == ["row", "label", "checked", "key", "loan_id"]
    assert lines[["loan_id", "checked"]].to_numpy().tolist() == [[name, f"'{HOSTILE}"]]
    pd.read_csv("loans.csv")[::-1].to_csv("loans.csv", index=False)
    assert "Checked rows: 1" in cli(f"{AUDIT} --decisions decisions.csv").out
    page.run("localStorage.clear()")
    assert page.open().download().loan_id.tolist() == [name]


def test_a_reload_resumes_and_undoes_and_the_end_decides_nothing(page):
    page.open(html_of()).press("ks", Keys.DOWN, "1ku")
    assert page.open().text(NAME) == "S002"
    assert page.text("#tally") == "3 of 6 decided"
    page.press("u")
    assert page.text(NAME) == "S003"
    page.press("222", "11")
    assert page.text("#done p").startswith("Still undecided: 1 row")
    page.find("#resume").click()
    page.press("k", "2")
    page.open().press("1")
    assert page.text("#done h2") == "This list is done"
    assert list(decided(page).values()) == ["no"] * 3 + ["yes"] * 3


def test_nothing_is_decided_by_accident(page):
    page.open(html_of())
    page.press("x", Keys.LEFT, Keys.RIGHT, "/sku-12", Keys.ESCAPE)
    page.find("#label").send_keys("yes", Keys.DOWN, "ks1")
    page.select("#label", "all")
    page.find("#evidence").click()
    page.send_key_event(key="k", code="KeyK", repeat=True)
    page.find("#finish").click()
    assert page.text("#status").startswith("Nothing is decided")

    ActionChains(page.driver).double_click(page.find("#quick .choice")).perform()
    page.press(Keys.ENTER, Keys.ENTER, "k", Keys.ESCAPE)
    assert decided(page) == {"S000": "no"}


def test_quick_answers_are_answers_even_if_they_spell_an_id(page):
    ids = {"id": ["10", "101", "1", "0", "100", "11"]}
    page.open(html_of(rows_of(["0", "1"] * 3, ["0", "1"], ids))).press("101")
    assert decided(page) == {"10": "1", "101": "0", "1": "1"}


def test_a_key_means_what_it_shows(page):
    cases = {
        ("0", "1"): ("1", "1"),
        ("class_0", "class_1", "class_2"): ("1", "class_1"),
        ("L", "M", "S"): ("s", "S"),
        ("-1", "0", "1"): ("c", "1"),
        ("10", "2", "1"): ("b", "2"),
    }
    for classes, (key, meant) in cases.items():
        page.open(html_of(rows_of(classes[:1] * 2, classes)))
        assert key.upper() + meant in page.texts("#choices .choice")
        page.press(key)
        assert page.text("#status b") == meant

    page.open(html_of())
    cyrillic, french, dvorak = ("л", "KeyK"), ("&", "Digit1"), ("s", "Semicolon")
    for key, code in (cyrillic, french, dvorak):
        page.send_key_event(key=key, code=code)
    assert list(decided(page).values()) == ["no", "no", "yes"]


def test_one_of_many_classes_is_typed_and_no_letter_is_a_command(page):
    classes = ["sheep dog", "sheep", "shark", "us", "030.Fish_Crow", "Éclair", *map(str, range(33))]
    page.open(html_of(rows_of(["0", "1"] * 5, classes)))
    page.press("sk", Keys.ENTER)
    assert page.text("#refusal").startswith("No class has that name.")
    page.press(Keys.BACKSPACE, Keys.BACKSPACE, Keys.BACKSPACE)
    for typed in ("dog", "12", "sheep", "us", "fish crow", "eclair", "sh" + Keys.DOWN * 2):
        page.press(typed, Keys.ENTER)
    page.press(Keys.LEFT, Keys.RIGHT)
    expected = ["sheep dog", "12", "sheep", "us", "030.Fish_Crow", "Éclair", "shark", "1", "1"]
    assert list(decided(page).values()) == expected


def test_a_reviewer_may_name_a_new_class_but_not_by_a_slip(page):
    page.open(html_of()).press(Keys.ENTER, "maybe", Keys.ENTER)
    assert page.text("#tally") == "0 of 6 decided"
    page.press(Keys.DOWN, Keys.ENTER)
    assert page.texts("#choices .choice") == ["1no", "2yes", "maybe"]
    for typed in ("may", "YES" + Keys.DOWN, "n/a" + Keys.DOWN):
        page.press(Keys.ENTER, typed, Keys.ENTER)
    page.press(Keys.ESCAPE)
    assert list(decided(page).values()) == ["maybe", "maybe", "yes"]


def test_a_sampled_row_tells_nothing_of_its_label_and_keeps_its_ticket(page):
    votes = pd.DataFrame({"ann": ["no", "yes"] * 3, "bob": ["no", "yes", *[None] * 4]})
    rows = rows_of(votes=votes)
    page.open(html_of(rows, design=["", "s1", "", "s2", "", ""])).press("k")
    assert page.texts("#facts h3") == ["What is the true"]
    shown = page.texts("#facts, #quick, #votes, #rows [aria-current=true]")
    assert not re.search(r"yes|no\b|%", " ".join(shown))
    page.press("ks2")
    assert page.text("#status") == "S001: yes"
    assert page.texts("#facts h3") == ["Combined label"]
    page.select("#label", "yes")
    assert page.texts("#rows .name") == ["S005"]
    page.select("#label", "all")
    page.select("#annotator", "bob")
    assert page.texts("#rows .name") == ["S000", "S001"]
    page.open(html_of(rows, design=["s8", "s9", "", "", "", ""]))  # another sample
    assert page.download().design.tolist() == ["", "s1"]


def test_no_decision_is_lost_to_a_new_page_or_to_a_part_of_the_data(page):
    page.open(html_of()).press("22")
    others = [{"row": "9", "label": "no", "checked": "yes", "key": "id:id=S009", "note": "sure"}]
    page.open(html_of(rows_of(cells={"note": "edited"}, other_lines=others))).press("1")
    assert "2 decisions that you did not download" in page.text("#earlier-page")
    assert page.download("#download-earlier").checked.tolist() == ["yes", "yes"]
    assert not page.texts("#earlier-page") and page.texts("#left-out")
    assert page.download()[["key", "note"]].to_numpy().tolist() == [
        ["id:id=S000", ""],
        ["id:id=S009", "sure"],
    ]
    assert page.downloaded == "data-decisions.csv"


def test_the_file_wins_a_conflict_which_is_shown(page):
    page.open(html_of()).press("111")
    colleagues = html_of(rows_of(checked=["yes", "no", None, "yes", None, None]))
    page.open(colleagues)
    assert "disagree on 1 row" in page.text("#conflicts")
    assert decided(page) == {"S000": "yes", "S001": "no", "S002": "no", "S003": "yes"}
    page.find("#show-conflicts").click()
    assert "This browser had: no" in page.texts("#facts p")
    page.press("1")
    assert not page.open().texts("#conflicts")
    assert decided(page)["S000"] == "no"

    # The colleague insists, in a later file.
    page.open(html_of(rows_of(checked=["yes", "no", "no", "yes", None, None])))
    assert decided(page)["S000"] == "yes"
    page.open(html_of(rows_of(cells={"note": "other data"})))
    assert page.text("#tally") == "0 of 6 decided"


def test_tabs_add_up_and_a_browser_without_storage_says_so(page):
    page.open(html_of())
    first = page.driver.current_window_handle
    page.driver.switch_to.new_window("tab")
    page.open().press(Keys.DOWN, "2")
    page.driver.close()
    page.driver.switch_to.window(first)
    page.press("1")
    page.run("Storage.prototype.setItem = () => { throw new Error('full') }")
    page.press("11")
    assert page.texts("#unsaved")
    assert list(decided(page).values()) == ["no", "yes", "no", "no"]


def test_evidence_is_whole_and_beside_the_choices_at_any_width(page):
    text = "שלום, עולם!\n" + "a long review " * 500 + "with a twist"
    votes = pd.DataFrame(None, range(6), [f"person {n}" for n in range(30)], object)
    votes.iloc[0, [11, 28, 29]] = ["yes", "no", "no"]
    rows = rows_of(cells={"note": text}, votes=votes)
    wide = Sheet("Wide", pd.DataFrame([["a few more words"] * 8]).add_prefix("Some heading "))
    page.open(review_page("Review", rows, overview=Overview(sheets=[wide])))
    assert page.text(".prose") == text
    assert page.texts(".vote") == ["no2person 28person 29", "yes1person 11"]
    first, second = page.run("""
        const [text, range] = [document.querySelector('.prose').firstChild, new Range()];
        const left = (i) => (range.setStart(text, i), range.setEnd(text, i + 1),
                             range.getBoundingClientRect().left);
        return [left(0), left(10)]""")
    assert first > second  # The closing mark is on the left.

    for width in (500, 700, 1280):
        page.resize(width)
        prose, label, keep = map(page.box, (".prose", LABEL, ".choice"))
        assert max(label["right"], keep["right"]) <= width and keep["bottom"] <= 800
        assert width < 700 or prose["right"] < label["left"]
        assert page.run("return document.documentElement.scrollWidth <= innerWidth")
    page.find("#to-overview").click()
    assert page.box("table")["right"] <= page.box(".scroll")["right"] + 1

    colour = "return getComputedStyle(document.body).backgroundColor"
    before = page.run(colour)
    page.find("#theme").click()
    assert page.open().run(colour) != before


def test_pictures_are_large_and_a_panorama_displaces_nothing(page):
    for name, size in {"a/0&amp;.png": (6000, 60), "b/1.png": (1600, 1200)}.items():
        Path("photos", name).parent.mkdir(parents=True)
        Image.new("RGB", size, "teal").save(Path("photos", name))
    rows = Rows(read_table(Path("photos"), []), ["p", "q"], [0, 1], ["a", "b"], ["a", "b"], "label")
    html = review_page("Review", rows, overview=Overview(examples={"teal": [1]}))
    blind = review_page("Check", replace(rows, labels=None))
    shutil.rmtree("photos")
    page.open(html)
    assert page.text(".path") == "a/0&amp;.png"
    assert page.box(".picture")["right"] < page.box(".choice")["left"] < 1280
    page.press(Keys.DOWN)
    assert page.find(".picture img").get_property("naturalWidth") >= 800
    page.find(".picture").click()
    assert page.box("#zoom img")["height"] > 700
    page.press("k", Keys.ESCAPE)
    assert page.text("#tally") == "0 of 2 decided"
    page.find("#to-overview").click()
    assert (page.texts("figcaption"), page.find("figure img").is_displayed()) == (["b"], True)
    assert ".png" not in page.open(blind).text("main")


def test_one_row_is_found_among_fifty_thousand(page):
    notes = np.where(np.arange(50_000) == 777, "Ärger (mit) dem Kellner", "plain")
    page.open(html_of(rows_of(["no", "yes"] * 25_000, cells={"note": notes})))
    page.find("#later").click()
    assert (page.text("#range"), page.text(NAME)) == ("51–100", "S050")
    page.press("/", "s31207", Keys.ENTER, "1", "/", "(mit ärger")
    assert (page.text(NAME), page.texts("mark")) == ("S777", ["Ärger", "(mit"])
    assert decided(page) == {"S31207": "no"}


def test_a_blind_sample_keeps_its_order_and_carries_its_design(page):
    design = ["007", 'a,"b"', "-0.50", "", "1e3", "stratum"]
    rows = rows_of(cells={"answer": "given", "model": "guess"}, hide=["model"], design=design)
    rows = replace(rows, labels=None, positions=[9, 4, 7, 1, 0, 3], checked=[None, "no", *[""] * 4])
    page.open(review_page("Check", rows))
    assert not re.search("given|guess|stratum|Keep|uggest|Sort", page.find("main").text)
    page.press("ks21")
    lines = page.download()
    assert lines.columns.tolist() == ["row", "checked", "key", "id", "design"]
    assert lines.row.tolist() == [*"947103"]
    assert lines.checked.tolist() == ["yes", "no", "no", "", "", ""]
    assert lines.design.tolist() == design


def test_a_quantity_is_kept_replaced_or_typed(page):
    cells = ["1250", "0.3", "999", "7", "8", "9"]
    rows = rows_of([*map(float, cells)], None, {"answer": cells})
    suggested = [125.0, np.nan, np.nan, 7.0, 8.0, 9.0]
    slips = ["a factor of ten", *[""] * 5]
    page.open(html_of(rows, suggested, plausible=[[100.04, 180.2]] * 6, slips=slips))
    facts = page.texts("#facts p")
    assert {"1250", "Plausible: 100 to 180", "Likely slip: a factor of ten"} <= set(facts)
    assert "60% chance" in facts[1]
    page.press("ssk")  # The second row has no suggestion.
    for unclear in ("1,234", "12 kg", "1.2.3", "0x10", "Infinity", "1e99", "-", "1 2"):
        page.press(Keys.ENTER, unclear, Keys.ENTER)
        assert page.text("#refusal"), unclear
        page.press(Keys.ESCAPE)
    page.press("-12,5", Keys.ENTER, "0", Keys.ENTER, "1.234", Keys.ENTER)
    assert [*map(float, decided(page).values())] == [125, 0.3, -12.5, 0, 1.234]


@pytest.mark.parametrize(
    ("cell", "value", "mark", "typed", "stored"),
    [
        ("52.6%", 0.526, ".", "48.1", "48.1%"),
        ("246.400", 246400.0, ",", "245.000", "245000"),
        ("2,5", 2.5, ",", "2,125", "2.1250"),
        ("$1,250.50", 1250.5, ".", "$1,300", "1300"),
    ],
)
def test_a_quantity_is_shown_and_read_as_the_file_spells_it(cell, value, mark, typed, stored, page):
    rows = rows_of([value] * 6, None, {"answer": cell})
    page.open(html_of(replace(rows, table=replace(rows.table, decimal=mark)))).press(typed)
    assert page.text(LABEL) == cell
    page.find("#finish").click()
    assert page.text("#refusal").startswith("This is not decided yet")
    page.press(Keys.ENTER)
    assert decided(page) == {"S000": stored}


def test_storage_follows_the_data_and_not_its_order_or_names(tmp_path):
    def storage(rows):
        return data_of(review_page("Review", rows))["storage"]

    rows = rows_of()
    backwards = replace(rows, table=rows.table.take(np.arange(6)[::-1]), keys=rows.keys[::-1])
    assert storage(backwards) == storage(rows) != storage(rows_of(cells={"note": "other"}))

    names = set()
    for colour in ("red", "blue"):
        (tmp_path / colour / "a").mkdir(parents=True)
        Image.new("RGB", (4, 4), colour).save(tmp_path / colour / "a/0.png")
        names.add(
            storage(Rows(read_table(tmp_path / colour, []), ["k"], [0], ["a"], ["a"], "label"))
        )
    assert len(names) == 2


def test_text_past_the_limit_is_cut_last_rows_first_and_marked(monkeypatch):
    monkeypatch.setattr(evidence, "MOST_CHARACTERS", 4000)
    data = data_of(review_page("Review", rows_of(cells={"note": "x" * 1000})))
    cells = data["columns"][0]["cells"]
    assert data["cut"] == [row for row, text in enumerate(cells) if text != "x" * 1000]
    assert data["cut"] == [2, 3, 4, 5] and cells[5].endswith("…")
