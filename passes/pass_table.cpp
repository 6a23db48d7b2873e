#include "passes/pass_table.h"

#include "passes/forward_loads.h"
#include "passes/if_to_select.h"
#include "passes/inline_calls.h"
#include "passes/join_accesses.h"
#include "passes/join_lanes.h"
#include "passes/localize_outputs.h"
#include "passes/lower_var_copies.h"
#include "passes/lower_vars_to_ssa.h"
#include "passes/merge_common_code.h"
#include "passes/opt_deref.h"
#include "passes/private_to_local.h"
#include "passes/promote_parameters.h"
#include "passes/propagate_constants.h"
#include "passes/prune_signature.h"
#include "passes/remove_dead_code.h"
#include "passes/remove_dead_components.h"
#include "passes/remove_dead_globals.h"
#include "passes/remove_dead_writes.h"
#include "passes/share_constant_tables.h"
#include "passes/shrink_vars.h"
#include "passes/simplify.h"
#include "passes/simplify_cfg.h"
#include "passes/split_array_vars.h"
#include "passes/split_per_member_structs.h"
#include "passes/split_struct_vars.h"
#include "passes/split_var_copies.h"
#include "passes/thread_jumps.h"
#include "passes/unroll_loops.h"
#include "passes/vectorize.h"

namespace hone {
namespace {

// These fit each pass to the table, whichever arguments it needs.
template <auto kPass>
Changes per_function(Module& m, Func fn, const PassOptions& options) {
  if constexpr (std::is_invocable_v<decltype(kPass), Module&, Func>) {
    return kPass(m, fn);
  } else {
    return kPass(m, fn, options);
  }
}

template <auto kPass>
Changes per_module(Module& m, const PassOptions& options) {
  if constexpr (std::is_invocable_v<decltype(kPass), Module&>) {
    return kPass(m);
  } else {
    return per_function<kPass>(m, Func(), options);
  }
}

using enum PassId;
constexpr Pass kPasses[] = {
    {SplitVarCopies, "split-var-copies", "recover aggregate copies and make each a copy per leaf", nullptr,
     per_function<split_var_copies>},
    {SplitStructVars, "split-struct-vars", "make a variable of each member of a struct", per_module<split_struct_vars>,
     per_function<split_struct_vars>},
    {SplitArrayVars, "split-array-vars", "split the array levels that only have constant indices",
     per_module<split_array_vars>, per_function<split_array_vars>},
    {LowerVarCopies, "lower-var-copies", "turn copies into loads and stores", nullptr, per_function<lower_var_copies>},
    {LowerVarsToSsa, "lower-vars-to-ssa", "promote directly addressed variables to SSA values",
     per_module<private_to_local>, per_function<lower_vars_to_ssa>},
    {SplitPerMemberStructs, "split-per-member-structs",
     "make a variable of each member of an input or output block; changes the interface",
     per_module<split_per_member_structs>, nullptr},
    {OptDeref, "opt-deref", "fold casts and pointer steps, address arithmetic included", nullptr,
     per_function<opt_deref>},
    {LowerIntegerSteps, "lower-integer-steps", "turn recovered pointer steps back into arithmetic", nullptr,
     per_function<lower_integer_steps>},
    {InlineCalls, "inline-calls", "inline the calls where that pays", nullptr, per_function<inline_calls>},
    {PromoteParameters, "promote-parameters", "pass values instead of pointers to temporaries", nullptr,
     per_function<promote_parameters>},
    {PruneSignatures, "prune-signatures", "drop unused and constant parameters and results", nullptr,
     per_function<prune_signature>},
    {PrivateToLocal, "private-to-local", "make Private variables of entry points local", per_module<private_to_local>,
     nullptr},
    {LocalizeOutputs, "localize-outputs", "keep an output that is read back or changed in part in a local", nullptr,
     per_function<localize_outputs>},
    {ShareConstantTables, "share-constant-tables", "keep one read-only copy of each constant table",
     per_module<share_constant_tables>, per_function<share_constant_tables>},
    {ForwardLoads, "forward-loads", "take loaded values from earlier stores, loads and copies", nullptr,
     per_function<forward_loads>},
    {RemoveDeadWrites, "remove-dead-writes", "remove writes that are never read", nullptr,
     per_function<remove_dead_writes>},
    {JoinAccesses, "join-accesses", "load and store vectors once, not by component", nullptr,
     per_function<join_accesses>},
    {ShrinkVars, "shrink-vars", "drop unread vector components and array tails", nullptr, per_function<shrink_vars>},
    {Simplify, "simplify", "fold constants, algebra and composites, and number values", nullptr,
     per_function<simplify>},
    {PropagateConstants, "propagate-constants", "find constants through loops and branches", nullptr,
     per_function<propagate_constants>},
    {RemoveDeadComponents, "remove-dead-components", "stop computing vector lanes that are never read", nullptr,
     per_function<remove_dead_components>},
    {Vectorize, "vectorize", "join like scalar operations into vector ones", nullptr, per_function<vectorize>},
    {JoinLanes, "join-lanes", "join like operations on the lanes of the same vectors", nullptr,
     per_function<join_lanes>},
    {MergeCommonCode, "merge-common-code", "do once what both arms of a branch do", nullptr,
     per_function<merge_common_code>},
    {SimplifyCfg, "simplify-cfg", "fold branches, join blocks, dissolve wrappers and single-trip loops", nullptr,
     per_function<simplify_cfg>},
    {IfToSelect, "if-to-select", "turn cheap branches into selects", nullptr, per_function<if_to_select>},
    {ThreadJumps, "thread-jumps", "break on each half of a short-circuit condition", nullptr,
     per_function<thread_jumps>},
    {UnrollLoops, "unroll-loops", "unroll counted loops where it pays or is asked for", nullptr,
     per_function<unroll_loops>},
    {RemoveDeadCode, "remove-dead-code", "remove values, branches and loops that nothing needs", nullptr,
     per_function<remove_dead_code>},
    {RemoveDeadGlobals, "remove-dead-globals", "remove unused functions, variables and specialization constants",
     per_module<remove_dead_globals>, nullptr},
};

constexpr bool is_in_order() {
  for (size_t i = 0; i < kPassCount; ++i) {
    if (static_cast<size_t>(kPasses[i].id) != i) return false;
  }
  return std::size(kPasses) == kPassCount;
}
static_assert(is_in_order());

}  // namespace

std::span<const Pass> all_passes() { return kPasses; }

std::optional<PassId> find_pass(std::string_view name) {
  const auto* found = std::ranges::find(kPasses, name, &Pass::name);
  return found != std::end(kPasses) ? std::optional(found->id) : std::nullopt;
}

}  // namespace hone
