#include "core/replay/listener.h"

#include <llvm/Support/WithColor.h>

namespace irstep::replay {

Reply::Reply(const record::Session& session) : session_(session) {
  if (!session.options.inspectionFile.empty())
    channel_.emplace(session.options.inspectionFile);
}

Json Reply::question() {
  if (!channel_)
    return {};
  const std::optional<Json> asked = channel_->receive();
  if (!asked)
    throw std::runtime_error(session_.options.inspectionFile + " holds no question");
  return *asked;
}

// An answer goes in an array, and the end is a string: the error, or else empty.
void Reply::send(const Json& answer) {
  if (channel_)
    channel_->send(Json::array({answer}));
  else
    llvm::outs() << report::lineOf(answer);
}

void Reply::conclude(const std::string& error) {
  if (channel_)
    channel_->send(error);
  else if (!error.empty())
    llvm::WithColor::error(llvm::errs(), "irstep-cli") << error << '\n';
  llvm::outs().flush();
  std::_Exit(channel_ || error.empty() ? 0 : 1); // A pass manager cannot be left halfway.
}

llvm::Function* Reply::functionOf(std::optional<trace::UnitId> unit) {
  if (!unit || unit == trace::UnitId::Globals)
    return nullptr;
  const auto known = [&] {
    auto* function = llvm::dyn_cast_or_null<llvm::Function>(functions_.lookup(*unit));
    return function && recorder().unitOf(*function) == unit ? function : nullptr;
  };
  if (!known())
    for (llvm::Function& function : recorder().module())
      if (const auto its = recorder().unitOf(function))
        functions_[*its] = &function;
  return known();
}

void listen(const record::Session& session, std::span<const Topic* const> topics) try {
  const std::string& name = session.options.topic;
  const auto found = std::ranges::find(topics, name, &Topic::name);
  if (found == topics.end())
    throw std::runtime_error("there is no topic '" + name + "'");
  // It is never destroyed: what it holds of LLVM's would outlive the context.
  static record::Listener* const listener = (*found)->makeListener(session);
  session.recorder->listen(*listener);
} catch (const std::exception& error) {
  llvm::WithColor::error(llvm::errs(), "irstep-cli") << "--answer: " << error.what() << '\n';
  std::_Exit(2);
}

} // namespace irstep::replay
