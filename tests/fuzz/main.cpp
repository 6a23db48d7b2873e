// Runs the random shaders of a range of seeds, and shrinks each that fails.
#include <unistd.h>

#include <csignal>
#include <cstdio>

#include "tests/fuzz/trial.h"

namespace hone::test {
namespace {

std::string last_words;

// A shader that strays from its buffers takes the process with it, since the driver runs it here.
void say_last_words(int signal) {
  std::ignore = write(STDERR_FILENO, last_words.data(), last_words.size());
  std::_Exit(128 + signal);
}

bool passes(uint32_t seed) {
  Trial trial(seed);
  last_words = trial.source() + "seed " + std::to_string(seed) + ": crashed on the shader above\n";
  const std::string fault = trial.fault();
  if (fault.empty()) return true;
  const std::string file = "fuzz-" + std::to_string(seed) + ".comp";
  std::printf("seed %u: %s\n", seed, fault.c_str());
  std::fflush(stdout);
  trial.shrink();
  write_file(fs::absolute(file), trial.describe());
  std::printf("seed %u: shrunk into %s\n", seed, file.c_str());
  return false;
}

}  // namespace
}  // namespace hone::test

int main(int argc, char** argv) {
  for (const int signal : {SIGSEGV, SIGBUS, SIGABRT}) std::signal(signal, hone::test::say_last_words);
  uint32_t seed = 0;
  try {
    const auto count = static_cast<uint32_t>(argc > 1 ? std::stoul(argv[1]) : 2000);
    const auto first = static_cast<uint32_t>(argc > 2 ? std::stoul(argv[2]) : std::random_device()() / 2);
    uint32_t failures = 0;
    for (seed = first; seed != first + count; ++seed) {
      failures += hone::test::passes(seed) ? 0 : 1;
      const uint32_t done = seed + 1 - first;
      if (done % 500 != 0 && done != count) continue;
      std::printf("%u shaders from seed %u, %u failed\n", done, first, failures);
      std::fflush(stdout);
    }
    return failures == 0 ? 0 : 1;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "seed %u: %s\nUsage: ./dev fuzz [COUNT [FIRST_SEED]]\n", seed, error.what());
    return 1;
  }
}
