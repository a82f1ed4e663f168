#include "app/cli/parser.h"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include <charconv>

namespace irstep::cli {
namespace {

template <typename Text>
CLI::Option* addText(CLI::App& app, const char* name, Text& value, const char* help) {
  return app.add_option_function<std::string>(
      name, [&value](const std::string& text) { value = text; }, help);
}

/// CLI11 would read `010` as octal.
template <typename Number>
CLI::Option* addNumber(CLI::App& app, const char* name, Number& value, const char* help,
                       std::uint32_t least = 0) {
  const auto store = [&value, name, least](const std::string& text) {
    std::uint32_t number = 0;
    const char* end = text.data() + text.size();
    const std::from_chars_result result = std::from_chars(text.data(), end, number);
    if (result.ec != std::errc() || result.ptr != end || number < least)
      throw CLI::ValidationError(name, "'" + text + "' is not a number from " +
                                           std::to_string(least) + " to 4294967295");
    value = number;
  };
  return app.add_option_function<std::string>(name, store, help)->type_name("N");
}

} // namespace

struct Parser::State {
  CLI::App app;
};

Parser::Parser(const Invocation& invocation)
    : state_(std::make_unique<State>()), arguments_(invocation.arguments) {
  state_->app.name("irstep-cli " + std::string(invocation.name));
  state_->app.description(std::string(invocation.summary));
}

Parser::~Parser() = default;

void Parser::add(const char* name, std::string& value, const char* help) {
  addText(state_->app, name, value, help)->required();
}

void Parser::add(const char* name, std::optional<std::string>& value, const char* help) {
  addText(state_->app, name, value, help);
}

void Parser::add(const char* name, std::uint32_t& value, const char* help) {
  addNumber(state_->app, name, value, help)->required();
}

void Parser::add(const char* name, std::optional<std::uint32_t>& value, const char* help,
                 std::uint32_t least) {
  addNumber(state_->app, name, value, help, least);
}

void Parser::add(const char* name, std::vector<std::string>& values, const char* help) {
  state_->app
      .add_option_function<std::string>(
          name, [&values](const std::string& text) { values.push_back(text); }, help)
      ->trigger_on_parse();
}

void Parser::add(const char* name, bool& flag, const char* help) {
  state_->app.add_flag(name, flag, help);
}

void Parser::parse() {
  try {
    state_->app.parse(int(arguments_.size()), arguments_.data());
  } catch (const CLI::CallForHelp&) {
    std::fputs(state_->app.help().c_str(), stdout);
    throw HelpShown();
  } catch (const CLI::ParseError& error) {
    throw std::runtime_error(error.what() + ("; see '" + state_->app.get_name() + " --help'"));
  }
}

} // namespace irstep::cli
