"""scripts/layers accepts right includes, and rejects each kind of wrong one."""

import subprocess
import tempfile
import unittest
from pathlib import Path

SCRIPT = Path(__file__).parents[1] / "scripts/layers"
RIGHT = {
    "core/text/t.h": "<string>",
    "core/trace/t.h": '"core/text/t.h"',
    "core/record/capture/c.h": "<llvm/IR/Module.h>",
    "core/record/driver/d.h": '"core/record/capture/c.h"',
    "tests/t.h": "<string>",
    "ui/base/b.h": "<QWidget>",
    "ui/session/s.h": '"core/trace/t.h"',
    "ui/features/one/o.h": '"ui/session/s.h"',
}


def check(planted):
    with tempfile.TemporaryDirectory() as root:
        for name, header in (RIGHT | planted).items():
            path = Path(root, name)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(f"#include {header}\n")
        return subprocess.run([SCRIPT, root], capture_output=True, text=True)


class Layers(unittest.TestCase):
    def test_right_includes_pass(self):
        self.assertEqual(check({}).returncode, 0)

    def test_a_wrong_include_fails_and_is_named(self):
        for name, header, complaint in [
            ("ui/base/x.cpp", '"core/trace/t.h"', "may not include"),
            ("ui/base/x.cpp", '"../session/s.h"', "from the root"),
            ("ui/session/x.cpp", "<QtWidgets/QTreeView>", "no widgets"),
            ("core/trace/x.cpp", '"tests/t.h"', "may not include"),
            ("core/trace/x.cpp", "<llvm-c/Core.h>", "may not include"),
            ("ui/features/two/x.cpp", '"ui/features/one/o.h"', "may not include"),
            ("ui/window/x.cpp", '"ui/features/one/o.h"', "may not include"),
            ("ui/features/one/x.cpp", "<llvm/IR/Module.h>", "may not include"),
            ("core/trace/x.cpp", "<QString>", "may not include"),
            ("core/record/capture/x.cpp", '"core/record/driver/d.h"', "circle"),
            ("core/new/x.cpp", "<string>", "no layer"),
        ]:
            with self.subTest(name=name, header=header):
                result = check({name: header})
                self.assertEqual(result.returncode, 1)
                self.assertIn(name, result.stderr)
                self.assertIn(complaint, result.stderr)


unittest.main()
