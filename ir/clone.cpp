#include "ir/clone.h"

namespace hone {

Operands Cloner::mapped_operands(Value v) const {
  Operands operands = m_.operands(v);
  for (Operand& operand : operands) {
    if (operand.kind != Operand::Kind::Literal) operand.word = (*this)[m_.resolve(operand.value())].index;
  }
  return operands;
}

void Cloner::define_copy(Value inst, Value copy, Value anchor) {
  m_.define(copy, m_.op(inst), m_.type(inst), mapped_operands(inst));
  m_.copy_attributes(inst, copy);
  m_.place(copy, anchor);
}

Value Cloner::clone_instruction(Value inst, Value anchor) {
  const Value copy = m_.reserve();
  define_copy(inst, copy, anchor);
  map(inst, copy);
  return copy;
}

void Cloner::clone_blocks(std::span<const Block> blocks, Func fn) {
  // Branches and phis look ahead, so every copy is named before any is defined.
  for (const Block block : blocks) {
    map(block, m_.add_block(fn));
    for (const Value inst : m_.insts(block)) map(inst, m_.reserve());
  }
  for (const Block block : blocks) {
    m_.rewrite(copies_[block], OpLabel, mapped_operands(block));
    for (const Value inst : m_.insts(block)) define_copy(inst, copies_[inst], copies_[block]);
  }
}

}  // namespace hone
