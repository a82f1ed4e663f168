#pragma once

#include <optional>
#include <string_view>

/// Tells the lines of a dump from others by their words, since indentation is easily lost. Each
/// function takes a line with no blanks around it.
namespace irstep::import {

bool isLabel(std::string_view line);
/// How far LLVM indents the line in the body of an IR function; none if it is no such line.
std::optional<std::size_t> indentOfInstruction(std::string_view line);
bool endsBlock(std::string_view line);
/// A line of a module that stands outside function bodies.
bool isGlobalLine(std::string_view line);
/// The first line of a module, a function or a loop.
bool opensCode(std::string_view line);

/// Takes the slot index that some passes have in front of a line of MIR, and one blank.
bool takeSlotIndex(std::string_view& line);
/// How far LLVM indents a line of MIR that is no instruction; none if it is no such line.
std::optional<std::size_t> indentOfMachineNote(std::string_view line);
/// An opcode can be any name. Unless `isInPlace`, it has to look like one.
bool isMachineInstruction(std::string_view line, bool isInPlace);

/// A diagnostic or a build tool's line, which may come at any time.
bool isMessage(std::string_view line);
/// Such as `At line:1 char:1`, with which Windows PowerShell, in any language, starts the note that
/// it puts below the first line of a program's standard error.
bool opensPowerShellNote(std::string_view line);
/// A line of code whose end is missing.
bool breaksOff(std::string_view line);

} // namespace irstep::import
