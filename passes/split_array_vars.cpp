#include "passes/split_array_vars.h"

#include "passes/variable_splitter.h"

namespace hone {
namespace {

struct Level {
  uint32_t length;
  bool split;
};
using Levels = SmallVector<Level>;

uint32_t split_depth(const Levels& levels) {
  uint32_t depth = levels.size();
  while (depth > 0 && !levels[depth - 1].split) --depth;
  return depth;
}

// How many accesses those that take in a split level would become, once written as SPIR-V.
uint64_t expansion_cost(const Module& m, const VariableAccesses& accesses, const Levels& levels) {
  uint64_t cost = 0;
  for (const VariableAccess access : accesses) {
    const DerefPath path(m, access.pointer(m));
    uint64_t parts = 1;
    for (uint32_t i = 0; i < split_depth(levels); ++i) {
      if (i >= path.steps.size() || m.op(path.steps[i]) == OpDerefWildcard)
        parts = std::min<uint64_t>(parts * levels[i].length, kNone);
    }
    cost += parts > 1 ? parts : 0;
  }
  return cost;
}

Levels choose_levels(const Module& m, Value variable, const VariableAccesses& accesses, uint64_t budget) {
  Levels possible;
  for (Type type = pointee_of(m, variable); is_array(m, type) || is_matrix(m, type); type = element_type(m, type)) {
    possible.push_back({element_count(m, type), true});
  }
  for (const VariableAccess access : accesses) {
    const DerefPath path(m, access.pointer(m));
    for (uint32_t i = 0; i < std::min(path.steps.size(), possible.size()); ++i) {
      const Value step = path.steps[i];
      if (m.op(step) == OpDerefArray && !step_index(m, step)) possible[i].split = false;
    }
  }
  Levels chosen;
  for (const Level level : possible) {
    chosen.push_back(level);
    if (level.split && expansion_cost(m, accesses, chosen) > budget) chosen.back().split = false;
  }
  return chosen;
}

void expand_at_split_levels(Module& m, Value variable, const Levels& levels, Value inst, Instructions& parts) {
  for (uint32_t side = 0; side < (m.op(inst) == OpCopy ? 2 : 1); ++side) {
    const DerefPath path(m, m.operand(inst, side));
    if (path.root != variable) continue;
    uint32_t wildcards = 0;
    for (uint32_t i = 0; i < split_depth(levels); ++i) {
      if (i == path.steps.size())
        return m.op(inst) == OpCopy ? split_copy(m, inst, parts) : expand_access(m, inst, parts);
      if (m.op(path.steps[i]) != OpDerefWildcard) continue;
      if (levels[i].split) return expand_wildcard(m, inst, wildcards, parts);
      ++wildcards;
    }
  }
}

}  // namespace

Changes split_array_vars(Module& m, Func fn, const PassOptions& options) {
  return for_each_splittable(m, fn, options, [&](Value variable, DebugDeclares& declares) {
    const Type element = strip_arrays(m, pointee_of(m, variable));
    VariableAccesses accesses;
    if (is_struct(m, element) || !is_plain_data(m, element) || !gather_splittable(m, variable, accesses)) return false;
    const Levels levels = choose_levels(m, variable, accesses, expansion_budget(accesses, options.split_eagerly));
    if (split_depth(levels) == 0) return false;
    std::ignore = drop_out_of_bounds(m, accesses);
    expand_accesses(m, accesses,
                    [&](Value inst, Instructions& parts) { expand_at_split_levels(m, variable, levels, inst, parts); });
    split_variable(m, fn, variable, declares, [&](uint32_t position, Value /*step*/) {
      return position < levels.size() && levels[position].split;
    });
    return true;
  });
}

}  // namespace hone
