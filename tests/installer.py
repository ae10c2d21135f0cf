"""A running daemon, its set-up page, and a browser to work it with."""

import json
import os
from contextlib import contextmanager, suppress

from helpers import eventually, program
from selenium import webdriver
from selenium.webdriver.common.actions.action_builder import ActionBuilder
from selenium.webdriver.common.actions.pointer_input import PointerInput

from camera_daemon.client.control import NotRunningError, ask
from camera_daemon.requests import Command, Status

FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync --disable-dev-shm-usage"
)


def status(state):
    with suppress(NotRunningError):
        return ask(f"ipc://{state}/control.sock", Command("status"), Status)
    return None


def run_daemon(start, path, state, *options):
    """Returns once it has seen a frame."""
    file = ("--config", path) if path else ()
    daemon = start("camera-daemon", "run", *file, "--state-dir", state, *options)
    eventually(lambda: (now := status(state)) and now.aspect)
    return daemon


def run_setup(start, state, *options):
    """The process and its link."""
    setup = start("camera-ctl", "setup", "--state-dir", state, "--port", 0, "--json", *options)
    return setup, json.loads(setup.stdout.readline())["url"]


@contextmanager
def chromium():
    options = webdriver.ChromeOptions()
    options.binary_location = program("chromium")
    options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
    for flag in FLAGS.split() + ["--no-sandbox"] * (os.geteuid() == 0):
        options.add_argument(flag)
    with webdriver.Chrome(options, webdriver.ChromeService(program("chromedriver"))) as browser:
        yield browser


class Page:
    """Places are in fractions of the picture."""

    def __init__(self, browser, url, size=(1280, 800), pointer="mouse"):
        self.browser, self._pointer = browser, pointer
        screen = {"width": size[0], "height": size[1], "deviceScaleFactor": 1}
        browser.execute_cdp_cmd(
            "Emulation.setDeviceMetricsOverride", screen | {"mobile": pointer == "touch"}
        )
        browser.get(url)
        self.wait_for_picture()

    def wait_for_picture(self):
        script = "return document.getElementById('background').naturalWidth"
        eventually(lambda: self.browser.execute_script(script))

    def find(self, selector):
        return self.browser.find_element("css selector", selector)

    def text(self, selector):
        script = "return document.querySelector(arguments[0])?.innerText ?? ''"
        return self.browser.execute_script(script, selector)

    def wait_for(self, selector, words):
        eventually(lambda: words in self.text(selector))

    def press(self, label):
        self.browser.find_element("xpath", f"//button[.='{label}']").click()

    def choose(self, name):
        self.browser.find_element("xpath", f"//button[span='{name}']").click()

    def type(self, selector, text):
        self.find(selector).send_keys("\ue009a\ue000", text)  # over what is there

    def drag(self, *places):
        """One place is a tap."""
        box = self.browser.execute_script(
            "scrollTo(0, 0); return document.getElementById('picture').getBoundingClientRect()"
        )
        actions = ActionBuilder(
            self.browser, PointerInput(self._pointer, self._pointer), duration=0
        )
        for number, (x, y) in enumerate(places):
            actions.pointer_action.move_to_location(
                round(box["x"] + x * box["width"]), round(box["y"] + y * box["height"])
            )
            if number == 0:
                actions.pointer_action.pointer_down()
        actions.pointer_action.pointer_up()
        actions.perform()

    def draw(self, tool, *places):
        self.press(tool)
        self.drag(*places)

    def save(self):
        self.press("Save")
        self.wait_for("#save", "Saved")
