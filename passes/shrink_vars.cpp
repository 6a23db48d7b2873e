#include "passes/shrink_vars.h"

#include "ir/builder.h"
#include "ir/effects.h"
#include "passes/lanes.h"
#include "passes/variable_splitter.h"

namespace hone {
namespace {

// One more than the highest lane that is read of a loaded vector.
uint32_t lanes_read(const Module& m, Value load) {
  const uint32_t all = lane_count(m, m.type(load));
  uint32_t count = 1;
  for (const Use use : m.uses(load)) {
    const Op op = m.op(use.user);
    if (op != OpCompositeExtract && !is_swizzle(m, use.user)) return all;
    for (uint32_t i = op == OpCompositeExtract ? 1 : 2; i < m.operand_count(use.user); ++i) {
      if (m.literal(use.user, i) >= all) return all;
      count = std::max(count, m.literal(use.user, i) + 1);
    }
  }
  return count;
}

class Shrinker {
 public:
  Shrinker(Module& m, Func fn, Value variable) : m_(m), fn_(fn), variable_(variable) {
    for (element_ = pointee_of(m, variable); is_array(m, element_); element_ = element_type(m, element_)) {
      full_.push_back(element_count(m, element_));
    }
    depth_ = full_.size();
    if (is_vector(m, element_)) full_.push_back(lane_count(m, element_));
  }

  bool run() {
    VariableAccesses accesses;
    if (depth_ == 0 || !is_plain_data(m_, element_) || !gather_splittable(m_, variable_, accesses)) return false;
    for (uint32_t i = 0; i < full_.size(); ++i) needed_.push_back(i < depth_ ? 1 : 2);
    if (!std::ranges::all_of(accesses, [&](VariableAccess access) { return survey(access); }) ||
        std::ranges::equal(needed_, full_))
      return false;

    Type type = element_;
    if (full_.size() > depth_) type = vector_type(m_, lane_type(m_, element_), needed_.back());
    for (uint32_t i = depth_; i-- > 0;)
      type = array_type(m_, type, make_constant(m_, int_type(m_, 32, false), needed_[i]));
    const Value smaller = add_local(m_, fn_, type, m_.decorations(variable_));
    m_.set_names(smaller, m_.names(variable_));
    for (const VariableAccess access : accesses) move(access, smaller);
    erase_variable(m_, variable_);
    return true;
  }

 private:
  bool survey(VariableAccess access) {
    const DerefPath path(m_, access.pointer(m_));
    if (m_.op(access.inst) == OpCopy || path.steps.size() < depth_ || is_out_of_bounds(m_, access.pointer(m_)) ||
        access_of(m_, access.inst).mask != 0) {
      return false;
    }
    for (uint32_t i = 0; i < full_.size(); ++i) {
      uint32_t reach = full_[i];
      if (i == path.steps.size()) {
        // A narrower vector must not take a shuffle to make.
        reach = !access.writes(m_)                               ? lanes_read(m_, access.inst)
                : is_cheap_to_narrow(m_.operand(access.inst, 1)) ? 0
                                                                 : reach;
      } else if (const auto index = step_index(m_, path.steps[i])) {
        reach = access.writes(m_) ? 0 : static_cast<uint32_t>(*index) + 1;
      }
      needed_[i] = std::max(needed_[i], reach > 4 && i == depth_ ? full_[i] : reach);
    }
    return true;
  }

  bool is_cheap_to_narrow(Value vector) const {
    return is_constant(m_, vector) || (is_lane_shuffling(m_.op(vector)) && m_.has_one_use(vector));
  }

  void move(VariableAccess access, Value smaller) {
    const Value inst = access.inst;
    const DerefPath path(m_, access.pointer(m_));
    for (uint32_t i = 0; i < std::min(path.steps.size(), needed_.size()); ++i) {
      if (step_index(m_, path.steps[i]).value_or(0) >= needed_[i]) return erase_access(m_, inst);
    }
    Builder b(m_, inst);
    Value pointer = smaller;
    for (const Value step : path.steps) pointer = b.deref_like(pointer, step);
    const Type type = pointee_of(m_, pointer);
    if (!access.writes(m_)) {
      m_.set_type(inst, type);
    } else if (const Value value = m_.operand(inst, 1); m_.type(value) != type) {
      Operands operands{value, value};
      for (uint32_t i = 0; i < lane_count(m_, type); ++i) operands.push_back(lit(i));
      m_.set_operand(inst, 1, b.emit(OpVectorShuffle, type, operands));
    }
    redirect_access(m_, access, pointer);
  }

  Module& m_;
  Func fn_;
  Value variable_;
  Type element_;
  uint32_t depth_ = 0;
  SmallVector<uint32_t> full_, needed_;  // lengths of the array levels, and then of the vector
};

}  // namespace

Changes shrink_vars(Module& m, Func fn) {
  return for_each_splittable(
      m, fn, {}, [&](Value variable, DebugDeclares& /*declares*/) { return Shrinker(m, fn, variable).run(); });
}

}  // namespace hone
