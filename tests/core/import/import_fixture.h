#pragma once

#include "core/import/importer.h"
#include "core/trace/file_writer.h"
#include "core/trace/reader.h"
#include "tests/support/process.h"
#include "tests/support/scratch_folder.h"

#include <gmock/gmock.h>

namespace irstep::import {

using Words = std::vector<std::string>;

class ImportTest : public testing::Test {
protected:
  static std::string fixture(const std::string& name) {
    return test::readFile(IRSTEP_SOURCE_DIR "/tests/core/import/logs/" + name);
  }

  /// Through the library, so passes keep the names of their classes.
  trace::Trace parse(std::string_view log, std::size_t chunk = 4096) {
    const std::string path = folder.path("parsed.irtrace");
    trace::FileWriter writer(path);
    Importer importer(writer, "log");
    for (std::size_t at = 0; at < log.size(); at += chunk)
      importer.feed(log.substr(at, chunk));
    importer.finish();
    writer.flush();
    return trace::load(path);
  }

  /// Through the command.
  trace::Trace import(std::string_view log) {
    const test::Outcome outcome = test::runCli({"import", "-", "--trace=" + imported}, log);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return trace::load(imported);
  }

  trace::Trace record(const std::string& tool, Words flags, std::string_view input) {
    flags.insert(flags.begin(), {tool, "-o", "/dev/null", "--trace=" + recorded});
    EXPECT_EQ(test::runCli(flags, input).status, 0);
    return trace::load(recorded);
  }

  static std::string logOf(const std::string& tool, Words flags, const Words& more,
                           std::string_view input) {
    flags.insert(flags.end(), more.begin(), more.end());
    flags.insert(flags.end(), {"-o", "/dev/null"});
    return test::runStock(tool, flags, input).err;
  }

  /// The passes that changed a function after it was first shown.
  static Words changes(const trace::Trace& trace, std::string_view function) {
    Words passes;
    for (const trace::Revision& revision : trace.unit(trace.findUnit(function).value()).revisions)
      if (revision.changed)
        passes.emplace_back(trace.steps()[revision.step].pass);
    return {passes.begin() + 1, passes.end()};
  }

  static std::string everything(const trace::Trace& trace) {
    std::string text;
    for (trace::StepNumber step = 0; step < trace.steps().size(); ++step) {
      text.append(trace.steps()[step].pass).append("\n");
      for (const trace::UnitId unit : trace.changedUnits(step))
        text += trace.snapshot(unit, step).text();
    }
    return text;
  }

  static trace::StepNumber stepOf(const trace::Trace& trace, std::string_view pass) {
    for (trace::StepNumber step = 0; step < trace.steps().size(); ++step)
      if (trace.steps()[step].pass == pass && !trace.changedUnits(step).empty())
        return step;
    throw std::runtime_error("no change by " + std::string(pass));
  }

  static std::string textAfter(const trace::Trace& trace, std::string_view pass,
                               std::string_view function) {
    const trace::UnitId unit = trace.findUnit(function).value();
    for (const trace::Revision& revision : trace.unit(unit).revisions)
      if (revision.changed && trace.steps()[revision.step].pass == pass)
        return trace.snapshot(unit, revision.step).text();
    throw std::runtime_error("no change by " + std::string(pass));
  }

  test::ScratchFolder folder;
  std::string imported = folder.path("imported.irtrace");
  std::string recorded = folder.path("recorded.irtrace");
  std::string walk = fixture("walk.ll");
};

} // namespace irstep::import
