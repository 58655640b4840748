"""The system's own Chromium and Firefox, with no network, and a reviewer who uses them."""

import json
import shutil
from pathlib import Path
from uuid import uuid4

import pandas as pd
import pytest
from selenium import webdriver
from selenium.webdriver.support.select import Select
from selenium.webdriver.support.wait import WebDriverWait


def program(*names):
    """Drivers are named by path, so that Selenium never looks for one online."""
    return next(filter(None, map(shutil.which, names)), None) or pytest.skip(f"no {names[0]}")


def chromium(downloads):
    options = webdriver.ChromeOptions()
    options.binary_location = program("chromium", "google-chrome", "chromium-browser")
    for flag in (
        "--headless",
        "--no-sandbox",  # which it needs to run as root
        "--disable-gpu",
        "--disable-dev-shm-usage",
        "--disable-background-networking",
        "--disable-component-update",
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    ):
        options.add_argument(flag)
    allowed = {"profile.default_content_setting_values.automatic_downloads": 1}
    options.add_experimental_option("prefs", {"download.default_directory": downloads} | allowed)
    options.set_capability("goog:loggingPrefs", {"browser": "WARNING"})
    return webdriver.Chrome(options, webdriver.ChromeService(program("chromedriver")))


def firefox(downloads):
    options = webdriver.FirefoxOptions()
    options.binary_location = program("firefox-esr", "firefox")
    options.add_argument("--headless")
    for name, value in {
        "network.dns.disabled": True,
        "network.proxy.type": 0,
        "network.captive-portal-service.enabled": False,
        "network.connectivity-service.enabled": False,
        "dom.ipc.processPrelaunch.enabled": False,
        "browser.download.folderList": 2,
        "browser.download.dir": downloads,
        "browser.download.alwaysOpenPanel": False,
    }.items():
        options.set_preference(name, value)
    return webdriver.Firefox(options, webdriver.FirefoxService(program("geckodriver")))


class Reviewer:
    def __init__(self, launch, downloads):
        self.driver, self.downloads = launch(str(downloads)), downloads
        self.run = self.driver.execute_script

    def open(self, html=None, path="audit/report.html"):
        if html:
            Path(path).parent.mkdir(exist_ok=True)
            Path(path).write_text(html, encoding="utf-8")
        return self.visit(f"{Path(path).resolve().as_uri()}?{uuid4()}")

    def visit(self, address):
        self.driver.get(address)
        self.run("window.errors = []; window.onerror = (text) => { window.errors.push(text) }")
        return self

    def wait(self, condition):
        return WebDriverWait(self.driver, 60, 0.05).until(lambda _: condition())

    def problems(self):
        """Scripts' errors, and in Chromium whatever the security policy blocked."""
        log = self.driver.get_log("browser") if self.driver.name != "firefox" else []
        return self.run("return window.errors ?? []") + log

    def resize(self, width, height=800):
        self.driver.set_window_size(width, height)
        inner = self.run("return [innerWidth, innerHeight]")
        self.driver.set_window_size(2 * width - inner[0], 2 * height - inner[1])

    def find(self, selector):
        return self.driver.find_element("css selector", selector)

    def texts(self, selector):
        """Of the elements that are displayed."""
        return self.run(
            f"return [...document.querySelectorAll({json.dumps(selector)})]"
            ".filter((node) => node.checkVisibility()).map((node) => node.textContent)"
        )

    def text(self, selector):
        return "".join(self.texts(selector))

    def box(self, selector):
        return self.run("return arguments[0].getBoundingClientRect().toJSON()", self.find(selector))

    def press(self, *keys):
        webdriver.ActionChains(self.driver).send_keys(*keys).perform()

    def send_key_event(self, **event):
        """For what a driver cannot press: a held key, or one of another layout."""
        script = "document.body.dispatchEvent(new KeyboardEvent('keydown', arguments[0]))"
        self.run(script, event | {"bubbles": True})

    def select(self, selector, text):
        Select(self.find(selector)).select_by_visible_text(text)

    def download(self, button="#finish"):
        self.find(button).click()
        self.wait(
            lambda: [f.suffix for f in self.downloads.iterdir() if f.stat().st_size] == [".csv"]
        )
        (file,) = self.downloads.iterdir()
        self.downloaded = file.name
        shutil.move(file, "decisions.csv")
        return pd.read_csv("decisions.csv", encoding="utf-8-sig", dtype=str, na_filter=False)
