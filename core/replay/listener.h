#pragma once

#include "core/record/driver/session.h"
#include "core/replay/replay.h"

/// The replay's side of a question.
namespace irstep::replay {

/// The run that is listened to, and the way back to the process that asked.
class Reply {
public:
  explicit Reply(const record::Session& session);

  [[nodiscard]] record::Recorder& recorder() const { return *session_.recorder; }
  [[nodiscard]] record::OwnPasses& ownPasses() const { return session_.own; }
  [[nodiscard]] const Extent& extent() const { return session_.options.extent; }
  [[nodiscard]] bool isLastStep() const { return recorder().lastStep() >= extent().last; }
  /// Null if the module has no such function now.
  llvm::Function* functionOf(std::optional<trace::UnitId> unit);
  /// Ends the process, with the reason if there is no answer.
  [[noreturn]] void conclude(const std::string& error = {});

private:
  template <typename Question>
  friend class Listener;

  Json question();
  void send(const Json& answer);

  record::Session session_;
  /// Without one, the question has its defaults, and the answers are printed.
  std::optional<Channel> channel_;
  llvm::DenseMap<trace::UnitId, llvm::WeakVH> functions_;
};

/// Answers a `Question`, which is a struct with the name of its `topic` and the type of its
/// `Answer`. `IRSTEP_JSON` maps both, unless they are empty or plain values.
template <typename Question>
class Listener : public record::Listener, public Reply {
public:
  static constexpr std::string_view topic = Question::topic;

  explicit Listener(const record::Session& session) : Reply(session) {
    if constexpr (const Json asked = Reply::question(); !std::is_empty_v<Question>)
      asked.get_to(question_);
  }

protected:
  /// Called after each step, step 0 too. The process ends after the last.
  virtual void hear(const record::PassRun& run, std::span<const trace::UnitId> changed) = 0;
  [[nodiscard]] const Question& question() const { return question_; }
  void send(const typename Question::Answer& answer) { Reply::send(answer); }

private:
  void afterStep(const record::PassRun& run, std::span<const trace::UnitId> changed) final {
    hear(run, changed);
    if (isLastStep())
      conclude();
  }

  Question question_;
};

/// For the table of topics.
template <typename Answerer>
constexpr Topic topicOf() {
  return {Answerer::topic, [](const record::Session& session) -> record::Listener* {
            return new Answerer(session);
          }};
}

} // namespace irstep::replay
