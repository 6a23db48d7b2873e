#include "passes/pipeline.h"

#include "ir/call_graph.h"
#include "ir/effects.h"
#include "ir/value_map.h"
#include "passes/inline_calls.h"

namespace hone {
namespace {

using enum PassId;

// Both are far more than real shaders need; they keep the cost linear.
constexpr int kMostFunctionRounds = 24;
constexpr int kMostModuleRounds = 8;

// Runs passes on one function, leaving out those that have run since it last changed.
class FunctionPipeline {
 public:
  FunctionPipeline(PassRunner& runner, Func fn) : runner_(runner), m_(runner.module()), fn_(fn) {}

  void run() {
    for (int round = 0; round < kMostFunctionRounds; ++round) {
      const uint32_t before = version_;
      promote_variables();
      clean_up();
      if (round == 0) fold_addresses();
      reshape();
      if (version_ != before) continue;
      if (copies_lowered_ || !run(LowerVarCopies)) break;
      copies_lowered_ = true;
    }
  }

 private:
  bool run(PassId id) {
    uint32_t& last_run = last_runs_[static_cast<size_t>(id)];
    if (last_run == version_) return false;
    const bool changed = runner_.run(id, fn_);
    if (changed) ++version_;
    // These may leave work for themselves.
    last_run = changed && (id == Simplify || id == Vectorize || id == UnrollLoops) ? 0 : version_;
    return changed;
  }

  bool has_locals() { return !m_.locals(fn_).empty(); }

  void promote_variables() {
    run(LocalizeOutputs);
    run(LowerVarsToSsa);
  }

  void fold_addresses() {
    if (run(OptDeref)) run(LowerIntegerSteps);
  }

  void clean_up() {
    run(Simplify);
    run(SimplifyCfg);
    if (has_locals() && !copies_lowered_) run(SplitVarCopies);
    run(ForwardLoads);
    run(RemoveDeadCode);
    run(RemoveDeadWrites);
    run(JoinAccesses);
    if (has_locals()) {
      run(ShareConstantTables);
      run(SplitStructVars);
      run(SplitArrayVars);
      run(ShrinkVars);
    }
  }

  void reshape() {
    run(MergeCommonCode);
    run(IfToSelect);
    run(ThreadJumps);
    run(RemoveDeadComponents);
    run(Vectorize);
    run(JoinLanes);
    run(PropagateConstants);
    run(UnrollLoops);
    run(InlineCalls);
  }

  PassRunner& runner_;
  Module& m_;
  Func fn_;
  uint32_t version_ = 1;
  std::array<uint32_t, kPassCount> last_runs_{};
  bool copies_lowered_ = false;
};

class ModulePipeline {
 public:
  explicit ModulePipeline(PassRunner& runner) : runner_(runner), m_(runner.module()), settled_(m_) {}

  void run() {
    runner_.run(RemoveDeadGlobals);
    runner_.run(ShareConstantTables);
    for (const Func fn : callees_first(m_)) {
      if (!m_.is_defined(fn)) continue;
      runner_.run(InlineCalls, fn);
      if (awaits_inlining(m_, fn)) continue;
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
    FunctionPipeline(runner_, fn).run();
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
