#pragma once

#include "core/diff/genealogy.h"

#include <stop_token>

/// A run as one web page that needs nothing else. resources/page holds its frame.
namespace irstep::page {

struct Options {
  /// None for the functions that changed.
  std::optional<trace::UnitId> unit;
  bool hideDebugInfo = false;
  /// Adds the source lines of the page's functions. No other source text is ever in a page.
  bool withSource = false;
  /// Text to take those lines from, besides the trace's.
  std::vector<trace::SourceFile> sources;
  /// What clang was given, if the input is its IR of a source file.
  std::vector<std::string> clangFlags;
  /// A replay of the trace, whose rewrites the page is to carry.
  std::shared_ptr<const trace::Trace> rewritten;
  /// Of the trace. With a lineage, it pairs the rows of translations.
  std::shared_ptr<const diff::Genealogy> genealogy;
  /// No further function is begun, and no further step opened, once the page has about this size.
  std::size_t mostBytes = 10'000'000;
  /// A browser rebuilds the whole function for each rewrite. This bounds the lines of all those.
  std::size_t mostLinesOfRewrites = 5'000'000;
};

struct Page {
  std::string html;
  std::size_t functions = 0;
  std::size_t sourceLines = 0;
  std::size_t rewrites = 0;
  /// Those of the page's steps that are past a limit. Each such step says so.
  std::size_t rewritesLeftOut = 0;
  /// The functions past the limit, which the page names too.
  std::vector<std::string> leftOut;
};

/// Gives part of the page if stopped. Throws `trace::Error` if the trace has nothing to show.
Page render(const trace::Trace& trace, const Options& options, const std::stop_token& stop = {});

} // namespace irstep::page
