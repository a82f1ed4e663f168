"""Headless Chromium, driven through its debugging pipe. It opens files and resolves no host."""

import base64
import fcntl
import json
import os
import subprocess


class Browser:
    def __init__(self, profile):
        their_input, self.requests = os.pipe()
        self.answers, their_output = os.pipe()

        def connect():
            ends = [fcntl.fcntl(end, fcntl.F_DUPFD, 10) for end in (their_input, their_output)]
            os.dup2(ends[0], 3)
            os.dup2(ends[1], 4)

        self.process = subprocess.Popen(
            ["chromium", "--headless", "--remote-debugging-pipe", "--disable-gpu", "--no-first-run",
             "--disable-background-networking", "--disable-component-update", "--no-proxy-server",
             "--disable-dev-shm-usage", "--host-resolver-rules=MAP * ~NOTFOUND",
             f"--user-data-dir={profile}", *(["--no-sandbox"] if os.getuid() == 0 else []),
             "about:blank"],
            preexec_fn=connect, close_fds=False, stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL)
        os.close(their_input)
        os.close(their_output)
        self.unread = b""
        self.serial = 0
        self.events = []
        self.session = {}
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **target)
        for domain in ("Page", "Runtime", "Log", "Network"):
            self.call(domain + ".enable")

    def resize(self, width, height):
        self.call("Emulation.setDeviceMetricsOverride", width=width, height=height,
                  deviceScaleFactor=1, mobile=False)
        # The page hears of a new width in the next frame.
        self.value(f"new Promise(function wait(done) {{ innerWidth == {width} ? done() : setTimeout(wait, 5, done); }})")
        self.settle()

    def close(self):
        os.close(self.requests)
        self.process.wait(60)
        os.close(self.answers)

    def receive(self):
        while b"\0" not in self.unread:
            more = os.read(self.answers, 1 << 20)
            if not more:
                raise RuntimeError("Chromium has ended")
            self.unread += more
        text, self.unread = self.unread.split(b"\0", 1)
        message = json.loads(text)
        if "method" in message:
            self.events.append(message)
        return message

    def call(self, method, **params):
        self.serial += 1
        request = {"id": self.serial, "method": method, "params": params, **self.session}
        os.write(self.requests, json.dumps(request).encode() + b"\0")
        while (message := self.receive()).get("id") != self.serial:
            pass
        if "error" in message:
            raise RuntimeError(message["error"])
        return message["result"]

    def seen(self, method):
        return [event["params"] for event in self.events if event["method"] == method]

    def open(self, url):
        # By way of a blank page, so that a new fragment is a new load too.
        for address in ("about:blank", url):
            self.events.clear()
            self.call("Page.navigate", url=address)
            while not self.seen("Page.loadEventFired"):
                self.receive()

    def value(self, expression):
        result = self.call("Runtime.evaluate", expression=expression, returnByValue=True,
                           awaitPromise=True)
        if "exceptionDetails" in result:
            raise RuntimeError(result["exceptionDetails"])
        return result["result"].get("value")

    def texts(self, selector):
        return self.value(
            f"[...document.querySelectorAll({json.dumps(selector)})].map(each => each.textContent)")

    def press(self, *keys):
        for key in keys:
            self.call("Input.dispatchKeyEvent", type="keyDown", key=key, text=key if len(key) == 1 else "")
            self.call("Input.dispatchKeyEvent", type="keyUp", key=key)

    def in_view(self, selector):
        """The text and the middle of each element whose first line is there to be seen."""
        return self.value(f"""[...document.querySelectorAll({json.dumps(selector)})].flatMap(each => {{
            const box = each.getBoundingClientRect();
            const x = box.left + box.width / 2, y = box.top + Math.min(box.height / 2, 10);
            const isSeen = y > 0 && y < innerHeight && each.contains(document.elementFromPoint(x, y));
            return isSeen ? [{{text: each.textContent, x, y}}] : [];
        }})""")

    def visible(self, selector):
        return [each["text"] for each in self.in_view(selector)]

    def click(self, selector, text=""):
        target = next(each for each in self.in_view(selector) if text in each["text"])
        for kind in ("mousePressed", "mouseReleased"):
            self.call("Input.dispatchMouseEvent", type=kind, x=target["x"], y=target["y"],
                      button="left", clickCount=1)
        self.settle()

    def settle(self):
        """Waits for the events that following a link or closing a dialog has queued."""
        self.value("new Promise(done => requestAnimationFrame(() => setTimeout(done)))")

    def screenshot(self, path):
        path.write_bytes(base64.b64decode(self.call("Page.captureScreenshot")["data"]))
