#pragma once
#include "ir/module.h"

namespace hone {

/// Finds instructions with the same opcode, type, decorations and operands, in either order where that is the same.
class ValueTable {
 public:
  ValueTable(const Module& m, size_t expected) : m_(m), table_(expected) {}

  /// The entry for what `inst` computes: the index of an equal instruction, or 0. It lasts until the next call.
  uint32_t& entry(Value inst) {
    const Op op = m_.op(inst);
    const uint32_t count = m_.operand_count(inst);
    const bool commutes = count == 2 && is_commutative(op);
    uint32_t hash = op ^ m_.type(inst).index << 12U;
    if (commutes) {
      hash = hash_mix(hash_mix(hash, m_.literal(inst, 0) + m_.literal(inst, 1)),
                      m_.literal(inst, 0) ^ m_.literal(inst, 1));
    } else {
      for (uint32_t i = 0; i < count; ++i) hash = hash_mix(hash, m_.literal(inst, i));
    }
    return table_.find(hash, [&](uint32_t index) {
      const Value other{index};
      if (m_.op(other) != op || m_.type(other) != m_.type(inst) || m_.operand_count(other) != count ||
          !has_same_marks(inst, other))
        return false;
      if (commutes && m_.literal(other, 0) == m_.literal(inst, 1)) return m_.literal(other, 1) == m_.literal(inst, 0);
      for (uint32_t i = 0; i < count; ++i) {
        if (m_.literal(other, i) != m_.literal(inst, i)) return false;
      }
      return true;
    });
  }

 private:
  bool has_same_marks(Value a, Value b) const {
    return m_.decorations(a) == m_.decorations(b) && m_.has_flag(a, kInBounds) == m_.has_flag(b, kInBounds) &&
           (m_.op(a) != OpPhi || m_.block_of(a) == m_.block_of(b));
  }

  const Module& m_;
  HashTable table_;
};

}  // namespace hone
