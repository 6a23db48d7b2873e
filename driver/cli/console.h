#pragma once
#include <chrono>
#include <mutex>
#include <string_view>

namespace hone::cli {

/// Standard error, shared by threads. On a terminal, a batch that takes a while shows a line of progress.
class Console {
 public:
  explicit Console(size_t total);
  Console(const Console&) = delete;
  Console& operator=(const Console&) = delete;
  ~Console() { print(""); }

  void print(std::string_view text);
  void count_one_done();

 private:
  using Clock = std::chrono::steady_clock;

  std::mutex mutex_;
  size_t total_, done_ = 0;
  size_t shown_width_ = 0;
  bool shows_progress_;
  Clock::time_point next_update_;
};

}  // namespace hone::cli
