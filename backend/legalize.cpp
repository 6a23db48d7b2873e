#include "backend/legalize.h"

#include "ir/builder.h"
#include "ir/effects.h"
#include "ir/expand.h"
#include "ir/value_map.h"

namespace hone {
namespace {

void repeat_for_other_blocks(Module& m, Value sampled_image) {
  for (const Use use : m.uses(sampled_image)) {
    if (m.block_of(use.user) == m.block_of(sampled_image) || m.op(use.user) == OpPhi) continue;
    const Value copy = m.clone(sampled_image);
    m.place(copy, use.user);
    m.set_operand(use.user, use.position, copy);
  }
  if (!m.has_uses(sampled_image)) m.erase(sampled_image);
}

bool is_bare(const Module& m, Value access, uint32_t side = 0) { return access_of(m, access, side).mask == 0; }

// A load that only feeds the next write.
void fuse_into_copy_memory(Module& m, Value store) {
  const Value load = m.operand(store, 1);
  if (m.op(load) != OpLoad || !m.has_one_use(load) || !is_bare(m, store) || !is_bare(m, load)) return;
  if (!is_plain_data(m, m.type(load)) || m.has_trait(load, ~kRelaxed)) return;
  if (m.op(m.type(m.operand(load, 0))) != OpTypePointer || m.op(m.type(m.operand(store, 0))) != OpTypePointer) return;
  if (effects_of(m, load).reads != 0 || !is_removable(effects_of(m, load))) {
    Value before = m.prev(store);
    while (is_deref(m.op(before))) before = m.prev(before);
    if (before != load) return;
  }
  m.rewrite(store, OpCopyMemory, {m.operand(store, 0), m.operand(load, 0)});
  m.erase(load);
}

void make_initializers(Module& m, Func fn) {
  if (m.locals(fn).empty()) return;
  ValueSet touched(m);
  for (const Value inst : m.insts(m.entry(fn))) {
    if (m.op(inst) == OpStore && is_bare(m, inst)) {
      const Value variable = m.operand(inst, 0);
      const Value value = m.operand(inst, 1);
      if (is_local(m, variable) && is_constant(m, value) && !is_volatile(m, variable) && touched.insert(variable)) {
        m.rewrite(variable, OpVariable, {lit(StorageClassFunction), value});
        m.erase(inst);
        continue;
      }
    }
    if (is_child_deref(m.op(inst))) continue;
    m.for_each_id(inst, [&](Value operand) { touched.insert(root_of(m, operand)); });
  }
}

}  // namespace

void legalize(Module& m, Func fn, bool use_copy_memory) {
  for (const Block block : m.blocks(fn)) {
    lower_copies(m, block);
    for (const Value inst : m.insts(block)) {
      const Op op = m.op(inst);
      if (op == OpCopyLogical && m.version < kSpirv14) {
        Builder b(m, inst);
        m.replace(inst, convert_by_parts(m, b, m.operand(inst, 0), m.type(inst)));
      }
      if (op == OpDerefPtrAsArray && m.literal(inst, 3) == kIntegerStep) lower_integer_step(m, inst);
      if (op == OpSampledImage) repeat_for_other_blocks(m, inst);
      if (op == OpStore && use_copy_memory) fuse_into_copy_memory(m, inst);
    }
  }
  make_initializers(m, fn);
}

}  // namespace hone
