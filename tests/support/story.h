#pragma once

#include <string>

namespace irstep::test {

/// Writes a trace without running LLVM. Its steps, on the function `f` unless they say otherwise:
///
///   0 input    `%a = mul %x, 2`, `%b = add %a, 0`, `call @g`, `ret %b`; also `helper` and a global
///   1 idle     nothing
///   2 flags    `%a` gains `nsw`
///   3 hoist    the call goes to the top
///   4 combine  `%a` is rebuilt as `shl`, and replaces `%b`
///   5 dce      on the module: deletes `helper`
///   6 isel     turns `f` into MIR
///   7 boom     crashes
void writeStory(const std::string& path);

} // namespace irstep::test
