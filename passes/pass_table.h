#pragma once
#include <optional>
#include <span>
#include <string_view>

#include "ir/module.h"
#include "passes/options.h"

namespace hone {

/// In the order of the table.
enum class PassId : uint8_t {
  SplitVarCopies,
  SplitStructVars,
  SplitArrayVars,
  LowerVarCopies,
  LowerVarsToSsa,
  SplitPerMemberStructs,
  OptDeref,
  LowerIntegerSteps,
  InlineCalls,
  PromoteParameters,
  PruneSignatures,
  PrivateToLocal,
  LocalizeOutputs,
  ShareConstantTables,
  ForwardLoads,
  RemoveDeadWrites,
  JoinAccesses,
  ShrinkVars,
  Simplify,
  PropagateConstants,
  RemoveDeadComponents,
  Vectorize,
  JoinLanes,
  MergeCommonCode,
  SimplifyCfg,
  IfToSelect,
  ThreadJumps,
  UnrollLoops,
  RemoveDeadCode,
  RemoveDeadGlobals,
  Count,
};
constexpr size_t kPassCount = static_cast<size_t>(PassId::Count);

/// A pass has a part that works on the module's globals, a part that works on one function, or both.
struct Pass {
  PassId id;
  std::string_view name;
  std::string_view summary;
  Changes (*on_module)(Module&, const PassOptions&);
  Changes (*on_function)(Module&, Func, const PassOptions&);
};

std::span<const Pass> all_passes();
inline const Pass& pass_info(PassId id) { return all_passes()[static_cast<size_t>(id)]; }
std::optional<PassId> find_pass(std::string_view name);

}  // namespace hone
