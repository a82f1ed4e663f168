#include "core/graph/changes.h"
#include "core/graph/layout.h"
#include "tests/support/process.h"

#include <gmock/gmock.h>

#include <random>

namespace irstep::graph {
namespace {

using diff::Change;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using trace::ItemId;
using trace::ItemKind;
using trace::Language;

/// Without identities, as in an imported log. A piece that is not indented is a label.
trace::Snapshot code(std::initializer_list<std::string> pieces, Language language = Language::Ir) {
  trace::Snapshot snapshot{true, language};
  snapshot.append(ItemId::None, ItemKind::Header, "", "define void @f(i32 %x, i1 %c) {");
  for (const std::string& piece : pieces) {
    if (!piece.starts_with(' '))
      snapshot.append(ItemId::None, ItemKind::Block, '%' + piece, '\n' + piece + ':');
    else
      snapshot.append(ItemId::None,
                      piece.starts_with("  successors") ? ItemKind::BlockInfo
                                                        : ItemKind::Instruction,
                      "", piece);
  }
  snapshot.append(ItemId::None, ItemKind::Text, "", "}");
  return snapshot;
}

std::vector<std::string> edgesOf(const Graph& graph) {
  std::vector<std::string> edges;
  edges.reserve(graph.edges.size());
  for (const Edge& edge : graph.edges)
    edges.push_back(graph.blocks[edge.from].name + (edge.isBack ? " back " : " to ") +
                    graph.blocks[edge.to].name + (edge.label.empty() ? "" : ": ") + edge.label);
  return edges;
}

Graph shaped(std::size_t blocks, std::vector<Edge> edges) {
  Graph graph{std::vector<Block>(blocks), std::move(edges)};
  findLoops(graph);
  return graph;
}

Graph randomGraph(std::mt19937& random, std::uint32_t spread = 12) {
  const std::uint32_t size = 2 + random() % spread;
  std::vector<Edge> edges;
  for (std::uint32_t from = 0; from < size; ++from)
    for (std::uint32_t to = 1; to < size; ++to)
      if (random() % size < 2)
        edges.push_back({from, to});
  return shaped(size, edges);
}

bool reaches(const Graph& graph, std::uint32_t from, std::uint32_t to, bool byBackEdges) {
  std::vector<bool> seen(graph.blocks.size());
  for (std::size_t round = 0; round < seen.size(); ++round)
    for (const Edge& edge : graph.edges)
      if ((edge.from == from || seen[edge.from]) && (byBackEdges || !edge.isBack))
        seen[edge.to] = true;
  return seen[to];
}

TEST(Graph, LabelsTheEdgesOfEachTerminator) {
  const Graph graph =
      graphOf(code({"a", "  br i1 %c, label %b, label %\"odd, label %b\"", "b",
                    "  switch i32 %x, label %c1 [\n    i32 -1, label %d\n    i32 7, label %d\n  ]",
                    "\"odd, label %b\"", "  indirectbr ptr blockaddress(@f, %b), [label %d]", "c1",
                    "  invoke void @g()\n          to label %d unwind label %e", "d",
                    "  %p = phi i32 [ 0, %b ], [ 1, %c1 ]", "  ret void", "e", "  unreachable"}));
  EXPECT_THAT(edgesOf(graph),
              ElementsAre("%a to %b: true", "%a to %\"odd, label %b\": false", "%b to %c1: default",
                          "%b to %d: -1, 7", "%\"odd, label %b\" to %d", "%c1 to %d",
                          "%c1 to %e: unwind"));
  EXPECT_THAT(graph.blocks[0].conditions, ElementsAre("%c"));
  EXPECT_THAT(graph.blocks[1].conditions, ElementsAre("%x"));
  EXPECT_EQ(graph.blockOfLine(0), std::nullopt);
  EXPECT_EQ(graph.blockOfLine(3), 0U);
  EXPECT_EQ(graph.blockOfLine(graph.blocks.back().endLine), std::nullopt);
}

TEST(Graph, ReadsMachineSuccessorsAndNotPhis) {
  const Graph graph = graphOf(code(
      {"bb.0", "  successors: %bb.1(0x40000000), %bb.2(0x40000000); %bb.1(50.00%), %bb.2(50.00%)",
       "  %5:sreg_32 = SI_IF killed %4, %bb.2, implicit $exec", "  S_BRANCH %bb.1", "bb.1",
       "  successors: %bb.1, %bb.2", "  %6:_(s32) = G_PHI %1, %bb.0, %6, %bb.1",
       "  G_BRCOND %7(s1), %bb.1", "bb.2", "  S_ENDPGM 0"},
      Language::Mir));
  EXPECT_THAT(edgesOf(graph),
              ElementsAre("%bb.0 to %bb.1: S_BRANCH", "%bb.0 to %bb.2: SI_IF",
                          "%bb.1 back %bb.1: G_BRCOND", "%bb.1 to %bb.2: fall through"));
  EXPECT_TRUE(graph.blocks[0].masksLanes);
  EXPECT_FALSE(graph.blocks[1].masksLanes);
  EXPECT_THAT(graph.blocks[1].conditions, ElementsAre("%7"));
}

TEST(Loops, NestAndTellIrreducibleOnes) {
  const Graph nested = shaped(5, {{0, 1}, {1, 2}, {2, 2}, {2, 3}, {3, 1}, {3, 4}});
  ASSERT_EQ(nested.loops.size(), 2U);
  EXPECT_EQ(nested.loops[1].header, 2U);
  EXPECT_EQ(nested.loops[1].depth, 2U);
  EXPECT_EQ(nested.blocks[3].loop, 0U);
  EXPECT_FALSE(nested.loops[0].irreducible);
  EXPECT_TRUE(shaped(3, {{0, 1}, {0, 2}, {1, 2}, {2, 1}}).loops.at(0).irreducible);
  EXPECT_FALSE(shaped(4, {{0, 1}, {1, 2}, {2, 1}, {3, 2}}).loops.at(0).irreducible)
      << "entered only by dead code";
}

TEST(Loops, HoldJustTheBlocksOnCyclesAndBackEdgesBreakThemAll) {
  for (unsigned seed = 0; seed < 300; ++seed) {
    std::mt19937 random(seed);
    const Graph graph = randomGraph(random);
    for (std::uint32_t block = 0; block < graph.blocks.size(); ++block) {
      ASSERT_EQ(graph.blocks[block].loop.has_value(), reaches(graph, block, block, true)) << seed;
      ASSERT_FALSE(reaches(graph, block, block, false)) << seed;
    }
  }
}

TEST(Changes, AreFoundWithoutIdentitiesAndIgnoreRenumbering) {
  const auto before =
      code({"1", "  br i1 %c, label %2, label %3", "2", "  call void @gone()", "  unreachable", "3",
            "  call void @kept(i32 %x)", "  br label %4", "4", "  ret void"});
  const auto after = code(
      {"1", "  br label %2", "2", "  call void @kept(i32 %x)", "  br label %3", "3", "  ret void"});
  const auto [left, right] =
      changesOf(graphOf(before), graphOf(after), diff::compare(before, after));
  EXPECT_THAT(left.blocks,
              ElementsAre(Change::Changed, Change::Removed, Change::None, Change::None));
  EXPECT_THAT(left.edges, ElementsAre(Change::Removed, Change::Changed, Change::None));
  EXPECT_THAT(right.partners, ElementsAre(0U, 2U, 3U));
}

TEST(Changes, ASplitEdgeIsANewBlockAndNewEdges) {
  const auto before = code({"a", "  br label %b", "b", "  ret void"});
  const auto after = code({"a", "  br label %split", "split", "  br label %b", "b", "  ret void"});
  const auto [left, right] =
      changesOf(graphOf(before), graphOf(after), diff::compare(before, after));
  EXPECT_THAT(left.edges, ElementsAre(Change::Removed));
  EXPECT_EQ(right.blocks[1], Change::Added);
  EXPECT_THAT(right.edges, ElementsAre(Change::Added, Change::Added));
}

TEST(Changes, AMergedBlockIsFollowedToWhereItsCodeWent) {
  const auto before =
      code({"a", "  call void @one()", "  br label %b", "b", "  call void @two()", "  ret void"});
  const auto after = code({"a", "  call void @one()", "  call void @two()", "  ret void"});
  EXPECT_THAT(heirsOf(graphOf(before), graphOf(after), diff::compare(before, after)),
              ElementsAre(0U, 0U));
}

TEST(Layout, GivesDotOnlyTheShape) {
  const auto source = [](const std::string& name) {
    return dotSource(graphOf(code({"a", "  br label %" + name, name, "  ret void"})), Effort::Full);
  };
  EXPECT_EQ(source("secret"), source("other"));
  EXPECT_THAT(source("secret"), Not(HasSubstr("secret")));
}

bool overlap(const Box& first, const Box& second) {
  return first.left < second.right && second.left < first.right && first.top < second.bottom &&
         second.top < first.bottom;
}

bool touches(const Box& box, Point point) {
  return overlap(box, {point.x - 3, point.y - 3, point.x + 3, point.y + 3});
}

/// Whether a segment has a point more than a pixel inside the box.
bool cuts(const Box& box, Point from, Point to) {
  double first = 0;
  double last = 1;
  for (const auto& [start, way, low, high] :
       {std::tuple(from.x, to.x - from.x, box.left + 1, box.right - 1),
        {from.y, to.y - from.y, box.top + 1, box.bottom - 1}}) {
    if (way == 0 && (start < low || start > high))
      return false;
    if (way != 0) {
      first = std::max(first, std::min((low - start) / way, (high - start) / way));
      last = std::min(last, std::max((low - start) / way, (high - start) / way));
    }
  }
  return first <= last;
}

TEST(Layout, TheCheckOfEdgesSeesALineThroughABlock) {
  EXPECT_TRUE(cuts({0, 0, 100, 100}, {-50, 60}, {60, -50}));
  EXPECT_TRUE(cuts({0, 0, 100, 100}, {50, -50}, {50, 150}));
  EXPECT_FALSE(cuts({0, 0, 100, 100}, {-50, 40}, {40, -50}));
  EXPECT_FALSE(cuts({0, 0, 100, 100}, {50, 100}, {50, 150}));
}

void expectSoundLayout(const Graph& graph, Effort effort, std::mt19937& random) {
  // As the window has them: a title, and from 2 lines to 24 with the gaps between them.
  std::vector<double> heights(graph.blocks.size());
  std::ranges::generate(
      heights, [&] { return 64 + 16 * (random() % 2 == 0 ? random() % 3 : random() % 40); });
  const Layout layout =
      layOut(graph, effort, test::run({"dot", "-Tplain"}, dotSource(graph, effort)).out, heights);
  std::vector<Box> widest = layout.blocks;
  for (std::size_t block = 0; block < heights.size(); ++block) {
    ASSERT_EQ(widest[block].bottom - widest[block].top, heights[block]);
    widest[block].left -= layout.leeway[block];
    widest[block].right += layout.leeway[block];
    for (std::size_t other = 0; other < block; ++other)
      ASSERT_FALSE(overlap(widest[block], widest[other]));
  }
  for (std::size_t edge = 0; edge < graph.edges.size(); ++edge) {
    const std::vector<Point>& line = layout.edges[edge];
    ASSERT_TRUE(touches(layout.blocks[graph.edges[edge].from], line.front()));
    ASSERT_TRUE(touches(layout.blocks[graph.edges[edge].to], line.back()));
    for (std::size_t point = 1; point < line.size(); ++point)
      ASSERT_TRUE(std::ranges::none_of(
          widest, [&](const Box& box) { return cuts(box, line[point - 1], line[point]); }))
          << "edge " << edge;
  }
}

TEST(Layout, KeepsBlocksOffEachOtherAndOffTheEdges) {
  for (unsigned seed = 0; seed < 60; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    const Graph graph = randomGraph(random, seed % 3 == 0 ? 40 : 12);
    for (const Effort effort : {Effort::Full, Effort::Quick})
      expectSoundLayout(graph, effort, random);
  }
}

TEST(Layout, JoinsTheSlicesOfALongGraph) {
  for (unsigned seed = 0; seed < 3; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    std::vector<Edge> edges;
    std::uint32_t size = 0;
    while (size < 300) {
      const Graph part = randomGraph(random);
      for (const Edge& edge : part.edges)
        edges.push_back({size + edge.from, size + edge.to});
      const auto next = std::uint32_t(size + part.blocks.size());
      edges.push_back({size, next});
      size = next;
    }
    const Graph graph = shaped(size + 1, edges);
    EXPECT_THAT(dotSource(graph, Effort::Quick), HasSubstr("}\ndigraph"));
    expectSoundLayout(graph, Effort::Quick, random);
  }
}

TEST(Layout, RefusesAnAnswerForAnotherGraph) {
  const std::vector<double> heights{50, 50};
  for (const char* plain : {"", "node 0 1 1\nstop\n", "node 0 1 1\nnode 9 1 3\nstop\n"})
    EXPECT_THROW(layOut(shaped(2, {{0, 1}}), Effort::Full, plain, heights), std::runtime_error);
}

} // namespace
} // namespace irstep::graph
