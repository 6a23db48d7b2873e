#include "driver/cli/console.h"

#include "driver/cli/platform.h"

namespace hone::cli {

using namespace std::chrono_literals;

Console::Console(size_t total)
    : total_(total), shows_progress_(total > 1 && is_terminal(stderr)), next_update_(Clock::now() + 250ms) {}

void Console::print(std::string_view text) {
  const std::scoped_lock lock(mutex_);
  if (shown_width_ != 0) std::fprintf(stderr, "\r%*s\r", static_cast<int>(shown_width_), "");
  shown_width_ = 0;
  std::fwrite(text.data(), 1, text.size(), stderr);
}

void Console::count_one_done() {
  if (!shows_progress_) return;
  const std::scoped_lock lock(mutex_);
  ++done_;
  if (Clock::now() < next_update_) return;
  next_update_ = Clock::now() + 100ms;
  const std::string line = "spirv-hone: " + std::to_string(done_) + " of " + std::to_string(total_) + " shaders";
  std::fprintf(stderr, "\r%s", line.c_str());
  shown_width_ = line.size();
}

}  // namespace hone::cli
