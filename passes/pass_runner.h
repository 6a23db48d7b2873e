#pragma once
#include <array>
#include <chrono>

#include "passes/pass_table.h"

namespace hone {

struct PassTally {
  uint64_t runs = 0, changes = 0;
  std::chrono::nanoseconds time{};
};
using PassTallies = std::array<PassTally, kPassCount>;

/// Runs passes on one module, counting, timing and checking them as asked.
class PassRunner {
 public:
  /// `tallies` may be null. With `validate`, the IR is checked after every pass.
  PassRunner(Module& m, const PassOptions& options, PassTallies* tallies, bool validate)
      : m_(m), options_(options), tallies_(tallies), validate_(validate) {}

  Module& module() { return m_; }
  const PassOptions& options() const { return options_; }
  /// The pass's part for one function, or with a null `fn`, its part for the module. Returns whether it changed
  /// anything.
  bool run(PassId id, Func fn = {});
  /// Both parts, on all functions, callees first.
  bool run_everywhere(PassId id);

 private:
  Module& m_;
  PassOptions options_;
  PassTallies* tallies_;
  bool validate_;
};

}  // namespace hone
