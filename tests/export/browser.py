"""Headless Chromium, controlled through its DevTools pipe."""

import json
import os
import shutil
import subprocess
import time
from contextlib import contextmanager

CHROMIUM = os.name == "posix" and (shutil.which("chromium") or shutil.which("chromium-browser"))
_FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync --remote-debugging-pipe"
)

_KEY_NAMES = "PageUp PageDown End Home ArrowLeft ArrowUp ArrowRight ArrowDown"
_KEY_CODES = {"Tab": 9, "Enter": 13, "Escape": 27} | {key: code for code, key in enumerate(_KEY_NAMES.split(), 33)}


@contextmanager
def open_browser(profile_directory):
    flags = [*_FLAGS.split(), f"--user-data-dir={profile_directory}", *(["--no-sandbox"] if os.geteuid() == 0 else [])]
    # Chromium reads commands from descriptor 3 and writes responses to 4.
    command = ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1', "sh", CHROMIUM, *flags]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as process:
        try:
            yield Browser(process)
        finally:
            process.terminate()


class Browser:
    def __init__(self, process):
        self.events = []
        self._process, self._buffer, self._session = process, b"", {}
        target = self.send_command("Target.createTarget", url="about:blank")
        self._session = self.send_command("Target.attachToTarget", flatten=True, **target)
        for domain in ("Network", "Runtime", "Log"):
            self.send_command(f"{domain}.enable")

    def send_command(self, method, **params):
        self._process.stdin.write(
            json.dumps({"id": 1, "method": method, "params": params, **self._session}).encode() + b"\0"
        )
        while "id" not in (message := self._read_message()):
            self.events.append(message)
        assert "error" not in message, (method, message["error"])
        return message["result"]

    def _read_message(self):
        while b"\0" not in self._buffer:
            chunk = self._process.stdout.read(1 << 20)
            assert chunk, "Chromium closed its DevTools pipe"
            self._buffer += chunk
        message, _, self._buffer = self._buffer.partition(b"\0")
        return json.loads(message)

    def set_viewport(self, width, height):
        self.send_command(
            "Emulation.setDeviceMetricsOverride", width=width, height=height, deviceScaleFactor=1, mobile=False
        )
        self.wait_until(f"innerWidth == {width}")
        self.wait_for_frame()

    def open_page(self, url, viewport=(1280, 800)):
        self.send_command("Page.navigate", url="about:blank")
        self.set_viewport(*viewport)
        self.events.clear()
        self.send_command("Page.navigate", url=url)
        self.wait_until("location.protocol != 'about:' && document.readyState == 'complete'")
        self.send_command("Page.resetNavigationHistory")

    def reload_page(self):
        self.evaluate_script("window.isStale = true")
        self.send_command("Page.reload")
        self.wait_until("!window.isStale && document.readyState == 'complete'")

    def go_back(self):
        self.evaluate_script(
            "new Promise(resolve => { addEventListener('popstate', () => resolve()); history.back() })"
        )

    def evaluate_script(self, expression):
        response = self.send_command("Runtime.evaluate", expression=expression, returnByValue=True, awaitPromise=True)
        assert "exceptionDetails" not in response, (expression, response["result"])
        return response["result"].get("value")

    def wait_until(self, condition):
        """Poll `condition`, a JavaScript expression or a Python callable."""
        deadline = time.monotonic() + 30
        while not (condition() if callable(condition) else self.evaluate_script(f"Boolean({condition})")):
            assert time.monotonic() < deadline, condition
            time.sleep(0.02)

    def wait_for_frame(self):
        """Return after pending scroll and resize events were dispatched."""
        self.evaluate_script("new Promise(resolve => requestAnimationFrame(() => setTimeout(resolve)))")

    def get_text(self, selector):
        return self.evaluate_script(f"document.querySelector({selector!r}).innerText")

    def find_center(self, selector):
        box = self.evaluate_script(f"document.querySelector({selector!r}).getBoundingClientRect().toJSON()")
        assert box["width"], f"{selector} has zero width"
        return {"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2}

    def click_element(self, selector):
        center = self.find_center(selector)
        for event_type in ("mousePressed", "mouseReleased"):
            self.send_command("Input.dispatchMouseEvent", type=event_type, button="left", clickCount=1, **center)

    def touch_element(self, selector, swipe_x=0, swipe_y=0):
        """Tap the element, or swipe from its center by the given number of pixels."""
        start = self.find_center(selector)
        self.send_command("Input.dispatchTouchEvent", type="touchStart", touchPoints=[start])
        if swipe_x or swipe_y:
            end = {"x": start["x"] + swipe_x, "y": start["y"] + swipe_y}
            self.send_command("Input.dispatchTouchEvent", type="touchMove", touchPoints=[end])
        self.send_command("Input.dispatchTouchEvent", type="touchEnd", touchPoints=[])

    def press_key(self, key):
        parameters = {"key": key, "windowsVirtualKeyCode": _KEY_CODES[key]}
        self.send_command("Input.dispatchKeyEvent", type="keyDown", text="\r" * (key == "Enter"), **parameters)
        self.send_command("Input.dispatchKeyEvent", type="keyUp", **parameters)

    def list_accessible_nodes(self):
        """Return the (role, name) of each node that assistive technology is given."""
        nodes = self.send_command("Accessibility.getFullAXTree")["nodes"]
        return [(node["role"]["value"], node["name"]["value"]) for node in nodes if not node["ignored"]]

    def list_events(self, method):
        return [event["params"] for event in self.events if event["method"] == method]
