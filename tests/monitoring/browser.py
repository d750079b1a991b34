"""Headless Chromium, steered over its DevTools pipe. It can reach this machine's loopback address alone."""
import base64
import json
import os
import select
import signal
import subprocess
import tempfile

import harness


class Browser:
    def __init__(self):
        self.profile = tempfile.TemporaryDirectory(prefix="adit-", ignore_cleanup_errors=True)
        # Chromium takes commands on descriptor 3, and answers on 4. Its sandbox does not start as root.
        self.process = subprocess.Popen(
            ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1', "-", "chromium", "--headless",
             "--no-sandbox", "--disable-gpu", "--disable-dev-shm-usage", "--remote-debugging-pipe",
             "--disable-background-networking", "--no-proxy-server", "--hide-scrollbars",
             "--host-resolver-rules=MAP *.example 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
             f"--user-data-dir={self.profile.name}"],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0, start_new_session=True)
        self.received, self.last_id, self.events, self.session = b"", 0, [], {}
        tab = self.call("Target.createTarget", url="about:blank")["targetId"]
        self.session = self.call("Target.attachToTarget", targetId=tab, flatten=True)
        for domain in ("Runtime", "Log", "Network"):
            self.call(f"{domain}.enable")

    def _receive(self):
        while b"\0" not in self.received:
            ready = select.select([self.process.stdout], [], [], harness.PATIENCE)[0]
            piece = self.process.stdout.read(1 << 16) if ready else b""
            if not piece:
                raise AssertionError("Chromium does not answer")
            self.received += piece
        message, self.received = self.received.split(b"\0", 1)
        return json.loads(message)

    def call(self, method, **params):
        self.last_id += 1
        request = {"id": self.last_id, "method": method, "params": params} | self.session
        self.process.stdin.write(json.dumps(request).encode() + b"\0")
        while (message := self._receive()).get("id") != self.last_id:
            self.events.append(message)
        if "error" in message:
            raise AssertionError(message)
        return message["result"]

    def open(self, url, width=1200, height=800, scheme="light"):
        self.call("Page.navigate", url="about:blank")
        self.events.clear()
        self.call("Emulation.setDeviceMetricsOverride", width=width, height=height, deviceScaleFactor=1,
                  mobile=False)
        self.call("Emulation.setEmulatedMedia", features=[{"name": "prefers-color-scheme", "value": scheme}])
        self.call("Page.navigate", url=url)

    def evaluate(self, expression):
        answer = self.call("Runtime.evaluate", expression=expression, returnByValue=True, awaitPromise=True)
        if "exceptionDetails" in answer:
            raise AssertionError(answer["exceptionDetails"])
        return answer["result"].get("value")

    def text(self, selector="body"):
        """What a reader sees in the first such element."""
        text = self.evaluate(f"document.querySelector({json.dumps(selector)})?.innerText ?? ''")
        return text.replace("\u00a0", " ")

    def wait_for(self, wanted, selector="body"):
        harness.wait_until(lambda: wanted in self.text(selector), lambda: f"{wanted!r} in {self.text()}")

    def events_named(self, method):
        return [event["params"] for event in self.events if event.get("method") == method]

    def screenshot(self):
        """Returns a PNG."""
        return base64.b64decode(self.call("Page.captureScreenshot")["data"])

    def close(self):
        os.killpg(self.process.pid, signal.SIGKILL)
        self.process.communicate()
        self.profile.cleanup()
