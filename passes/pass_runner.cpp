#include "passes/pass_runner.h"

#include "ir/call_graph.h"
#include "ir/effects.h"
#include "ir/errors.h"
#include "ir/validate.h"
#include "ir/value_map.h"
#include "passes/inline_calls.h"

namespace hone {

bool PassRunner::run(PassId id, Func fn) {
  using Clock = std::chrono::steady_clock;
  const Pass& pass = pass_info(id);
  const Clock::time_point start = tallies_ != nullptr ? Clock::now() : Clock::time_point();
  const Changes changes = fn ? pass.on_function(m_, fn, options_) : pass.on_module(m_, options_);
  if (tallies_ != nullptr) {
    PassTally& tally = (*tallies_)[static_cast<size_t>(id)];
    tally = {tally.runs + 1, tally.changes + changes, tally.time + (Clock::now() - start)};
  }
  if (validate_) {
    try {
      fn ? validate_ir(m_, fn) : validate_ir(m_);
    } catch (const InternalError& error) {
      throw InternalError("after " + std::string(pass.name) + ": " + error.what());
    }
  }
  return changes != 0;
}

bool PassRunner::run_everywhere(PassId id) {
  bool changed = pass_info(id).on_module != nullptr && run(id);
  if (pass_info(id).on_function == nullptr) return changed;
  ValueSet done(m_);
  // Inlining from the bottom of a chain of single calls would move each body once for every level above it, so those
  // wait, and get a turn only if they are left.
  for (const bool may_wait : {id == PassId::InlineCalls, false}) {
    for (const Func fn : callees_first(m_)) {
      if (!m_.is_defined(fn) || (may_wait && awaits_inlining(m_, fn)) || !done.insert(fn)) continue;
      changed |= run(id, fn);
      summarize_effects(m_, fn);
    }
  }
  return changed;
}

}  // namespace hone
