"""Stand in for you in a running review, with the answers in truth.csv.

python play_reviewer.py 'http://127.0.0.1:…/?token=…'
"""

import json
import sys
import time
from typing import Any
from urllib.request import Request, urlopen

import pandas as pd

ROUND = 25


def play(address: str, checks: int = 200) -> None:
    truth, (server, token) = pd.read_csv("truth.csv").true_label, address.split("/?")

    def ask(what: str, **body: Any) -> Any:
        kind = {"Content-Type": "application/json"}
        with urlopen(Request(f"{server}/{what}?{token}", json.dumps(body).encode(), kind)) as reply:
            return json.load(reply)

    while len(done := dict(ask("state", known=-1)["checked"])) < checks:
        shown = ask("round")
        tickets, rows = dict(shown["tickets"]), shown["advice"]["order"]
        for row in [row for row in rows if row not in done][: min(ROUND, checks - len(done))]:
            ask("decision", row=row, checked=truth[row], ticket=tickets.get(row, ""))
        while ask("state", known=-1)["busy"]:
            time.sleep(0.1)
    print(f"Checked {len(done)} rows. Look at Progress in the page, and then click Finish.")


if __name__ == "__main__":
    play(sys.argv[1])
