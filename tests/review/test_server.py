"""`endebias review`, from an empty folder to a saved model."""

import json
import re
import subprocess
import sys
import time
from http.client import HTTPConnection
from pathlib import Path
from threading import Event, Thread
from urllib.parse import urlsplit

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from selenium.webdriver import Keys

from endebias.cli.app import main
from endebias.review.server.app import Server
from endebias.review.server.learner import Learner

REVIEW = "review loans.csv --target repaid --learner linear --out work --no-browser"

pytestmark = pytest.mark.xdist_group("browsers")


def saved():
    return pd.read_csv("work/decisions.csv", dtype=str, na_filter=False)


@pytest.fixture
def command():
    """Starts the real program, and gives its process and the address that it printed."""
    started = []

    def start():
        program = [sys.executable, "-c", "from endebias.cli.app import main; main()"]
        started.append(subprocess.Popen([*program, *REVIEW.split()], stdout=subprocess.PIPE))
        line = next(line for line in started[-1].stdout if b"http://" in line)
        return started[-1], re.search(r"http://\S+", line.decode())[0]

    yield start
    for process in started:
        with process:
            process.kill()


def test_a_review_outlives_a_kill_and_ends_in_a_model(page, loans, command, cli):
    truth = dict(zip(loans.frame.loan_id, loans.truth, strict=True))
    made = {}

    def review(rows):
        for _ in range(rows):
            name = page.text("#evidence h2")
            page.press("2" if truth[name] == "yes" else "1")
            page.wait(lambda name=name: page.text("#evidence h2") != name)
            made[name] = truth[name]

    process, address = command()
    page.visit(address)
    review(10)
    process.kill()
    process.wait()
    waiting = page.text("#evidence h2")
    page.press("11")
    page.wait(lambda: "cannot save" in page.text("#unsaved"))
    assert page.text("#evidence h2") == waiting
    assert saved().set_index("loan_id").checked.to_dict() == made

    process, address = command()
    page.problems()  # The browser has logged the refused connections.
    assert page.visit(address).text("#tally") == "10 of 200 checked"
    review(26)
    page.find("#to-progress").click()
    page.wait(lambda: re.search(r"3\d checks", page.text("#charts")))
    page.find("#to-review").click()
    review(2)
    page.press("u")
    page.wait(lambda: page.text("#status").endswith("undone"))
    made.popitem()

    page.find("#finish").click()
    assert "branch" in page.text("#cue h3")
    page.find("[data-cue=accept]").click()
    page.wait(lambda: page.texts("#result table"))
    assert {"plain", "robust"} <= set(page.texts("#result td"))
    assert process.wait(60) == 0
    assert saved().set_index("loan_id").checked.to_dict() == made
    expected = loans.frame.loan_id.map(made).fillna(loans.frame.repaid)
    assert pd.read_csv("work/corrected.csv").repaid.tolist() == expected.tolist()
    cli("predict work/model loans.csv --out p.csv")
    assert (pd.read_csv("p.csv").prediction == loans.truth)[loans.rare].mean() > 0.8
    page.problems()


class Client:
    """Of the command, run in a thread of this process."""

    def __init__(self, line, monkeypatch):
        serve, ready = Server.serve, Event()

        def announced(server):
            self.server = server
            ready.set()
            serve(server)

        def run():
            with pytest.raises(SystemExit):
                main(line.split())
            ready.set()

        with monkeypatch.context() as patch:
            patch.setattr(Server, "serve", announced)
            self.thread = Thread(target=run, daemon=True)
            self.thread.start()
            ready.wait()
        self.address = urlsplit(self.server.address)

    def send(self, path, body=None, query=None, **headers):
        connection = HTTPConnection("127.0.0.1", self.address.port)
        headers = {"Content-Type": "application/json"} | headers
        method, text = ("GET", None) if body is None else ("POST", json.dumps(body))
        query = self.address.query if query is None else query
        connection.request(method, f"{path}?{query}", text, headers)
        with connection.getresponse() as response:
            return response.status, response.read()

    def ask(self, path, **body):
        return json.loads(self.send(f"/{path}", body)[1])

    def decide(self, row, checked, ticket=""):
        return self.ask("decision", row=int(row), checked=checked, ticket=ticket)

    def next_round(self):
        while (state := self.ask("state", known=0))["busy"]:
            time.sleep(0.05)
        assert not state["trouble"]
        return self.ask("round")

    def stop(self):
        self.server.stop()
        self.thread.join()


@pytest.fixture
def serve(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    clients = []
    yield lambda line=REVIEW: clients.append(Client(line, monkeypatch)) or clients[-1]
    for client in clients:
        client.stop()


def test_only_its_own_page_is_answered(serve, loans):
    client = serve()
    port, decision = client.address.port, {"row": 0, "checked": "no", "ticket": ""}
    assert client.server._http.socket.getsockname() == ("127.0.0.1", port)
    strangers = [
        {"query": ""},
        {"query": "token=wr%C3%B6ng"},
        {"Host": f"example.test:{port}"},
        {"Origin": "http://example.test"},
        {"Origin": "null"},
    ]
    for stranger in strangers:
        assert client.send("/", **stranger)[0] == 403
        assert client.send("/decision", decision, **stranger)[0] == 403
    for path in ("/loans.csv", "/static/../loans.csv", "/picture/0", "/picture/../loans.csv"):
        assert client.send(path)[0] == 404
    for wrong in ({"row": -1}, {"row": 600}, {"row": "0"}, {"checked": "yess"}, {"checked": "NA"}):
        assert client.send("/decision", decision | wrong)[0] == 400
    assert not Path("work/decisions.csv").exists()
    assert client.send("/decision", decision, Origin=f"http://127.0.0.1:{port}")[0] == 200


def test_two_tabs_share_one_list_and_quick_keys_keep_their_order(page, serve, loans):
    client = serve()
    names = page.visit(client.server.address).texts("#rows .name")
    page.press("12", Keys.DOWN, "21u")
    page.wait(lambda: page.text("#status").endswith("undone"))
    expected = [[names[0], "no"], [names[1], "yes"], [names[3], "yes"]]
    assert saved()[["loan_id", "checked"]].to_numpy().tolist() == expected
    for row in (names[0], names[4]):  # as another tab would
        client.decide(row[1:], "yes")
    page.wait(lambda: page.text("#tally") == "4 of 200 checked")
    assert saved().checked.tolist() == ["yes"] * 4
    page.open("<p>Away, before the server stops")


def test_the_file_keeps_what_others_put_there(serve, loans, cli):
    Path("work").mkdir()
    Path("work/decisions.csv").write_text(
        "Key;Checked;note\nid:loan_id=L0001;YES;sure\nid:loan_id=gone;no;\nid:loan_id=L0007;;ask\n"
    )
    Path("theirs.csv").write_text("key,checked\nid:loan_id=L0001,no\nid:loan_id=L0002,no\n")
    client = serve(f"{REVIEW} --decisions theirs.csv")
    client.decide(3, "defaulted")
    assert saved()[["key", "checked", "note"]].to_numpy().tolist() == [
        ["id:loan_id=L0001", "yes", "sure"],
        ["id:loan_id=L0002", "no", ""],
        ["id:loan_id=L0003", "defaulted", ""],
        ["id:loan_id=gone", "no", ""],
        ["id:loan_id=L0007", "", "ask"],
    ]
    assert "Another review is running" in cli(REVIEW, status=1).err
    saved()[:1].to_csv("work/decisions.csv", index=False)
    assert "Another program has changed" in client.decide(4, "no")["problem"]
    assert len(saved()) == 1


def test_deciding_never_waits_for_a_refit_nor_suffers_from_its_failure(serve, loans, monkeypatch):
    client, go_on = serve(), Event()
    monkeypatch.setattr(Learner, "refit", lambda *_: go_on.wait() and 1 / 0)
    states = [client.decide(row, loans.truth[row]) for row in range(30)]
    assert [state["busy"] for state in states] == [False] * 24 + [True] * 6
    go_on.set()
    while not (trouble := client.ask("state", known=0)["trouble"]):
        time.sleep(0.05)
    assert "the last refit failed" in trouble
    assert len(saved()) == 30


def test_a_quantity_is_reviewed_and_its_copy_follows_an_edit_of_the_data(serve):
    x = np.random.default_rng(0).normal(size=200)
    frame = pd.DataFrame({"x": x.round(4), "share": [f"{50 + 9 * value:.1f}%" for value in x]})
    frame.to_csv("data.csv", index=False)
    client = serve("review data.csv --target share --learner linear --out work --no-browser")
    assert "refusal" in client.decide(0, "many")
    client.decide(0, "48.1%")
    frame[::-1].to_csv("data.csv", index=False)
    assert "The model is saved" in client.ask("finish")["html"]
    assert pd.read_csv("work/corrected.csv").share[::-1].tolist() == ["48.1%", *frame.share[1:]]


def test_pictures_are_served_by_their_row(serve):
    for number in range(14):
        (folder := Path("photos", "ab"[number // 7])).mkdir(parents=True, exist_ok=True)
        Image.new("RGB", (8, 8), (15 * number, 0, 0)).save(folder / f"{number % 7}.png")
    client = serve("review photos --backbone random/test_resnet --out work --no-browser")
    Path("8.jpg").write_bytes(client.send("/picture/8")[1])
    assert Image.open("8.jpg").getpixel((4, 4)) == pytest.approx((120, 0, 0), abs=3)
    assert client.send("/picture/14")[0] == 404
    client.decide(3, "b")
    client.ask("finish")
    assert "".join(pd.read_csv("work/corrected.csv").label) == "aaabaaabbbbbbb"
