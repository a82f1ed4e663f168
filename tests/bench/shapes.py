"""Modules that are large in one way each. Every one has a function `f` that calls `@use`."""

from collections.abc import Callable, Iterator

Lines = Callable[[int], Iterator[str]]

PRELUDE = 'target triple = "x86_64-unknown-linux-gnu"\ndeclare void @use(i32)'
OPENING = "define void @f(i32 %n, ptr %p) {\nentry:\n  call void @use(i32 %n)"
CLOSING = "  ret void\n}"


def module(lines: Iterator[str]) -> str:
    return "\n".join([PRELUDE, *lines, ""])


def functions(count: int) -> Iterator[str]:
    """Each gains a string when its `printf` becomes `puts`."""
    yield "declare i32 @printf(ptr, ...)"
    for index in range(count):
        yield f'@text{index} = private unnamed_addr constant [8 x i8] c"{index:06}\\0A\\00"'
        yield f"define void @say{index}() {{"
        yield f"  call i32 (ptr, ...) @printf(ptr @text{index})\n{CLOSING}"
    yield f"{OPENING}\n{CLOSING}"


def globals_(count: int) -> Iterator[str]:
    """One function reads them all, and half of them turn out to be constant."""
    for index in range(count):
        yield f"@cell{index} = {'internal ' * (index % 2)}global i32 {index}"
    yield OPENING
    for index in range(count):
        yield f"  %v{index} = load i32, ptr @cell{index}\n  call void @use(i32 %v{index})"
    yield CLOSING


def callees(count: int) -> Iterator[str]:
    """All are inlined into one function."""
    for index in range(count):
        yield f"define internal void @leaf{index}(i32 %x) {{\n  %y = xor i32 %x, {index}"
        yield f"  call void @use(i32 %y)\n{CLOSING}"
    yield OPENING
    for index in range(count):
        yield f"  call void @leaf{index}(i32 %n)"
    yield CLOSING


def blocks(count: int) -> Iterator[str]:
    """A chain of branches."""
    yield OPENING
    for index in range(count):
        yield f"""  %v{index} = load i32, ptr %p
  %odd{index} = icmp sle i32 %v{index}, {index}
  br i1 %odd{index}, label %then{index}, label %next{index}
then{index}:
  %w{index} = mul i32 %v{index}, 8
  call void @use(i32 %w{index})
  br label %next{index}
next{index}:"""
    yield CLOSING


def block(count: int) -> Iterator[str]:
    """One long block, with something to fold all along it."""
    yield OPENING
    for index in range(count):
        yield f"""  %v{index} = load i32, ptr %p
  %w{index} = mul i32 %v{index}, 4
  %x{index} = sub i32 %w{index}, {index}
  call void @use(i32 %x{index})"""
    yield CLOSING


def loops(count: int) -> Iterator[str]:
    """Each has steps of its own. The values have no names, so each step renumbers the rest."""
    yield f"{OPENING}\n  br label %0"
    for index in range(count):
        ahead, head, i, more, body, scaled, after, done = range(7 * index, 7 * index + 8)
        yield f"""{ahead}:
  br label %{head}
{head}:
  %{i} = phi i32 [ 0, %{ahead} ], [ %{after}, %{body} ]
  %{more} = icmp slt i32 %{i}, %n
  br i1 %{more}, label %{body}, label %{done}
{body}:
  %{scaled} = mul i32 %n, {index + 3}
  call void @use(i32 %{scaled})
  %{after} = add nsw i32 %{i}, 1
  br label %{head}, !llvm.loop !{index}"""
    yield f"{7 * count}:\n{CLOSING}"
    for index in range(count):
        yield f"!{index} = distinct !{{!{index}}}"
