#include "passes/pipeline.h"

#include "ir/call_graph.h"
#include "ir/effects.h"
#include "ir/value_map.h"
#include "passes/function_pipeline.h"
#include "passes/inline_calls.h"

namespace hone {
namespace {

using enum PassId;

// Far more than real shaders need; it keeps the cost linear.
constexpr int kMostModuleRounds = 8;

class ModulePipeline {
 public:
  explicit ModulePipeline(PassRunner& runner) : runner_(runner), m_(runner.module()), settled_(m_) {}

  void run() {
    runner_.run(RemoveDeadGlobals);
    runner_.run(ShareConstantTables);
    for (const Func fn : callees_first(m_)) {
      if (!m_.is_defined(fn) || awaits_inlining(m_, fn)) continue;
      runner_.run(InlineCalls, fn);
      runner_.run(PromoteParameters, fn);
      settle(fn);
    }
    for (int round = 0; round < kMostModuleRounds && work_across_functions(); ++round) {
      for (const Func fn : callees_first(m_)) {
        if (m_.is_defined(fn) && !settled_.contains(fn)) settle(fn);
      }
    }
    runner_.run(RemoveDeadGlobals);
  }

 private:
  void settle(Func fn) {
    if (m_.body(fn).is_entry_point && m_.private_count != 0 && runner_.run(PrivateToLocal)) unsettle_entry_points();
    optimize_function(runner_, fn);
    if (m_.has_uses(fn) && !m_.body(fn).is_entry_point) summarize_effects(m_, fn);
    settled_.insert(fn);
  }

  void unsettle_entry_points() {
    for (const EntryPoint& entry : m_.entry_points) settled_.erase(entry.function);
  }

  void unsettle_callers(Func fn) {
    for (const Use use : m_.uses(fn)) {
      if (m_.op(use.user) == OpFunctionCall) settled_.erase(function_holding(m_, use.user));
    }
  }

  // Returns whether any function has work to do again.
  bool work_across_functions() {
    bool changed = false;
    if (m_.private_count != 0) {
      for (const PassId id : {ShareConstantTables, SplitStructVars, SplitArrayVars, PrivateToLocal})
        changed |= runner_.run(id);
    }
    if (changed) settled_.clear();
    runner_.run(RemoveDeadGlobals);
    const std::vector<Func> functions = callees_first(m_);
    for (const Func fn : functions) {
      const bool promoted = !settled_.contains(fn) && runner_.run(PromoteParameters, fn);
      if (runner_.run(PruneSignatures, fn) || promoted) {
        settled_.erase(fn);
        unsettle_callers(fn);
      }
    }
    return std::ranges::any_of(functions, [&](Func fn) { return !settled_.contains(fn); });
  }

  PassRunner& runner_;
  Module& m_;
  ValueSet settled_;
};

}  // namespace

void optimize(PassRunner& runner) { ModulePipeline(runner).run(); }

}  // namespace hone
