import pytest

from tests import browsers


@pytest.fixture(scope="module", params=["chromium", "firefox"])
def browser(request, tmp_path_factory):
    reviewer = browsers.Reviewer(getattr(browsers, request.param), tmp_path_factory.mktemp("saved"))
    reviewer.resize(1280)
    yield reviewer
    reviewer.driver.quit()


@pytest.fixture
def page(browser, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    yield browser
    problems = browser.problems()
    browser.run("localStorage.clear()")
    assert not problems
