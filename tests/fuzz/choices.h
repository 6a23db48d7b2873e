#pragma once
#include <cstdint>
#include <optional>
#include <random>
#include <vector>

namespace hone::test {

/// A generator's decisions: drawn from a seed, or replayed from a list. Any list gives a sound program, and 0 is always
/// the simplest choice, so a failure is shrunk by cutting the list rather than the program.
class Choices {
 public:
  struct Span {
    size_t start, end;
  };

  explicit Choices(uint32_t seed) : random_(seed) {}
  explicit Choices(std::vector<uint32_t> list) : replayed_(std::move(list)) {}

  uint32_t below(uint32_t limit) { return record(random_ ? static_cast<uint32_t>((*random_)()) : next(), limit); }
  /// How many items to aim for. It is not recorded: goes_on() is, before each, so that an item can be cut out whole.
  uint32_t plan(uint32_t least, uint32_t most) {
    return random_ ? least + static_cast<uint32_t>((*random_)() % (most - least + 1)) : 0;
  }
  bool goes_on(bool planned) { return record(random_ ? static_cast<uint32_t>(planned) : next(), 2) != 0; }

  size_t position() const { return made.size(); }
  void close_span(size_t start) { spans.push_back({start, made.size()}); }

  std::vector<uint32_t> made;
  std::vector<Span> spans;  // of each statement and expression

 private:
  uint32_t next() const { return made.size() < replayed_.size() ? replayed_[made.size()] : 0; }
  uint32_t record(uint32_t choice, uint32_t limit) { return made.emplace_back(choice % limit); }

  std::optional<std::mt19937> random_;
  std::vector<uint32_t> replayed_;
};

}  // namespace hone::test
