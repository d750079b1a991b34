"""The page at /, in a real browser."""
import re
import signal

import harness
from browser import Browser
from endpoint_case import EndpointCase

# The colour of each text on the page, with the colour that lies behind it.
COLOURS = """[...document.querySelectorAll("body *")].filter(e => e.innerText && e.offsetParent).map(e => {
    let back = e;
    while (getComputedStyle(back).backgroundColor === "rgba(0, 0, 0, 0)")
        back = back.parentElement;
    return [getComputedStyle(e).color, getComputedStyle(back).backgroundColor];
})"""


def luminance(colour):
    """As the Web Content Accessibility Guidelines define it."""
    parts = [int(part) / 255 for part in re.findall(r"\d+", colour)]
    linear = [part / 12.92 if part <= 0.04045 else ((part + 0.055) / 1.055) ** 2.4 for part in parts]
    return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]


def contrast(colours):
    dark, light = sorted(map(luminance, colours))
    return (light + 0.05) / (dark + 0.05)


class Page(EndpointCase):
    @classmethod
    def setUpClass(cls):
        cls.browser = Browser()
        cls.addClassCleanup(cls.browser.close)

    def open(self, **screen):
        self.url = f"http://127.0.0.1:{self.port}/"
        self.browser.open(self.url, **screen)
        self.browser.wait_for("gpu2")

    def test_it_shows_the_rig_and_loads_nothing_from_outside(self):
        self.start_rig("-w", "north")
        self.open()
        self.assertRegex(self.browser.text("header"), "north\nneeds a look\n+equihash48_5 · up")
        self.assertRegex(self.browser.text("#totals"),
                         rf"(?s)[\d.]+ sol/s.*accepted\n+[1-9].*30[01] W.*{self.easy.url.split('/')[-1]}")
        self.assertRegex(self.browser.text("article"), r"(?s)^gpu0\nmining\n.*0000:00:00.0.*61 °C.*40%")
        self.assertRegex(self.browser.text("#problems"), "^gpu2 is unusable: .*MiB")
        harness.wait_until(lambda: self.browser.evaluate("byId('chart-area').getBBox().height") > 20)
        asked = {event["request"]["url"] for event in self.browser.events_named("Network.requestWillBeSent")}
        self.assertEqual(asked - {"data:,"},
                         {self.url + path for path in ("", "page.css", "page.js", "status", "history")})
        self.assertEqual(self.browser.events_named("Runtime.exceptionThrown"), [])
        self.assertEqual(self.browser.events_named("Log.entryAdded"), [])

    def test_a_throttled_card_is_found_at_a_glance(self):
        self.start_rig()
        self.open()
        self.set_sensor(0, "83 180500 100 core=900 memory=7000 limit=220000 generation=3 lanes=1 throttle=32")
        self.browser.wait_for("gpu0 is slowed by heat", "#problems")
        self.assertRegex(self.browser.text("article"),
                         r"(?s)^gpu0\nthrottled\n.*of 220 W.*900 MHz.*7000 MHz.*Limited by\sheat.*gen 3 x1")

    def test_it_is_readable_on_a_phone_in_light_and_dark(self):
        self.start_rig("-w", "a-rig-with-a-long-name-and-" + "W" * 40)
        self.set_gpus("good", "lie")
        for scheme in ("light", "dark"):
            self.open(width=320, height=640, scheme=scheme)
            self.assertEqual(self.browser.evaluate("document.documentElement.scrollWidth"), 320)
            colours = self.browser.evaluate(COLOURS)
            self.assertGreater(min(map(contrast, colours)), 4.5)
            self.assertEqual({luminance(back) < 0.5 for _, back in colours}, {scheme == "dark"})

    def test_text_stays_text(self):
        markup = "<img src=x onerror=alert(1)><b>"
        self.start_rig("-w", markup)
        self.open()
        self.assertEqual(self.browser.text("h1"), markup)
        # The same in every text of the status, wherever a miner got it from.
        self.assertEqual(self.browser.evaluate(f"""(async () => {{
            const marked = (key, value) => typeof value === "string" ? {markup!r} : value;
            draw(JSON.parse(await (await fetch("status")).text(), marked), await fetchJson("history"));
            return document.querySelectorAll("img, b").length;
        }})()"""), 0)

    def test_the_policy_stops_a_script_that_is_not_the_pages_own(self):
        self.start_rig()
        self.open()
        self.assertIsNone(self.browser.evaluate("""
            document.body.append(Object.assign(document.createElement("script"), {text: "window.ran = 1"}));
            window.ran"""))

    def test_it_says_when_the_miner_stops_answering_and_recovers(self):
        self.start_rig()
        self.open()
        self.adit.signal(signal.SIGSTOP)
        self.browser.wait_for("The miner does not answer. The figures below are from")
        self.assertEqual(self.browser.text("#health"), "no answer")
        self.adit.signal(signal.SIGCONT)
        harness.wait_until(lambda: "answer" not in self.browser.text())
        self.adit.stop()
        self.browser.wait_for("The miner does not answer")

    def test_a_site_that_points_its_name_at_the_rig_gets_nothing(self):
        self.start_rig("--api-host", "rig.example")
        self.browser.open(f"http://site.example:{self.port}/status")
        self.browser.wait_for("adit does not answer to this name")
        self.browser.open(f"http://rig.example:{self.port}/")
        self.browser.wait_for("gpu2")
