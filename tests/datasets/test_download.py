import hashlib
import tarfile
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from threading import Thread

import pytest

from endebias.core.errors import EndebiasError
from endebias.datasets import waterbirds
from endebias.datasets._download import download

SHA256 = hashlib.sha256(b"right").hexdigest()


@pytest.fixture
def server(tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    for name in ("right", "wrong"):
        (tmp_path / name).write_text(name)
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as web:
        Thread(target=web.serve_forever, args=[0.01]).start()
        yield f"http://127.0.0.1:{web.server_port}"
        web.shutdown()


@pytest.mark.parametrize("first", ["dead", "wrong"])
def test_the_second_address_is_tried(first, server, tmp_path):
    found = download([f"{server}/{first}", f"{server}/right"], SHA256, tmp_path / "in/file", "x")
    assert found.read_text() == "right"


def test_a_failure_says_what_to_fetch_and_where_to_put_it(server, tmp_path):
    with pytest.raises(EndebiasError) as caught:
        download([f"{server}/dead", f"{server}/wrong"], SHA256, tmp_path / "in/file", "birds")
    for part in ("/dead", "wrong checksum", SHA256, str(tmp_path / "in/file"), "sources.birds"):
        assert part in str(caught.value)
    assert not list((tmp_path / "in").iterdir())


def test_a_file_put_there_by_hand_is_checked(tmp_path):
    (tmp_path / "file").write_text("wrong")
    with pytest.raises(EndebiasError, match="Wrong checksum"):
        download([], SHA256, tmp_path / "file", "x")


def test_an_archive_is_downloaded_and_unpacked(server, real_data, tmp_path, monkeypatch):
    with tarfile.open(tmp_path / "birds.tar", "w") as tar:
        tar.add(real_data / "waterbirds-sample", waterbirds.FOLDER)
    digest = hashlib.sha256((tmp_path / "birds.tar").read_bytes()).hexdigest()
    monkeypatch.setattr(waterbirds, "ADDRESSES", [f"{server}/birds.tar"])
    monkeypatch.setattr(waterbirds, "SHA256", digest)
    files = waterbirds.fetch(None, tmp_path / "downloads")
    assert len(files) == 241
    assert all(file.exists() for file in files)
