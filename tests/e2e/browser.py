"""Drives headless Chromium over its DevTools pipe, so that keys arrive as a user's do."""

import json
import os
import select
import shutil
import subprocess
import tempfile
from pathlib import Path

NAMES = ["chromium", "chromium-browser", "google-chrome"]
CHROMIUM = next(filter(None, map(shutil.which, NAMES)), None)
FLAGS = [
    "--headless",
    "--no-sandbox",  # The sandbox refuses to run as root, as in a container.
    "--disable-gpu",
    "--disable-background-networking",
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--no-proxy-server",
    "--remote-debugging-pipe",
    "--window-size=1280,900",
]
KEY_CODES = {"Tab": 9, "Enter": 13, "End": 35, "ArrowRight": 39, "ArrowDown": 40}
PATIENCE = 120


class Browser:
    def __init__(self):
        self.profile = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        command = [CHROMIUM, *FLAGS, f"--user-data-dir={self.profile.name}"]
        self.process = subprocess.Popen(
            ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1', "sh", *command],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        self.received, self.events, self.calls, self.session = b"", [], 0, {}
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", **target, flatten=True)
        for domain in ("Page", "Runtime", "Log", "Network"):
            self.call(f"{domain}.enable")

    def close(self):
        try:
            self.process.communicate(timeout=PATIENCE)  # It quits when its pipe closes.
        finally:
            self.process.kill()
            self.profile.cleanup()

    def receive(self):
        while b"\0" not in self.received:
            ready = select.select([self.process.stdout], [], [], PATIENCE)[0]
            more = ready and os.read(self.process.stdout.fileno(), 1 << 20)
            if not more:
                raise RuntimeError("Chromium does not answer")
            self.received += more
        text, self.received = self.received.split(b"\0", 1)
        self.events.append(json.loads(text))
        return self.events[-1]

    def call(self, method, **params):
        self.calls += 1
        message = {"id": self.calls, "method": method, "params": params, **self.session}
        self.process.stdin.write(json.dumps(message).encode() + b"\0")
        self.process.stdin.flush()
        while (answer := self.receive()).get("id") != self.calls:
            pass
        if "error" in answer or "exceptionDetails" in answer["result"]:
            raise RuntimeError(answer)
        return answer["result"]

    def seen(self, *methods):
        return [event["params"] for event in self.events if event.get("method") in methods]

    def open(self, path):
        self.value("1")  # Lets the events of the last page through.
        self.events.clear()
        self.call("Page.navigate", url=Path(path).resolve().as_uri())
        while not self.seen("Page.loadEventFired"):
            self.receive()

    def value(self, expression):
        answer = self.call(
            "Runtime.evaluate", expression=expression, returnByValue=True, awaitPromise=True
        )
        return answer["result"].get("value")

    def texts(self, selector):
        found = f"document.querySelectorAll({json.dumps(selector)})"
        return self.value(f"[...{found}].map(node => node.textContent)")

    def focus(self, selector):
        self.value(f"document.querySelector({json.dumps(selector)}).focus()")

    def press(self, *keys):
        for key in keys:
            text = key if len(key) == 1 else "\r" if key == "Enter" else ""
            event = {"key": key, "windowsVirtualKeyCode": KEY_CODES.get(key, 0)}
            self.call("Input.dispatchKeyEvent", type="keyDown", text=text, **event)
            self.call("Input.dispatchKeyEvent", type="keyUp", **event)
