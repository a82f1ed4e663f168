#pragma once

#include "app/cli/commands.h"

#include <cstdint>
#include <exception>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace irstep::cli {

/// Ends a subcommand that was asked for `--help`.
class HelpShown : public std::exception {};

/// The options of one subcommand. It keeps CLI11, which is slow to compile, in one file.
/// A name without dashes is positional. An option is required unless its value is an `optional`.
class Parser {
public:
  explicit Parser(const Invocation& invocation);
  ~Parser();
  Parser(const Parser&) = delete;
  Parser& operator=(const Parser&) = delete;

  void add(const char* name, std::string& value, const char* help);
  void add(const char* name, std::optional<std::string>& value, const char* help);
  void add(const char* name, std::uint32_t& value, const char* help);
  void add(const char* name, std::optional<std::uint32_t>& value, const char* help,
           std::uint32_t least = 0);
  /// May be given any number of times.
  void add(const char* name, std::vector<std::string>& values, const char* help);
  void add(const char* name, bool& flag, const char* help);

  /// Fills the values in. Throws on bad usage, and `HelpShown` after printing the help.
  void parse();

private:
  struct State;
  std::unique_ptr<State> state_;
  std::span<char*> arguments_;
};

} // namespace irstep::cli
