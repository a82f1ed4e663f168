#pragma once

#include "tests/support/process.h"

#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

#include <sstream>

namespace irstep::cli {

using nlohmann::json;

/// For each object printed, the values of `keys`.
inline json table(std::vector<std::string> arguments, const std::vector<std::string>& keys) {
  arguments.emplace_back("--json");
  const test::Outcome outcome = test::runCli(std::move(arguments));
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  json rows = json::array();
  std::istringstream stream(outcome.out);
  for (std::string line; std::getline(stream, line);) {
    rows.push_back(json::array());
    for (const std::string& key : keys)
      rows.back().push_back(json::parse(line).at(key));
  }
  return rows;
}

} // namespace irstep::cli
