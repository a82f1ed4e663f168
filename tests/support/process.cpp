#include "tests/support/process.h"

#include "tests/support/scratch_folder.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <system_error>

namespace irstep::test {

Outcome run(const std::vector<std::string>& command, std::string_view input) {
  // Files, unlike pipes, cannot fill up and stall the program.
  ScratchFolder folder;
  const std::string in = folder.write("in", input);
  const std::string out = folder.path("out");
  const std::string err = folder.path("err");
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, in.c_str(), O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, out.c_str(), O_WRONLY | O_CREAT, 0600);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, err.c_str(), O_WRONLY | O_CREAT, 0600);

  std::vector<std::string> words = command;
  std::vector<char*> argv;
  argv.reserve(words.size() + 1);
  for (std::string& word : words)
    argv.push_back(word.data());
  argv.push_back(nullptr);

  pid_t child = 0;
  const int error = posix_spawnp(&child, argv[0], &actions, nullptr, argv.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0)
    throw std::system_error(error, std::generic_category(), "cannot run " + command.at(0));
  int status = 0;
  while (waitpid(child, &status, 0) < 0)
    if (errno != EINTR)
      throw std::system_error(errno, std::generic_category(), "cannot wait for " + command.at(0));
  return {WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status), readFile(out),
          readFile(err)};
}

Outcome runCli(std::vector<std::string> arguments, std::string_view input) {
  arguments.insert(arguments.begin(), IRSTEP_CLI);
  return run(arguments, input);
}

Outcome runStock(std::string_view tool, std::vector<std::string> arguments,
                 std::string_view input) {
  arguments.insert(arguments.begin(), std::string(IRSTEP_LLVM_BIN "/").append(tool));
  return run(arguments, input);
}

} // namespace irstep::test
