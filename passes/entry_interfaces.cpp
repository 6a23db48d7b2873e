#include "passes/entry_interfaces.h"

#include "ir/deref.h"
#include "ir/value_map.h"

namespace hone {

void keep_bindings(Module& m) {
  for (const Value v : m.globals) {
    if (m.decoration(v, DecorationBinding) || m.decoration(v, DecorationDescriptorSet)) m.set_flag(v, kKept);
  }
}

void keep_interface(Module& m) {
  for (const EntryPoint& entry : m.entry_points) {
    for (const Value v : entry.interface) {
      if (!is_private(m, v)) m.set_flag(v, kKept);
    }
  }
}

void keep_spec_constants(Module& m) {
  for (const Value v : m.globals) {
    if (m.decoration(v, DecorationSpecId)) m.set_flag(v, kKept);
  }
}

void keep_pipeline_inputs(Module& m) {
  const bool is_vertex = std::ranges::count(m.entry_points, ExecutionModelVertex, &EntryPoint::model) != 0;
  for (const Value v : m.globals) {
    if (m.op(v) != OpVariable) continue;
    const bool is_attribute = is_vertex && storage_of(m, v) == StorageClassInput && m.decoration(v, DecorationLocation);
    if (is_attribute || storage_of(m, v) == StorageClassPushConstant || m.decoration(v, DecorationBinding))
      m.set_flag(v, kKept);
  }
}

void remove_unused_interface_variables(Module& m) {
  for (EntryPoint& entry : m.entry_points) {
    ValueSet used(m);
    for (SmallVector<Func> pending{entry.function}; !pending.empty();) {
      for (const Block block : m.blocks(pending.pop_back())) {
        for (const Value inst : m.insts(block)) {
          m.for_each_id(inst, [&](Value operand) {
            if (used.insert(operand) && m.op(operand) == OpFunction) pending.push_back(Func(operand));
          });
        }
      }
    }
    std::erase_if(entry.interface, [&](Value v) { return !used.contains(v); });
  }
}

}  // namespace hone
