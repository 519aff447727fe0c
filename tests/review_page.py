"""The review page in real browsers, with real clicks and keys. For the tests and the benchmark."""

import asyncio
import shutil
import socket
import subprocess
import sys
import threading
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import urlencode

import pytest
from selenium import webdriver
from selenium.common.exceptions import StaleElementReferenceException, WebDriverException
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.select import Select
from starlette.responses import JSONResponse

from castline.review.app import make_app
from castline.review.library import Library
from castline.review.server import web_server

AXE = Path(__file__).resolve().parents[1] / "node_modules/axe-core/axe.min.js"
# Only a failure takes this long. It is generous, so that a busy machine fails nothing.
PATIENCE_SECONDS = 60
PROGRAMS = {
    "chromium": (("chromium", "chromium-browser"), "chromedriver"),
    "firefox": (("firefox-esr", "firefox"), "geckodriver"),
}
KEYS = {"ctrl": Keys.CONTROL, "esc": Keys.ESCAPE}
FIND = """
const [selector, text] = arguments;
return [...document.querySelectorAll(selector)].filter((element) => element.checkVisibility()
  && `${element.textContent} ${element.ariaLabel} ${element.title}`.includes(text));
"""
WATCH_ERRORS = """
const note = (text) => (sessionStorage.errors = `${sessionStorage.errors ?? ""}${text}\\n`);
addEventListener("error", (event) => note(`${event.message} ${event.filename}:${event.lineno}`));
addEventListener("unhandledrejection", ({ reason }) => note(`${reason} ${reason.stack}`));
addEventListener("securitypolicyviolation", (event) => note(`blocked ${event.blockedURI}`));
"""


def programs(browser):
    """The paths of a browser and its driver, with None for one that is missing."""
    names, driver = PROGRAMS[browser]
    return next(filter(None, map(shutil.which, names)), None), shutil.which(driver)


def launch(browser, downloads):
    program, driver = programs(browser)
    if browser == "chromium":
        options = webdriver.ChromeOptions()
        for flag in (
            *("--headless", "--no-sandbox", "--disable-gpu", "--disable-dev-shm-usage"),
            *("--autoplay-policy=no-user-gesture-required", "--mute-audio"),
        ):
            options.add_argument(flag)
        options.add_experimental_option("prefs", {"download.default_directory": str(downloads)})
        start, service = webdriver.Chrome, webdriver.ChromeService(driver)
    else:
        options = webdriver.FirefoxOptions()
        options.add_argument("-headless")
        for name, value in {
            "browser.download.folderList": 2,
            "browser.download.dir": str(downloads),
            "browser.download.alwaysOpenPanel": False,
            "media.autoplay.default": 0,
            "media.cubeb.force_mock_context": True,
            "dom.ipc.processPrelaunch.enabled": False,
        }.items():
            options.set_preference(name, value)
        start, service = webdriver.Firefox, webdriver.FirefoxService(driver)
    options.binary_location = program
    return Page(start(options, service), Path(downloads))


@contextmanager
def launched(browser, downloads):
    """For tests, which skip where the browser or its driver is absent."""
    if not all(programs(browser)):
        pytest.skip(f"needs {browser} and {PROGRAMS[browser][1]} on PATH")
    page = launch(browser, downloads)
    with page.driver:
        yield page


def until(condition, seconds=PATIENCE_SECONDS):
    """The condition's first true value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "It never came true."
        time.sleep(0.08)
    return value


class Page:
    def __init__(self, driver, downloads):
        self.driver, self.downloads = driver, downloads
        driver.set_script_timeout(PATIENCE_SECONDS)
        self.resize(1280, 720)

    def resize(self, width, height):
        frame = self.script("return [outerWidth - innerWidth, outerHeight - innerHeight]")
        self.driver.set_window_size(width + frame[0], height + frame[1])

    def emulate(self, width, medium="screen"):
        """A phone or paper, which is narrower than a window can be. Chromium only."""
        size = {"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": False}
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)
        self.driver.execute_cdp_cmd("Emulation.setScrollbarsHidden", {"hidden": True})
        self.driver.execute_cdp_cmd("Emulation.setEmulatedMedia", {"media": medium})

    def script(self, code, *arguments):
        return self.driver.execute_script(code, *arguments)

    def open(self, url, ready=".card"):
        self.driver.get(url)
        return self.loaded(ready)

    def reload(self, ready=".card"):
        self.driver.refresh()
        return self.loaded(ready)

    def loaded(self, ready=".card"):
        self.find(ready)
        self.script(WATCH_ERRORS)
        return self

    def reset(self):
        """Close all tabs but a blank one. Gives the errors that they met."""
        errors = ""
        for number, tab in reversed([*enumerate(self.driver.window_handles)]):
            self.driver.switch_to.window(tab)
            with suppress(WebDriverException):
                errors += self.script(
                    "const { errors } = sessionStorage; sessionStorage.clear(); "
                    "localStorage.clear(); return errors ?? ''"
                )
            self.driver.close() if number else self.driver.get("about:blank")
        for file in self.downloads.iterdir():
            file.unlink()
        return errors

    def all(self, selector, text=""):
        """The visible elements whose words, label or title hold a text."""
        return self.script(FIND, selector, text)

    def find(self, selector, text=""):
        try:
            return until(lambda: self.all(selector, text))[0]
        except AssertionError:
            shown = self.script("return [sessionStorage.errors, document.body.innerText]")
            raise AssertionError(f"No {selector} with {text!r} in {shown}") from None

    def gone(self, selector, text=""):
        until(lambda: not self.all(selector, text))

    def texts(self, selector):
        code = "return [...document.querySelectorAll(arguments[0])].map((e) => e.textContent)"
        return self.script(code, selector)

    def pointer(self):
        return ActionChains(self.driver, duration=0)

    def click(self, selector, text=""):
        """Clicks whatever lies over the element's middle, as a mouse does."""
        self.aim(selector, text).click_and_hold().release().perform()
        self.forget_click()

    def forget_click(self):
        """Or the next click at this place would count as the second of a double click."""
        self.driver.execute("clearActionState")

    def aim(self, selector, text=""):
        """The pointer over an element. One that is drawn anew meanwhile is looked for again."""
        while True:
            with suppress(StaleElementReferenceException):
                element = self.find(selector, text)
                self.script("arguments[0].scrollIntoView({ block: 'nearest' })", element)
                self.pointer().move_to_element(element).perform()
                return self.pointer()

    def double_click(self, selector, text=""):
        self.aim(selector, text).double_click().perform()
        self.forget_click()

    def drag(self, *points):
        """Presses at the first point of the window, and lets go at the last."""
        chain = self.pointer()
        for number, (x, y) in enumerate(points):
            chain.w3c_actions.pointer_action.move_to_location(round(x), round(y))
            if not number:
                chain.click_and_hold()
        chain.release().perform()
        self.forget_click()

    def box(self, selector, text=""):
        return self.script(
            "return arguments[0].getBoundingClientRect().toJSON()", self.find(selector, text)
        )

    def middle(self, selector, text=""):
        box = self.box(selector, text)
        return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2

    def press(self, *keys):
        """Each is a character or a name, such as "enter" or "ctrl z"."""
        chain = self.pointer()
        for key in keys:
            *held, last = [
                name if len(name) == 1 else KEYS.get(name) or getattr(Keys, name.upper())
                for name in key.split()
            ]
            for modifier in held:
                chain.key_down(modifier)
            chain.send_keys(last)
            for modifier in held:
                chain.key_up(modifier)
        chain.perform()

    def type(self, text):
        self.pointer().send_keys(text.replace("\n", Keys.ENTER)).perform()

    def select(self, selector, text):
        """Picks an option of the first menu that has it."""
        Select(self.find(selector, text)).select_by_visible_text(text)

    def choose_files(self, *files):
        """Answers the file picker that a click has opened."""
        self.driver.find_element("id", "file").send_keys("\n".join(map(str, files)))

    def focused(self):
        return self.script("return document.activeElement.ariaLabel")

    def warns_on_leaving(self):
        return self.script("return !dispatchEvent(new Event('beforeunload', { cancelable: true }))")

    def saved(self):
        """Waits until the header says so, and the server's answer is on show."""
        self.find("body:not([data-deciding]) #saved", "All saved")

    def downloaded(self, name):
        file = self.downloads / name
        partial = ("*.part", "*.crdownload")
        until(
            lambda: (
                file.exists()
                and file.stat().st_size
                and not any(any(self.downloads.glob(pattern)) for pattern in partial)
            ),
            3 * PATIENCE_SECONDS,
        )
        return file

    def violations(self):
        """What axe finds wrong with the page as it stands."""
        if not self.script("return 'axe' in window"):
            self.script(AXE.read_text(encoding="utf-8"))
        found = self.driver.execute_async_script(
            "window.axe.run({ resultTypes: ['violations'] })"
            ".then(({ violations }) => arguments[0](JSON.parse(JSON.stringify(violations))))"
        )
        return [(one["id"], node["html"][:150]) for one in found for node in one["nodes"]]


class Server:
    """The real application on a thread of this process. Its saves can be made slow, or fail."""

    def __init__(self, library):
        self.library = library if isinstance(library, Library) else Library.of(library)
        self.port, self.held = 0, False
        self.mishap = lambda: None
        """Gives "slow", "full", "unanswered" or None for each attempt to save."""
        self.start()

    def start(self):
        listener = socket.create_server(("127.0.0.1", self.port))
        self.port, self._app = listener.getsockname()[1], make_app(self.library, "key")
        self._server = web_server(self._serve)
        self._server.config.interface = "asgi3"
        self._thread = threading.Thread(target=self._server.run, args=[[listener]], daemon=True)
        self._thread.start()

    def stop(self):
        self._server.should_exit = True
        self._thread.join()

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}/key/"

    def url_of(self, analysis):
        return f"{self.url}video.html?{urlencode({'video': self.library.entry_at(analysis).id})}"

    async def _serve(self, scope, receive, send):
        if not scope.get("path", "").endswith("/api/correct"):
            return await self._app(scope, receive, send)
        mishap = self.mishap()
        while self.held:
            await asyncio.sleep(0.02)
        await asyncio.sleep(0.4 if mishap == "slow" else 0)
        if mishap not in ("full", "unanswered"):
            return await self._app(scope, receive, send)
        if mishap == "unanswered":
            await self._app(scope, receive, lambda message: asyncio.sleep(0))
        return await JSONResponse({"error": "No space left on device."}, 503)(scope, receive, send)


@contextmanager
def served(*arguments):
    """The running command, with the page's address as `.url`."""
    command = [sys.executable, "-m", "castline", "review", *arguments, "--no-open"]
    with subprocess.Popen(list(map(str, command)), stdout=subprocess.PIPE, text=True) as process:
        try:
            process.url = process.stdout.readline().strip()
            assert process.url.startswith("http://127.0.0.1:")
            yield process
        finally:
            process.kill()
