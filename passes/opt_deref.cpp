#include "passes/opt_deref.h"

#include "ir/builder.h"
#include "ir/cfg.h"
#include "ir/effects.h"
#include "ir/expand.h"

namespace hone {
namespace {

class DerefFolder {
 public:
  explicit DerefFolder(Module& m) : m_(m) {}

  /// Whether `inst` changed or went.
  bool fold(Value inst) {
    switch (m_.op(inst)) {
      case OpConvertUToPtr: return recover(inst);
      case OpDerefCast: return fold_cast(inst);
      case OpDerefPtrAsArray: return fold_step(inst);
      default: return false;
    }
  }

 private:
  bool is_wide(Value v) const { return is_int(m_, m_.type(v)) && bit_width(m_, m_.type(v)) == 64; }
  Value without_bitcast(Value v) const {
    return m_.op(v) == OpBitcast && is_wide(m_.operand(v, 0)) ? m_.operand(v, 0) : v;
  }

  // The pointer whose whole address `v` is.
  Value address_source(Value v) const {
    v = without_bitcast(v);
    if (m_.op(v) != OpConvertPtrToU || !is_wide(v)) return {};
    const Type type = m_.type(m_.operand(v, 0));
    return m_.op(type) == OpTypePointer && is_address(m_, type) ? m_.operand(v, 0) : Value{};
  }

  void rewrite(Value inst, Op op, OperandList operands) {
    const Value first = m_.operand(inst, 0);
    m_.rewrite(inst, op, operands);
    erase_if_dead(m_, first);
  }

  bool recover(Value inst) {
    if (m_.op(m_.type(inst)) != OpTypePointer || !is_address(m_, m_.type(inst))) return false;
    const Value sum = without_bitcast(m_.operand(inst, 0));
    if (const Value pointer = address_source(sum)) {
      rewrite(inst, OpDerefCast, {pointer, lit(OpBitcast)});
      return true;
    }
    const bool subtracts = m_.op(sum) == OpISub;
    if ((m_.op(sum) != OpIAdd && !subtracts) || !is_wide(sum)) return false;
    const uint32_t base_side = subtracts || address_source(m_.operand(sum, 0)) ? 0 : 1;
    const Value base = address_source(m_.operand(sum, base_side));
    if (!base || m_.type(base) != m_.type(inst)) return false;

    Value index = without_bitcast(m_.operand(sum, 1 - base_side));
    uint64_t stride = 1;
    if (m_.op(index) == OpIMul && constant_bits(m_, m_.operand(index, 1)).value_or(0) - 1 < UINT32_MAX) {
      stride = constant_bits(m_, m_.operand(index, 1)).value_or(1);
      index = m_.operand(index, 0);
    }
    if (subtracts) {
      const auto constant = constant_bits(m_, index);
      if (!constant) return false;
      index = make_constant(m_, m_.type(index), 0 - *constant);
    }
    rewrite(inst, OpDerefPtrAsArray, {base, index, lit(static_cast<uint32_t>(stride)), lit(kIntegerStep)});
    return true;
  }

  bool bypass(Value deref, Value parent) {
    if (m_.type(parent) == m_.type(deref)) {
      m_.replace(deref, parent);
      return true;
    }
    if (pointee_of(m_, parent) != pointee_of(m_, deref) || storage_of(m_, parent) != storage_of(m_, deref))
      return false;
    // Only the stride differs, and only `ptr_as_array` looks at that.
    bool changed = false;
    for (const Use use : m_.uses(deref)) {
      const Op op = m_.op(use.user);
      if (!is_child_deref(op) && !(is_access(op) && (use.position == 0 || op == OpCopy))) continue;
      m_.set_operand(use.user, use.position, parent);
      changed = true;
    }
    if (changed) erase_unused_derefs(m_, deref);
    return changed;
  }

  bool fold_cast(Value cast) {
    if (m_.decorations(cast) != DecorationSet::None) return false;
    const Value parent = m_.operand(cast, 0);
    if (m_.op(parent) == OpDerefCast && m_.literal(parent, 1) == OpBitcast && m_.literal(cast, 1) == OpBitcast) {
      rewrite(cast, OpDerefCast, {m_.operand(parent, 0), lit(OpBitcast)});
      return true;
    }
    if (bypass(cast, parent)) return true;

    const Type whole = pointee_of(m_, parent);
    const Type part = pointee_of(m_, cast);
    // How a matrix is laid out depends on the struct that it is reached through.
    if (!is_aggregate(m_, whole) || m_.operand_count(whole) == 0 || element_type(m_, whole) != part ||
        is_matrix(m_, strip_arrays(m_, part)) || storage_of(m_, parent) != storage_of(m_, cast)) {
      return false;
    }
    if (!is_struct(m_, whole)) {
      m_.rewrite(cast, OpDerefArray, {parent, make_index(m_, 0)});
    } else if (m_.decoration(whole, DecorationOffset, 0).value_or(0) == 0) {
      m_.rewrite(cast, OpDerefStruct, {parent, lit(0)});
    }
    return m_.op(cast) != OpDerefCast;
  }

  // `a + b` as indices, which are signed; null if that might wrap or would take a conversion.
  Value add_indices(Value at, Value a, Value b, bool is_bounded) {
    auto first = constant_index(m_, a);
    auto second = constant_index(m_, b);
    if (first == 0) return b;
    if (first && !second) std::swap(a, b), std::swap(first, second);
    const uint32_t width = bit_width(m_, m_.type(a));
    const auto fits = [&](int64_t value) { return sign_extend(static_cast<uint64_t>(value), width) == value; };
    if (first && second) {
      const auto sum = static_cast<int64_t>(static_cast<uint64_t>(*first) + static_cast<uint64_t>(*second));
      return fits(sum) ? make_constant(m_, m_.type(a), static_cast<uint64_t>(sum)) : Value{};
    }
    if (width < (is_bounded ? 32 : 64)) return {};
    if (second && fits(*second)) b = make_constant(m_, m_.type(a), static_cast<uint64_t>(*second));
    return bit_width(m_, m_.type(b)) == width ? Builder(m_, at).emit(OpIAdd, m_.type(a), {a, b}) : Value{};
  }

  // The index of an integer step in units of `stride`; null if it has none.
  Value index_in_units(Value step, uint32_t stride) {
    if (m_.literal(step, 2) == stride) return m_.operand(step, 1);
    const auto index = constant_bits(m_, m_.operand(step, 1));
    const auto bytes = static_cast<int64_t>(index.value_or(0) * m_.literal(step, 2));
    if (!index || bytes % stride != 0) return {};
    return make_constant(m_, m_.type(m_.operand(step, 1)), static_cast<uint64_t>(bytes / stride));
  }

  bool fold_step(Value step) {
    const Value parent = m_.operand(step, 0);
    Value index = m_.operand(step, 1);
    if (m_.has_trait(step, ~kNonUniform)) return false;
    if (constant_bits(m_, index) == 0) return bypass(step, parent);
    if (m_.op(parent) != OpDerefArray && m_.op(parent) != OpDerefPtrAsArray) return false;
    // While others use the parent, a sum of run-time values would be extra work.
    if (!m_.has_one_use(parent) && !(is_constant(m_, index) && is_constant(m_, m_.operand(parent, 1)))) return false;
    if (m_.decorations(parent) != DecorationSet::None && m_.decorations(parent) != m_.decorations(step)) return false;

    const Value base = m_.operand(parent, 0);
    Value earlier = m_.operand(parent, 1);
    uint32_t stride = m_.literal(step, 2);
    const uint32_t kind = m_.literal(step, 3);
    bool is_bounded = false;
    if (m_.op(parent) == OpDerefArray) {
      const Type array = pointee_of(m_, base);
      if (kind != kChainStep || !is_aggregate(m_, array) || array_stride(m_, array) != stride) return false;
      // A logical pointer never leaves its array, so the sum lies within the length.
      is_bounded = m_.features.logical && !is_address(m_, m_.type(step)) && element_count(m_, array) != 0;
    } else if (m_.literal(parent, 3) != kind || (kind == kChainStep && m_.literal(parent, 2) != stride)) {
      return false;
    } else if (kind == kIntegerStep) {
      if (is_constant(m_, index)) stride = is_constant(m_, earlier) ? 1 : m_.literal(parent, 2);
      earlier = index_in_units(parent, stride);
      index = index_in_units(step, stride);
    }
    const Value sum = earlier && index ? add_indices(step, earlier, index, is_bounded) : Value{};
    if (!sum) return false;
    m_.set_flag(step, kInBounds, m_.has_flag(step, kInBounds) && m_.has_flag(parent, kInBounds));
    if (m_.op(parent) == OpDerefArray) {
      rewrite(step, OpDerefArray, {base, sum});
    } else {
      rewrite(step, OpDerefPtrAsArray, {base, sum, lit(stride), lit(kind)});
    }
    return true;
  }

  Module& m_;
};

}  // namespace

Changes opt_deref(Module& m, Func fn) {
  Changes changes = 0;
  DerefFolder folder(m);
  for (const Block block : cfg_of(m, fn).blocks()) {
    for (const Value inst : m.insts(block)) {
      while (folder.fold(inst)) ++changes;
    }
  }
  return changes;
}

Changes lower_integer_steps(Module& m, Func fn) {
  Changes changes = 0;
  for (const Block block : m.blocks(fn)) {
    for (const Value inst : m.insts(block)) {
      if (m.op(inst) != OpDerefPtrAsArray || m.literal(inst, 3) != kIntegerStep) continue;
      lower_integer_step(m, inst);
      ++changes;
    }
  }
  return changes;
}

}  // namespace hone
