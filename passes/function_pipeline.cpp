#include "passes/function_pipeline.h"

namespace hone {
namespace {

using enum PassId;

// What a function must have for a pass to find anything in it.
enum Need : uint8_t { kAnything, kLocals, kBranches, kLocalsOrBranches };

struct Step {
  PassId pass;
  Need need;
  uint32_t wakes_on;  // the kinds of edit that can give it more to do
};

constexpr uint32_t kAnyEdit = ~0U;
constexpr uint32_t kMemoryOrControl = kMemoryEdit | kControlEdit;

// These are repeated until they are quiet.
constexpr Step kMainSteps[] = {
    {LocalizeOutputs, kAnything, kMemoryOrControl},
    {SplitStructVars, kLocals, kMemoryEdit},
    {SplitArrayVars, kLocals, kMemoryEdit},
    {LowerVarsToSsa, kLocals, kMemoryEdit},
    {Simplify, kAnything, kAnyEdit},
    {SimplifyCfg, kBranches, kAnyEdit},
    {SplitVarCopies, kLocals, kMemoryEdit},
    {ForwardLoads, kAnything, kMemoryEdit},
    {JoinAccesses, kAnything, kMemoryEdit},
    {ShareConstantTables, kLocals, kMemoryEdit},
    {MergeCommonCode, kBranches, kAnyEdit},
    {IfToSelect, kBranches, kAnyEdit},
    {ThreadJumps, kBranches, kControlEdit},
};

// These seldom find anything, or judge by sizes, so they wait until then.
constexpr Step kLateSteps[] = {
    {RemoveDeadCode, kLocalsOrBranches, kMemoryOrControl},
    {InlineCalls, kAnything, kCallEdit | kCompositeEdit},
    {RemoveDeadWrites, kAnything, kMemoryOrControl},
    {ShrinkVars, kLocals, kMemoryEdit},
    {RemoveDeadComponents, kAnything, kCompositeEdit},
    {Vectorize, kAnything, kCompositeEdit},
    {JoinLanes, kAnything, kCompositeEdit},
    {PropagateConstants, kBranches, kControlEdit},
    {UnrollLoops, kBranches, kAnyEdit},
};

// Far more than real shaders need; it keeps the cost linear.
constexpr int kMostRounds = 32;

class FunctionPipeline {
 public:
  FunctionPipeline(PassRunner& runner, Func fn) : runner_(runner), m_(runner.module()), fn_(fn) {
    pending_.fill(kAnyEdit);
    m_.take_edits();
  }

  void run() {
    run(kMainSteps);
    if (m_.features.physical_pointers && run(OptDeref)) run(LowerIntegerSteps);
    settle();
    // What copies remain become loads and stores here, not in the backend, so that those are cleaned up too.
    keeps_copies_ = false;
    if (run(LowerVarCopies)) settle();
  }

 private:
  void settle() {
    for (int round = 0; round < kMostRounds && (run(kMainSteps) || run(kLateSteps)); ++round) {
    }
  }

  bool has(Need need) {
    const bool has_branches = m_.body(fn_).blocks.size() > 1;
    if (need == kAnything || (has_branches && need != kLocals)) return true;
    return need != kBranches && !m_.locals(fn_).empty();
  }

  bool run(std::span<const Step> steps) {
    bool changed = false;
    for (const Step& step : steps) {
      const bool is_woken = (pending_[static_cast<size_t>(step.pass)] & step.wakes_on) != 0;
      if (is_woken && has(step.need) && (keeps_copies_ || step.pass != SplitVarCopies)) changed |= run(step.pass);
    }
    return changed;
  }

  bool run(PassId pass) {
    const bool changed = runner_.run(pass, fn_);
    const uint32_t edits = m_.take_edits() | kValueEdit;
    uint32_t& own = pending_[static_cast<size_t>(pass)];
    if (changed) {
      for (uint32_t& pending : pending_) pending |= edits;
    }
    // The others leave no work for themselves.
    if (!changed || (pass != Simplify && pass != Vectorize && pass != UnrollLoops && pass != InlineCalls)) own = 0;
    return changed;
  }

  PassRunner& runner_;
  Module& m_;
  Func fn_;
  std::array<uint32_t, kPassCount> pending_{};  // the edits since each pass last ran
  bool keeps_copies_ = true;
};

}  // namespace

void optimize_function(PassRunner& runner, Func fn) { FunctionPipeline(runner, fn).run(); }

}  // namespace hone
