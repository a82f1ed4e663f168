// What a search finds depends only on its strand of its function, so a share finds for its own
// functions what a single replay would. The events of all shares are joined step by step. They end
// where those of any share do, since a single replay would have ended there too.

#include "core/hunt/shares.h"

#include "core/check/step_checker.h"
#include "core/hunt/flags.h"
#include "core/trace/opt_stage.h"

#include <unistd.h>

#include <cmath>
#include <deque>
#include <map>
#include <mutex>
#include <thread>

namespace irstep::hunt {
namespace {

using namespace llvm;

/// A generous guess at the memory of a replay: so much, and so much for each byte of its input.
constexpr std::uint64_t replayBytes = 256 << 20;
constexpr std::uint64_t bytesPerInputByte = 100;

bool isRejected(const Event& event) {
  return event.fault && event.fault->verdict != Verdict::Miscompile;
}

/// Ends a replay whose further steps nobody will hear of.
struct Unneeded : std::exception {};

class Team {
public:
  Team(std::size_t count, const std::function<void(const Event&)>& onEvent)
      : members_(count), onEvent_(onEvent) {}

  void play(const replay::Job& job, const replay::Extent& extent, const Request& request);
  SharedInspection finish();

private:
  struct Member {
    /// That have yet to be joined.
    std::deque<Event> events;
    bool hasEnded = false;
    std::optional<Inspection> inspection;
  };

  void advance();
  Event join(ArrayRef<Member*> senders);

  std::mutex mutex_;
  std::vector<Member> members_;
  const std::function<void(const Event&)>& onEvent_;
  std::optional<Event> last_;
  /// Who sent the first fault and the first suspicion, and whose end was that of the events.
  Member* accuser_ = nullptr;
  Member* doubter_ = nullptr;
  Member* ender_ = nullptr;
  std::exception_ptr error_;
};

/// Takes their first events, which are of one step.
Event Team::join(ArrayRef<Member*> senders) {
  Event whole{.step = senders.front()->events.front().step};
  std::multimap<std::pair<trace::StepNumber, trace::UnitId>, JudgedRow> rows;
  Member* accuser = nullptr;
  Member* doubter = nullptr;
  for (Member* sender : senders) {
    Event part = std::move(sender->events.front());
    sender->events.pop_front();
    for (const JudgedRow& each : part.rows)
      rows.emplace(std::pair(each.row.step, each.row.unit), each);
    whole.defers |= part.defers;
    whole.finalCodeRun += part.finalCodeRun;
    if (part.suspicion && (!doubter || part.suspicion->rank < whole.suspicion->rank)) {
      whole.suspicion = std::move(part.suspicion);
      doubter = sender;
    }
    if (part.fault && (!accuser || part.fault->rank < whole.fault->rank)) {
      whole.fault = std::move(part.fault);
      whole.witness = std::move(part.witness);
      accuser = sender;
    } else if (!accuser && part.witness) {
      whole.witness = std::move(part.witness);
    }
  }
  append_range(whole.rows, make_second_range(rows));
  accuser_ = accuser_ ? accuser_ : accuser;
  doubter_ = doubter_ ? doubter_ : doubter;
  return whole;
}

void Team::advance() {
  const auto isAwaited = [](const Member& each) { return each.events.empty() && !each.hasEnded; };
  while (!ender_ && !error_ && none_of(members_, isAwaited)) {
    SmallVector<Member*> senders;
    Member* ended = nullptr;
    for (Member& member : members_) {
      if (member.events.empty())
        ended = ended == nullptr || &member == accuser_ ? &member : ended;
      else if (senders.empty() || member.events.front().step < senders[0]->events.front().step)
        senders = {&member};
      else if (member.events.front().step == senders[0]->events.front().step)
        senders.push_back(&member);
    }
    // Invalid code is not run. A share that did not verify it may have done so, and died of that.
    const auto* rejecter =
        find_if(senders, [](const Member* each) { return isRejected(each->events.front()); });
    if (ended != nullptr && (rejecter == senders.end() || (last_ && last_->fault))) {
      ender_ = ended;
      return;
    }
    if (rejecter != senders.end())
      for (Member* sender : senders)
        if (Event& part = sender->events.front(); !isRejected(part))
          part = {.step = part.step};
    last_ = join(senders);
    onEvent_(*last_);
  }
}

void Team::play(const replay::Job& job, const replay::Extent& extent, const Request& request) {
  Member& member = members_[request.share.index];
  try {
    replay::Replay replay(job);
    replay.watch = [&] {
      const std::scoped_lock lock(mutex_);
      if (error_ || (ender_ && ((last_ && last_->fault) || ender_->inspection->checkerCrash())))
        throw Unneeded();
    };
    Inspection inspection = inspect(replay, extent, request, [&](const Event& event) {
      const std::scoped_lock lock(mutex_);
      member.events.push_back(event);
      advance();
    });
    const std::scoped_lock lock(mutex_);
    member.inspection = std::move(inspection);
    member.hasEnded = true;
    advance();
  } catch (const Unneeded&) {
    return;
  } catch (...) {
    const std::scoped_lock lock(mutex_);
    if (!error_)
      error_ = std::current_exception();
  }
}

SharedInspection Team::finish() {
  if (error_)
    std::rethrow_exception(error_);
  Member* leader = accuser_ ? accuser_ : doubter_;
  if (leader == nullptr || !leader->inspection)
    leader = ender_;
  SharedInspection shared{.checkerCrash = ender_->inspection->checkerCrash()};
  shared.leader = {std::move(leader->inspection->replay), std::move(last_)};
  // After a fault or a crash, it is a matter of time which others came to their end.
  for (Member& member : members_)
    if (&member != leader && member.inspection && !accuser_ && !shared.checkerCrash)
      shared.others.push_back(std::move(member.inspection->replay));
  return shared;
}

} // namespace

Share planShares(const trace::Trace& trace, const replay::Job& job, const replay::Extent& extent,
                 std::uint32_t expectedSteps, unsigned jobs) {
  const bool isLlc = job.tool == "llc";
  const std::size_t strands =
      !isLlc || trace::stockPipeOf(joinValues(job.flags)) ? check::strandsFor(expectedSteps) : 1;
  Share share{.weights = {0},
              .keepsCallsTogether =
                  isLlc && StringRef(trace.steps().front().parameters).starts_with("amdgcn")};
  std::size_t pieces = 0;
  for (const trace::Unit& unit : drop_begin(trace.units())) {
    const bool isWanted = !extent.unit || std::size_t(*extent.unit) == share.weights.size();
    const auto isJudged = [&](const trace::Revision& each) {
      return isWanted && each.exists && each.step != 0 && each.step <= extent.last;
    };
    const std::size_t changes = count_if(unit.revisions, isJudged);
    // A function that changes often is large, and each of its searches is long too.
    share.weights.push_back(changes * std::sqrt(changes));
    pieces += std::min(changes, strands);
    // The input does not tell who will call it.
    if (share.keepsCallsTogether && changes != 0 && unit.revisions.front().step != 0)
      return {};
  }
  const std::uint64_t memory = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE) / 2;
  const std::uint64_t room = memory / (replayBytes + bytesPerInputByte * job.input.size());
  share.count = std::max<std::uint64_t>(std::min<std::uint64_t>({jobs, pieces, room}), 1);
  return share;
}

SharedInspection inspectInShares(const replay::Job& job, const replay::Extent& extent,
                                 const Request& request,
                                 const std::function<void(const Event&)>& onEvent) {
  Team team(request.share.count, onEvent);
  std::vector<std::jthread> threads;
  for (Request own = request; own.share.index < own.share.count; ++own.share.index)
    threads.emplace_back([&, own] { team.play(job, extent, own); });
  threads.clear();
  return team.finish();
}

} // namespace irstep::hunt
