"""Exports real runs, and reads the pages in a browser. Usage: page_test.py IRSTEP_CLI"""

import json
import resource
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from browser import Browser

CLI = sys.argv.pop(1)
EXAMPLES = Path(__file__).resolve().parents[3] / "resources/examples"
ODD_NAME = "</script><script>window.ran=1</script><!-- <img src=x> & é #step=9"
SOURCE = f"""
define i32 @first(i32 %0) {{
  %2 = mul i32 %0, %0
  %3 = add i32 %0, 0
  %4 = mul i32 %3, 2
  ret i32 %4
}}
define i32 @"{ODD_NAME}"(i32 %"<b>") {{
  %kept = or i32 %"<b>", 0
  ret i32 %kept
}}
define void @untouched() {{
  ret void
}}
"""


def cli(*arguments, check=True, **options):
    return subprocess.run([CLI, *map(str, arguments)], capture_output=True, text=True, check=check,
                          **options)


def setUpModule():
    global folder, browser
    scratch = tempfile.TemporaryDirectory(suffix=" é", ignore_cleanup_errors=True)
    unittest.addModuleCleanup(scratch.cleanup)
    folder = Path(scratch.name)
    browser = Browser(folder / "profile")
    unittest.addModuleCleanup(browser.close)


class PageTest(unittest.TestCase):
    def record(self, tool, *arguments, source=None):
        self.trace = folder / "run.irtrace"
        self.page = folder / "page.html"
        cli(tool, *arguments, "-o", folder / "out", f"--trace={self.trace}", input=source, check=False)

    def record_source(self):
        self.record("opt", "-passes=dce,instsimplify,instcombine", source=SOURCE)

    def open(self, *flags):
        result = cli("export", self.trace, *flags, "-o", self.page)
        browser.open(self.page.as_uri())
        return result

    def title(self):
        return browser.texts("#title > span")

    def tearDown(self):
        self.assertEqual(browser.seen("Runtime.exceptionThrown"), [])

    def test_steps_by_keyboard_and_marks_tokens(self):
        self.record_source()
        self.open()
        self.assertEqual(browser.texts("option"), ["first", ODD_NAME])
        self.assertEqual(self.title(), ["0", "input"])
        browser.press("ArrowLeft", "ArrowRight")
        self.assertEqual(self.title(), ["1", "dce"])
        self.assertEqual(browser.texts("td.removed"), ["  %2 = mul i32 %0, %0"])
        self.assertEqual(browser.texts("td.removed .opcode"), ["mul"])
        self.assertTrue(browser.texts("#note")[0])
        browser.press("PageDown")
        self.assertEqual(browser.texts("td.changed mark"), ["%2", "%0"])
        browser.press("End", "ArrowRight")
        self.assertEqual(self.title(), ["3", "instcombine"])
        browser.press("Home")
        self.assertEqual(self.title(), ["0", "input"])

    def test_text_stays_text_and_nothing_is_fetched(self):
        self.record_source()
        self.open("--function=" + ODD_NAME)
        browser.press("ArrowRight")
        self.assertEqual(browser.texts("#name"), [ODD_NAME])
        self.assertIn('  %kept = or i32 %"<b>", 0', browser.texts("td.removed"))
        self.assertIsNone(browser.value("window.ran"))
        self.assertEqual(len(browser.texts("script, img, td b")), 2)
        self.assertEqual(browser.seen("Log.entryAdded"), [])
        self.assertEqual([each["request"]["url"] for each in browser.seen("Network.requestWillBeSent")],
                         [self.page.as_uri()])

    def test_the_policy_lets_no_other_script_run(self):
        self.record_source()
        cli("export", self.trace, "-o", self.page)
        self.page.write_text(self.page.read_text().replace("</body>", "<script>window.ran=1</script>"))
        browser.open(self.page.as_uri())
        self.assertEqual(self.title(), ["0", "input"])
        self.assertIsNone(browser.value("window.ran"))

    def test_the_address_leads_back_to_the_step(self):
        self.record_source()
        self.open()
        browser.press("]", "ArrowRight")
        browser.open(browser.value("location.href"))
        self.assertEqual((browser.texts("#name"), self.title()[1]), ([ODD_NAME], "instsimplify"))
        browser.open(self.page.as_uri() + "#step=2")
        self.assertEqual(self.title(), ["2", "instsimplify"])
        browser.open(self.page.as_uri() + "#function=%&step=x")
        self.assertEqual(self.title(), ["0", "input"])

    def test_follows_the_readers_theme(self):
        self.record_source()
        backgrounds = []
        for scheme in ("dark", "light"):
            browser.call("Emulation.setEmulatedMedia",
                         features=[{"name": "prefers-color-scheme", "value": scheme}])
            self.open()
            backgrounds.append(browser.value("getComputedStyle(document.documentElement).backgroundColor"))
        self.assertNotEqual(*backgrounds)
        browser.press("t")
        self.assertEqual(browser.value("getComputedStyle(document.documentElement).backgroundColor"),
                         backgrounds[0])

    def test_every_state_and_decision_is_the_traces(self):
        self.record("llc", "-mtriple=amdgcn-amd-amdhsa", "-mcpu=gfx1100", EXAMPLES / "saxpy-kernel.ll")
        self.assertGreater(self.compare_with_the_trace(), 0)

    def test_renumbered_lines_are_shared_and_shown_right(self):
        def size(passes):
            chain = "".join(f"  %{n} = xor i32 %{n - 1}, {n}\n" for n in range(4, 300))
            self.record("opt", "-passes=" + passes, source=(
                "define i32 @f(i32 %0) {\n  %2 = mul i32 %0, %0\n  %3 = mul i32 %0, 7\n" + chain +
                "  br label %300\n300:\n  ret i32 %299\n}\n"))
            return len(cli("export", self.trace, "-o", "-").stdout)
        unchanged = size("verify")
        self.assertLess(size("dce") - unchanged, 1000)
        self.compare_with_the_trace()

    def compare_with_the_trace(self):
        """Gives the number of decisions that had a twin."""
        self.open()
        function = "--function=" + browser.texts("#name")[0]
        decisions = [json.loads(line) for line in
                     cli("decisions", self.trace, function, "--json").stdout.splitlines()]
        browser.press("u")
        verdicts = 0
        for _ in browser.texts("nav a"):
            step = int(self.title()[0])
            expected = cli("show", self.trace, function, f"--step={step}", "--definitions").stdout
            self.assertEqual([line.rstrip() for line in browser.texts("td:last-child:not(.gap)")],
                             [line.rstrip() for line in expected.splitlines()], step)
            shown = " ".join(browser.texts("#decisions p"))
            for decision in decisions:
                if decision["step"] == step:
                    self.assertIn(decision["reason"], shown)
                    if decision["agrees"] is not None:
                        self.assertEqual("Agrees with LLVM" in shown, decision["agrees"])
                        verdicts += 1
            browser.press("ArrowRight")
        return verdicts

    def test_shows_a_failure(self):
        self.record("opt", "-passes=dce,trigger-crash-function", source=SOURCE)
        self.open()
        self.assertIn("trigger-crash-function", browser.texts(".failure")[0])
        browser.open(browser.value("document.querySelector('.failure a').href"))
        self.assertEqual(self.title(), ["2", "trigger-crash-function"])
        self.assertIn("failed", browser.texts("#title small"))

    def test_says_what_is_past_the_limit(self):
        self.record("opt", "-passes=dce", source="".join(
            f"define void @f{number}() {{\n %x = add i8 1, 1\n ret void\n}}\n" for number in range(203)))
        self.assertIn("200 of 203 functions", self.open().stderr)
        self.assertIn("200 of 203 functions", browser.texts("#notices")[0])

    def test_a_refusal_or_a_failed_write_loses_nothing(self):
        self.record_source()
        self.page.write_text("earlier")
        recorded = self.trace.read_bytes()
        (folder / "link.html").symlink_to(self.trace)
        files = set(folder.iterdir())
        small = {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))}
        for flags, options, cause in [
                (["-o", self.trace], {}, "it is a trace"),
                (["-o", folder / "link.html"], {}, "it is a trace"),
                (["-o", folder], {}, "not a regular file"),
                (["-o", folder / "none/page.html"], {}, "No such file"),
                (["-o", self.page, "--function=none"], {}, "none"),
                (["-o", self.page], small, "File too large")]:
            result = cli("export", self.trace, *flags, check=False, **options)
            self.assertEqual(result.returncode, 2)
            self.assertIn(cause, result.stderr)
        self.assertEqual((self.trace.read_bytes(), self.page.read_text()), (recorded, "earlier"))
        self.assertEqual(set(folder.iterdir()), files)


if __name__ == "__main__":
    unittest.main()
