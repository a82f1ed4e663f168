"""Exports real runs, and reads the pages in a browser. Usage: page_test.py IRSTEP_CLI"""

import json
import re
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
FOLDS = """
define i1 @f(i32 %n) {
  %1 = mul i32 %n, %n
  %2 = add nsw i32 %n, 5
  %over = icmp sgt i32 %2, 10
  br label %3
3:
  ret i1 %over
}
"""
C_FILES = {
    "private headers/key.h": """#define HEADER_KEY 424242 /* private */
static inline int twice(int x) { return x * 2; } // private
""",
    "a.c": """// private
#include "key.h"
#define OWN_MACRO "private"
int ext(int, const char *);
int scale(int *p, int n) {
  int sum = 0;
  // private
  for (int i = 0; i < n; i++)
    sum += twice(p[i]) + ext(i, __FILE__); // <b>own</b>
  return sum;
}
int other(int a) { return a + 1; } // private
"""}
CHANGES = "td.added, td.removed, td.changed, td.moved"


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
    def setUp(self):
        browser.resize(1366, 768)

    def record(self, tool, *arguments, source=None):
        self.trace = folder / "run.irtrace"
        self.page = folder / "page.html"
        cli(tool, *arguments, "-o", folder / "out", f"--trace={self.trace}", input=source, check=False)

    def record_source(self):
        self.record("opt", "-passes=dce,instsimplify,instcombine", source=SOURCE)

    def record_kernel(self, *flags):
        self.record("llc", "-mtriple=amdgcn-amd-amdhsa", "-mcpu=gfx1100", *flags,
                    EXAMPLES / "saxpy-kernel.ll")

    def record_chain(self, length, is_dead):
        self.record("opt", "-passes=dce", source="define void @f(ptr %p, i32 %x) {\n" + "".join(
            f"  %dead{n} = xor i32 %x, {n}\n" if is_dead(n) else f"  store i32 {n}, ptr %p\n"
            for n in range(length)) + "  ret void\n}\n")

    def compile(self, *flags):
        """Gives IR whose every folder, comment and macro has a telling name."""
        home = folder / "private work"
        for name, text in C_FILES.items():
            (home / name).parent.mkdir(parents=True, exist_ok=True)
            (home / name).write_text(text)
        subprocess.run(["clang-22", "-g", "-O1", "-Xclang", "-disable-llvm-passes", "-S", "-emit-llvm",
                        "-DGIVEN=private", *flags, "-I", home / "private headers", home / "a.c"],
                       cwd=home, check=True)
        return home / "a.ll"

    def assert_nothing_private(self, *flags):
        page = cli("export", self.trace, *flags, "-o", "-").stdout
        data = json.dumps(json.loads(re.search('application/json">(.*?)</script>', page)[1]))
        data = re.sub(r"(= |\w, )private\b|\.private_segment|_private_|private_seg", "", data)
        self.assertEqual(re.findall(f".{{0,40}}(?:private|424242|twice\\(int|{folder.name[:-2]}).{{0,40}}", data), [])
        return data

    def go_to(self, name):
        browser.open(browser.value(
            f"[...document.querySelectorAll('nav a')].find(a => a.children[1].textContent === '{name}').href"))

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
        browser.open(self.page.as_uri() + "#step=x")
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
        self.record_kernel()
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

    def test_steps_on_one_loop_of_many_leave_the_rest_right(self):
        loops = "".join(f"""{n}:
  %{n + 1} = phi i32 [ 0, %{n - 5} ], [ %{n + 4}, %{n + 3} ]
  %{n + 2} = icmp slt i32 %{n + 1}, %n
  br i1 %{n + 2}, label %{n + 3}, label %{n + 5}
{n + 3}:
  %k{n} = mul i32 %n, {n}
  call void @g(i32 %k{n})
  %{n + 4} = add i32 %{n + 1}, 1
  br label %{n}, !llvm.loop !{n}
""" for n in range(5, 125, 5))
        nodes = "".join(f"!{n} = distinct !{{!{n}}}\n" for n in range(5, 125, 5))
        self.record("opt", "-passes=loop-mssa(licm),loop(loop-rotate)", "--remarks", source=(
            "declare void @g(i32)\ndefine void @f(i32 %n) {\n  br label %5\n" + loops +
            "125:\n  ret void\n}\n" + nodes))
        self.compare_with_the_trace()
        self.assertGreater(len(browser.texts("nav a")), 40)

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
            shown = " ".join(browser.texts("#outcomes, #decisions p"))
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

        for size in [(390, 760), (1024, 768)]:
            browser.resize(*size)
            self.assertIn("PLEASE submit a bug report", browser.visible("#output")[0])
            self.assertIn("define i32 @first(i32 %0) {", browser.visible("td"))
        self.assertNotIn("--trace", browser.texts("#output")[0])

    def test_shows_how_a_twin_differs(self):
        self.record_kernel("--decision-limit=0")
        self.open()
        self.assertIn("≠", browser.texts("nav small"))
        self.go_to("si-fold-operands")
        self.assertEqual(browser.visible("#outcomes b"), ["≠ Differs from LLVM"])
        self.assertIn("Ours  %19:sreg_32 = S_MOV_B32 1023", browser.texts(".verdict code"))
        self.assertTrue(any(line.startswith("LLVM") and ", 1023," in line
                            for line in browser.texts(".verdict code")))

    def test_counts_the_refusals_and_lists_them_alone(self):
        self.record_kernel()
        self.open()
        self.go_to("si-fold-operands")
        step = int(self.title()[0])
        outcomes = [each["outcome"] for each in map(json.loads, cli(
            "decisions", self.trace, "--function=saxpy", "--json").stdout.splitlines()) if each["step"] == step]
        self.assertEqual(browser.visible("#outcomes button"),
                         [f"✓ {outcomes.count('applied')} applied", f"✗ {outcomes.count('refused')} refused"])
        self.assertEqual(browser.visible("#decisions .refused"), [])
        browser.click("#outcomes button", "refused")
        self.assertEqual(browser.texts("#decisions b"), ["✗ Refused"] * outcomes.count("refused"))
        self.assertTrue(browser.visible("#decisions .refused"))
        browser.press("r")
        self.assertEqual(len(browser.texts("#decisions b")), len(outcomes))

    def test_says_where_a_log_cannot_tell_the_pass(self):
        self.record_source()
        log = subprocess.run(["opt-22", "-passes=dce,instsimplify,instcombine", "-disable-output",
                              "-print-after=dce,instcombine"], input=SOURCE, text=True, check=True,
                             capture_output=True).stderr
        (folder / "run.log").write_text(log)
        cli("import", folder / "run.log", f"--trace={self.trace}")
        self.open("--function=first")
        self.assertEqual(browser.visible("#command, #doubt"), ["Imported from a log"])
        browser.press("End")
        self.assertIn("log", browser.visible("#doubt")[0])
        self.assertIn("?", browser.texts("nav a[aria-current] small"))

    def test_a_link_to_another_function_shows_none(self):
        self.record_source()
        self.open()
        browser.open(self.page.as_uri() + "#function=untouched&step=1")
        self.assertEqual(browser.visible("h1, td, nav a"), ["This page does not have “untouched”"])
        browser.press("ArrowRight", "End", "n", "u", "r", "+", "s", "s")
        browser.click("#missing button")
        browser.click("#functions a", "first")
        self.assertEqual((browser.texts("#name"), self.title()), (["first"], ["0", "input"]))

    def test_only_size_limits_a_page_and_it_names_the_rest(self):
        def record(count, text):
            self.record("opt", "-passes=dce", source="".join(
                f'define void @f{n}() {{\n %x = add i8 1, 1\n call void asm "{n}{text}", ""()\n ret void\n}}\n'
                for n in range(count)))
        record(300, "")
        self.assertEqual(self.open().stderr, "")
        browser.press("f")
        self.assertEqual(len(browser.texts("#functions a")), 300)
        record(103, "x" * 100_000)
        self.assertRegex(self.open().stderr, "100 of 103 functions.*Left out: f100, f101, f102\n")
        self.assertIn("100 of 103 functions", browser.visible("#notices p")[0])
        browser.click("#notices button")
        self.assertEqual(browser.visible("#functions p ~ a"), ["f100", "f101", "f102"])
        browser.click("#functions a", "f101")
        self.assertRegex(browser.visible("#missing")[0], "does not have “f101”.*size limit")

    def test_typing_filters_the_functions_and_runs_no_shortcut(self):
        self.record_source()
        self.open()
        theme = browser.value("document.documentElement.className")
        browser.click("#name")
        self.assertEqual(browser.visible("#functions a"), ["first", ODD_NAME])
        browser.press(*"script", "End")
        self.assertEqual(browser.visible("#functions a"), [ODD_NAME])
        self.assertEqual(browser.value("document.documentElement.className"), theme)
        browser.press("Escape", "ArrowRight")
        self.assertEqual((browser.texts("#name"), self.title()), (["first"], ["1", "dce"]))
        self.assertTrue(browser.visible("nav a"))
        browser.press("f", "ArrowDown", "Enter")
        browser.settle()
        self.assertEqual(browser.texts("#name"), [ODD_NAME])

    def test_every_step_opens_on_a_change(self):
        self.record_kernel()
        for size, keys in [((1024, 768), "++++"), ((1024, 768), "+" * 8), ((390, 760), "")]:
            browser.resize(*size)
            self.open()
            browser.press(*keys)
            changing = 0
            for _ in browser.texts("nav a"):
                if browser.texts(CHANGES):
                    changing += 1
                    self.assertTrue(browser.visible(CHANGES), (size, keys, self.title()))
                browser.press("ArrowRight")
            self.assertGreater(changing, 20)

    def test_n_and_p_reach_every_change_and_u_hides_none(self):
        dead = [2000, 2001, 4000, *range(6000, 6060), 8000]
        self.record_chain(8100, dead.__contains__)
        self.open()
        browser.press("ArrowRight")
        for _ in ("folded", "unfolded"):
            seen = set(browser.visible("td.removed"))
            self.assertIn("  %dead2000 = xor i32 %x, 2000", seen)
            for _ in range(8):
                browser.press("n")
                seen.update(browser.visible("td.removed"))
            self.assertEqual(seen, {f"  %dead{n} = xor i32 %x, {n}" for n in dead})
            self.assertEqual(browser.visible("#change"), ["Change 4 of 4"])
            browser.press("p", "p", "p", "u")

    def test_n_goes_on_past_an_instalment(self):
        self.record_chain(1600, lambda n: n < 1550 or n == 1599)
        self.open()
        browser.press("ArrowRight")
        self.assertEqual(browser.texts("td.fold"), ["⋯ 103 more lines, 52 of them changed ⋯"])
        browser.value("document.querySelector('td.fold').scrollIntoView()")
        browser.press(*"nnnnn")
        self.assertIn("  %dead1599 = xor i32 %x, 1599", browser.visible("td.removed"))

    def test_a_phone_has_a_unified_diff_and_the_steps(self):
        self.record_source()
        browser.resize(390, 760)
        self.open()
        self.assertEqual(browser.visible("nav a"), [])
        browser.click("#place")
        browser.click("nav a", "instsimplify")
        self.assertEqual(browser.visible("nav a"), [])
        self.assertEqual(browser.visible("td"), [
            "define i32 @first(i32 %0) {", "  %2 = add i32 %0, 0", "  %3 = mul i32 %2, 2",
            "  %2 = mul i32 %0, 2", "  ret i32 %2", "}"])
        self.assertGreater(browser.value("document.querySelector('td.changed').offsetWidth"), 370)
        self.assertEqual(browser.value("document.documentElement.scrollWidth"), 390)
        self.assertTrue(browser.visible("#command"))

    def test_a_phone_on_its_side_keeps_most_of_the_screen_for_code(self):
        self.record_kernel()
        browser.resize(844, 340)
        self.open()
        self.go_to("si-fold-operands")
        self.assertGreater(browser.value("codeArea().bottom - codeArea().top"), 200)
        self.assertEqual(browser.visible("#decisions p"), [])
        browser.click("#outcomes button", "refused")
        self.assertTrue(browser.visible("#decisions .refused"))
        browser.press("r")
        self.assertEqual(browser.visible("#decisions p"), [])
        browser.click("#more")
        self.assertEqual(len(browser.visible("#note, #decisions .verdict")), 2)

    def test_no_two_functions_become_one(self):
        names = ["github.com/a/pkg.F", "github.com/b/pkg.F", "/home/ann/a/f.c:g", "/home/ann/b/f.c:g"]
        self.record("opt", "-passes=dce", source="".join(
            f'define i8 @"{name}"() {{\n ret i8 {n}\n}}\n' for n, name in enumerate(names)))
        self.open()
        for n, name in enumerate([*names[:2], "…/f.c:g", "…2/f.c:g"]):
            browser.press("f")
            browser.click("#functions a", name)
            self.assertEqual(browser.texts("td:not(.gap)")[:2], [f'define i8 @"{name}"() {{', f"  ret i8 {n}"])

    def test_the_header_has_the_users_command(self):
        source = folder / "my f.ll"
        source.write_text(SOURCE)
        (folder / "edit-1").write_text("define void @untouched() {\n  unreachable\n}\n")
        for words, expected in [
                (["opt", "-passes=function(dce)", source, "-disable-output", "--pass-timeout=60", "--remarks",
                  "--skip=2", f"--replace=1:{folder}/edit-1"],
                 "opt -passes='function(dce)' --skip=2 --replace=1:edit-1 'my f.ll'"),
                (["llc", "--opt=O2", "-mtriple=x86_64", "-I", folder, source],
                 "opt -O2 'my f.ll' | llc -mtriple=x86_64 -I …")]:
            self.record(*words)
            self.open()
            self.assertEqual(browser.texts("#command")[0].split(" · ")[0], expected)

    def test_no_target_leaks_source_or_folders(self):
        embed = ["-gdwarf-5", "-gembed-source", "-fdebug-macro", "-grecord-command-line"]
        for target, flags in [
                ("x86_64-linux-gnu", [*embed, "-frecord-command-line", "-fembed-bitcode=marker"]),
                ("x86_64-linux-gnu", [*embed, "-fdebug-compilation-dir=/private/other"]),
                ("amdgcn-amd-amdhsa", [*embed, "-nogpulib"]), ("bpf", embed),
                ("x86_64-pc-windows-msvc", ["-gcodeview"]), ("arm64-apple-macos", []),
                ("powerpc64-ibm-aix", ["-frecord-command-line"]), ("nvptx64", embed)]:
            with self.subTest(target):
                self.record("llc", "--opt=O2", "--remarks", self.compile("-target", target, *flags))
                self.assertIn('"language": "assembly"', self.assert_nothing_private())
                # The last is how NVPTX spells the start of a folder in a debug section.
                self.assertNotIn(".b8 47", self.assert_nothing_private("--function=<globals>"))

    def test_neither_do_logs_mir_and_failures(self):
        source = self.compile("-target", "x86_64", "-gembed-source", "-fdebug-macro", "-frecord-command-line")
        mir = source.with_suffix(".mir")
        self.record("opt", "-passes=sroa,trigger-crash-function", source)
        self.assertIn("Stack dump", self.assert_nothing_private())
        subprocess.run(["llc-22", "-stop-after=finalize-isel", source, "-o", mir], check=True)
        self.record("llc", "-start-after=finalize-isel", mir)
        self.assert_nothing_private()
        self.assert_nothing_private("--function=<globals>")
        bitcode = folder / "a.bc"
        subprocess.run(["llvm-as-22", source, "-o", bitcode], check=True)
        self.record("opt", "-passes=sroa", bitcode)
        self.assert_nothing_private("--function=<globals>")
        with source.with_suffix(".log").open("w") as log:
            subprocess.run(["opt-22", "-O1", "-print-changed", "-print-module-scope", "-disable-output",
                            source], stderr=log, check=True)
        cli("import", log.name, f"--trace={self.trace}")
        self.assert_nothing_private()
        self.assert_nothing_private("--function=<globals>")

    def test_a_log_from_elsewhere_keeps_its_strings_but_not_its_folders(self):
        log = subprocess.run(["opt-22", "-passes=dce", "-print-changed", "-disable-output"], text=True,
                             check=True, capture_output=True, input=SOURCE + """
            @file = constant [17 x i8] c"/srv/private/a.c\\00"
            @device = constant [9 x i8] c"/dev/null"
            """).stderr
        (folder / "run.log").write_text(log)
        self.trace = folder / "run.irtrace"
        cli("import", folder / "run.log", f"--trace={self.trace}")
        self.assertIn("/dev/null", self.assert_nothing_private("--function=<globals>"))

    def test_with_source_has_the_functions_own_lines(self):
        self.record("llc", "--opt=O1", self.compile("-target", "x86_64", "-gembed-source"))
        self.assert_nothing_private("--function=scale", "--with-source")
        self.open("--function=scale")
        self.assertEqual(browser.visible("#source"), [])
        self.open("--function=scale", "--with-source")
        lines = C_FILES["a.c"].splitlines()
        self.assertEqual(browser.texts("#lines p"), [f"{n}{lines[n - 1]}" for n in (5, 6, 8, 9, 10, 11)])
        self.go_to("inline")
        self.assertEqual(browser.visible("#lines .touched"), ["9" + lines[8]])
        browser.press("End")
        browser.click("#lines p", "twice")
        self.assertTrue(any("call" in line for line in browser.texts("tr.linked")))
        self.record_source()
        self.assertIn("no source lines", self.open("--with-source").stderr)

    def test_lines_that_many_steps_leave_alone_keep_their_source(self):
        loops = "".join(f"for (int i = 0; i < n; ++i) g({100 + line});\n" for line in range(2, 22))
        (folder / "loops.c").write_text("void g(int); void f(int n) {\n" + loops + "}\n")
        subprocess.run(["clang-22", "-g", "-gembed-source", "-O1", "-Xclang", "-disable-llvm-passes",
                        "-S", "-emit-llvm", "loops.c"], cwd=folder, check=True)
        self.record("opt", "-passes=sroa,loop(loop-rotate)", folder / "loops.ll")
        for flags in ([], ["--hide-debug"]):
            self.open("--with-source", *flags)
            browser.press("u")
            browser.press("End")
            for number in (102, 111, 121):
                browser.value("[...document.querySelectorAll('#lines p')]"
                              f".find(line => line.textContent.includes('g({number})')).click() ?? 0")
                calls = re.findall(r"@g\(i32 noundef (\d+)", " ".join(browser.texts("tr.linked")))
                self.assertEqual(set(calls), {str(number)})

    def rewrites(self, *flags):
        result = cli("rewrites", self.trace, "--json", *flags, check=False)
        if "static archives" in result.stderr:
            self.skipTest(result.stderr)
        result.check_returncode()
        return [json.loads(line) for line in result.stdout.splitlines()]

    def test_a_step_opens_into_its_rewrites(self):
        self.record("opt", "-passes=instcombine,simplifycfg", source=FOLDS)
        rewrites = self.rewrites("--step=1")
        self.open()
        browser.press("ArrowRight", "i")
        self.assertEqual((self.title(), browser.visible("#inside")), (["1", "instcombine"], []))
        self.open("--rewrites")
        browser.press("ArrowRight")
        browser.click("#inside", f"Step inside: {len(rewrites)} rewrites")
        for each in rewrites:
            self.assertEqual(self.title()[2], f"rewrite {each['rewrite']} of {len(rewrites)}")
            self.assertEqual(browser.visible("#by code"), [each["by"]])
            self.assertEqual(browser.texts("#stack li"), each["stack"])
            shown = cli("show", self.trace, "--step=1", "--function=f", f"--rewrite={each['rewrite']}").stdout
            self.assertEqual([line for line in browser.texts("td:last-child:not(.gap)") if line.strip()],
                             [line for line in shown.splitlines() if line])
            browser.press("ArrowRight")
        self.assertEqual((self.title(), browser.texts("nav div a")), (["2", "simplifycfg"], []))

        browser.press("ArrowLeft", "i")
        browser.click("nav div a", "foldICmpAddConstant")
        self.assertEqual(browser.texts(CHANGES), ["  %over = icmp sgt i32 %1, 10", "  %over = icmp sgt i32 %n, 5"])
        self.assertEqual(browser.visible("#stack li"), [])
        browser.press("c")
        self.assertEqual(browser.visible("#stack b"), ["InstCombinerImpl::foldICmpAddConstant"])
        browser.press("End")
        browser.open(browser.value("location.href"))
        self.assertEqual(self.title()[2], f"rewrite {len(rewrites)} of {len(rewrites)}")
        for keys in (["Escape"], ["i", "o"], ["i", "End", "Home", "ArrowLeft"]):
            browser.press(*keys)
            self.assertEqual(self.title(), ["1", "instcombine"])
        for wrong in ("999", "-1", "x", "1.5"):
            browser.open(f"{self.page.as_uri()}#function=f&step=1&rewrite={wrong}")
            self.assertEqual(self.title(), ["1", "instcombine"])

    def test_rewrites_of_machine_code_end_where_their_step_does(self):
        self.record_kernel()
        self.rewrites()
        self.open("--rewrites")
        self.assertEqual(browser.value("""view.fn.steps.flatMap((step, index) => {
            const after = rewrite => {
                go(view.fn, index, rewrite);
                return diff.rows.flatMap(row => row.right?.text.replace(/[!#]\\d+/g, "") ?? []).join("\\n");
            };
            const changes = step.counts?.some(Boolean);
            return changes && (!step.rewrites || after(0) !== after(step.rewrites.length)) ? [step.pass] : [];
        })"""), [])

    def test_rewrites_of_a_long_function_show_all_its_lines(self):
        body = "".join(f"  %{2 * n + 1} = mul i32 %n, {2 << n % 9}\n  %{2 * n + 2} = add i32 %{2 * n + 1}, 0\n"
                       f"  call void @g(i32 %{2 * n + 2})\n" for n in range(40))
        source = f"declare void @g(i32)\ndefine void @f(i32 %n) {{\n{body}  ret void\n}}"
        for command in (["opt", "-passes=instcombine"], ["llc", "-mtriple=x86_64", "-o", "-"]):
            self.record(*command, source=source)
            rewrites = self.rewrites("--function=f")
            self.open("--rewrites", "--function=f")
            for each in rewrites[5::len(rewrites) // 12]:
                step, number = each["step"], each["rewrite"]
                shown = cli("show", self.trace, f"--step={step}", "--function=f", f"--rewrite={number}").stdout
                self.assertEqual(browser.value(f"""(() => {{
                    go(view.fn, view.fn.steps.findIndex(each => each.step === {step}), {number});
                    return diff.rows.flatMap(row => row.right?.text.trim() || []);
                }})()"""), [line.strip() for line in shown.splitlines() if line.strip()])

    def test_with_rewrites_only_relatives_share_a_row(self):
        self.record("llc", "-mtriple=aarch64", source="""
            define i32 @f(i32 %x, i32 %y) {
              %product = mul i32 %x, %y
              ret i32 %product
            }""")
        self.rewrites()
        self.open("--rewrites")
        self.assertIn("MADDWrrr", browser.value("""(() => {
            go(view.fn, view.fn.steps.findIndex(step => step.language === "mir"));
            return diff.rows.find(row => row.left?.text.includes("= mul")).right.text;
        })()"""))

    def test_rewrites_of_our_passes_have_their_decisions(self):
        self.record("opt", "-passes=irstep-dxil-prepare", source="""
            target triple = "dxil-pc-shadermodel6.6-compute"
            define i32 @f(float %x) {
              %slot = alloca float
              store float %x, ptr %slot
              %bits = load i32, ptr %slot
              ret i32 %bits
            }""")
        self.rewrites()
        self.open("--rewrites")
        browser.press("ArrowRight", "i")
        self.assertEqual(browser.visible("#decisions code"), ["store float %x, ptr %slot, align 4"])
        browser.press("ArrowRight")
        self.assertEqual(browser.visible("#decisions code"), ["%bits = load i32, ptr %slot, align 4"])

    def test_rewrites_leak_nothing(self):
        source = self.compile("-target", "x86_64", "-gembed-source", "-fdebug-macro", "-frecord-command-line")
        self.record("llc", "--opt=O2", source)
        self.rewrites()
        self.assertIn("InstCombinerImpl", self.assert_nothing_private("--rewrites"))
        self.assert_nothing_private("--rewrites", "--function=scale", "--with-source")
        self.assert_nothing_private("--rewrites", "--function=<globals>")

    def test_rewrites_past_the_limit_are_counted(self):
        self.record_chain(3000, lambda n: True)
        count = len(self.rewrites())
        self.assertIn(f"0 of its steps' {count} rewrites", self.open("--rewrites").stderr)
        browser.press("ArrowRight", "i")
        self.assertEqual(self.title(), ["1", "dce"])
        self.assertIn(f"the {count} rewrites", browser.visible("#caveat")[0])

    def test_a_refusal_or_a_failed_write_loses_nothing(self):
        self.record_source()
        earlier = cli("export", self.trace, "-o", "-").stdout + "earlier"
        self.page.write_text(earlier)
        recorded = self.trace.read_bytes()
        (folder / "link.html").symlink_to(self.trace)
        files = set(folder.iterdir())
        small = {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))}
        for flags, options, cause in [
                (["-o", self.trace], {}, "it is an input"),
                (["-o", folder / "link.html"], {}, "it is an input"),
                (["-o", folder], {}, "not a regular file"),
                (["-o", folder / "none/page.html"], {}, "No such file"),
                (["-o", self.page, "--function=none"], {}, "none"),
                (["-o", self.page], small, "File too large")]:
            result = cli("export", self.trace, *flags, check=False, **options)
            self.assertEqual(result.returncode, 2)
            self.assertIn(cause, result.stderr)
        self.assertEqual((self.trace.read_bytes(), self.page.read_text()), (recorded, earlier))
        self.assertEqual(set(folder.iterdir()), files)


if __name__ == "__main__":
    unittest.main()
