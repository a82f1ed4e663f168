"""The inputs of the benchmarks. Each function makes a file in a folder, unless it is there."""

import re
import subprocess
import sys
from pathlib import Path

STB_IMAGE = Path("/usr/include/stb/stb_image.h")
LIBCLC = Path("/usr/lib/clc/amdgcn-amd-amdhsa.bc")
UNOPTIMIZED = ["-O2", "-Xclang", "-disable-llvm-passes", "-S", "-emit-llvm"]
GPU_FUNCTIONS = 500
LOOPS = 300
MESSAGES = 6000

REGEX_SOURCE = """
#include <regex>
#include <string>

std::string rewrite(const std::string& text, const std::string& pattern) {
  const std::regex expression(pattern);
  std::smatch match;
  if (std::regex_match(text, match, expression))
    return match.str(0);
  return std::regex_replace(text, expression, "<$&>");
}
"""


def output_of(command: list[str], source: str = "") -> bytes:
    return subprocess.run(command, input=source.encode(), stdout=subprocess.PIPE, check=True).stdout


def require(path: Path) -> Path:
    if not path.is_file():
        sys.exit(f"{path} is not there: run scripts/install bench")
    return path


def stb_image(folder: Path, debug: bool = False, copies: int = 1) -> Path:
    path = folder / f"stb{'-g' if debug else ''}-x{copies}.ll"
    if path.exists():
        return path
    # Each copy has its own names, so that all of them link into one module.
    header = require(STB_IMAGE).read_text()
    sources = [
        "#define STB_IMAGE_IMPLEMENTATION\n" + re.sub(r"\bstbi_", f"stbi{copy or ''}_", header)
        for copy in range(copies)
    ]
    clang = ["clang-22", "-w", *UNOPTIMIZED, *(["-g"] if debug else []), "-xc", "-", "-o", "-"]
    modules = [output_of(clang, source) for source in sources]
    if copies == 1:
        path.write_bytes(modules[0])
        return path
    parts = [folder / f"part{copy}.ll" for copy in range(copies)]
    for part, module in zip(parts, modules):
        part.write_bytes(module)
    path.write_bytes(output_of(["llvm-link-22", "-S", *map(str, parts)]))
    for part in parts:
        part.unlink()
    return path


def regex(folder: Path) -> Path:
    path = folder / "regex.ll"
    if not path.exists():
        clang = ["clang++-22", *UNOPTIMIZED, "-xc++", "-", "-o", "-"]
        path.write_bytes(output_of(clang, REGEX_SOURCE))
    return path


def loops(folder: Path) -> Path:
    path = folder / "loops.ll"
    if not path.exists():
        body = "".join(f"for (int i = 0; i < n; ++i) g(k * {i + 3});\n" for i in range(LOOPS))
        source = f"void g(int);\nvoid f(int n, int k) {{\n{body}}}\n"
        clang = ["clang-22", *UNOPTIMIZED, "-fno-discard-value-names", "-xc", "-", "-o", "-"]
        path.write_bytes(output_of(clang, source))
    return path


def messages(folder: Path) -> Path:
    """Many functions, each of which adds a global when its printf becomes puts."""
    path = folder / "messages.ll"
    if not path.exists():
        functions = "".join(
            f'void f{i}(void) {{ printf("message {i}\\n"); }}\n' for i in range(MESSAGES)
        )
        clang = ["clang-22", *UNOPTIMIZED, "-xc", "-", "-o", "-"]
        path.write_bytes(output_of(clang, f"int printf(const char*, ...);\n{functions}"))
    return path


def gpu_library(folder: Path, scale: int = 1) -> Path:
    """Scalar and short vector functions from all over libclc, with what they call."""
    path = folder / f"gpu-x{scale}.bc"
    if path.exists():
        return path
    library = str(require(LIBCLC))
    symbols = output_of(["llvm-nm-22", "--defined-only", "--extern-only", library]).decode()
    names = [
        name
        for kind, name in (line.split()[-2:] for line in symbols.splitlines())
        if kind in "TW" and not re.search(r"Dv(8|16)_", name)
    ]
    count = min(GPU_FUNCTIONS * scale, len(names))
    chosen = [names[index * len(names) // count] for index in range(count)]
    keep = folder / "keep.txt"
    keep.write_text("\n".join(chosen))
    prune = ["-passes=internalize,globaldce", f"-internalize-public-api-file={keep}"]
    path.write_bytes(output_of(["opt-22", *prune, library, "-o", "-"]))
    keep.unlink()
    return path
