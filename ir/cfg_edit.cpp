#include "ir/cfg_edit.h"

#include "ir/builder.h"
#include "ir/value_map.h"

namespace hone {
namespace {

void erase_instructions(Module& m, Block block) {
  for (const Value inst : m.insts(block)) m.erase(inst);
}

// Gives each phi exactly one entry for each predecessor. From a stub, a phi takes its own value.
bool mend_phis(Module& m, const Cfg& cfg, Block block, ValueMap<Value>& incoming) {
  const auto from = cfg.predecessors(block);
  const bool has_stub = !cfg.is_reachable(from.back());
  bool changed = false;
  for_each_phi(m, block, [&](Value phi) {
    // Every edge has its entry, so equal numbers mean that there are no others.
    if (m.operand_count(phi) == 2 * from.size() && !has_stub) return;
    incoming.clear();
    for (uint32_t i = 0; i < m.operand_count(phi); i += 2) incoming.set(m.operand(phi, i + 1), m.operand(phi, i));
    Operands entries;
    bool differs = m.operand_count(phi) != 2 * from.size();
    for (const Block source : from) {
      const Value value = cfg.is_reachable(source) ? incoming[source] : phi;
      differs |= value != incoming[source];
      entries.append(OperandList{value, source});
    }
    if (differs) m.rewrite(phi, OpPhi, entries);
    changed |= differs;
  });
  return changed;
}

}  // namespace

Value incoming_value(const Module& m, Value phi, Block from) {
  for (uint32_t i = 0; i < m.operand_count(phi); i += 2) {
    if (m.operand(phi, i + 1) == from) return m.operand(phi, i);
  }
  return {};
}

Value add_phi(Module& m, Block block, Type type, OperandSpan entries) {
  const Value phi = m.create(OpPhi, type, entries);
  m.place(phi, m.next(block));
  return phi;
}

void rename_phi_source(Module& m, Block old, Block from) {
  for (const Use use : m.uses(old)) {
    if (m.op(use.user) == OpPhi) m.set_operand(use.user, use.position, from);
  }
}

void set_wrapper(Module& m, Block header, Block body, Block merge) {
  Builder(m, header).emit(OpSwitch, {}, {make_index(m, 0), body});
  set_selection(m, header, merge);
}

void retarget(Module& m, Block from, Block old, Block to) {
  const Value branch = m.terminator(from);
  for (uint32_t i = 0; i < m.operand_count(branch); ++i) {
    if (m.is_id(branch, i) && m.operand(branch, i) == old) m.set_operand(branch, i, to);
  }
}

Block split_block(Module& m, Value first) {
  const Block head = m.block_of(first);
  const Block tail = m.add_block(m.function_of(head));
  for (Value inst = first; inst != head;) {
    const Value next = m.next(inst);
    m.place(inst, tail);
    inst = next;
  }
  if (is_header(m, head) && !is_loop_header(m, head)) {
    m.rewrite(tail, OpLabel, m.operands(head));
    clear_header(m, head);
  }
  rename_phi_source(m, head, tail);
  return tail;
}

Block split_loop_header(Module& m, Block header) {
  const Block body = split_block(m, first_non_phi(m, header));
  Builder(m, header).branch(body);
  if (continue_of(m, header) == header) {
    const Block latch = split_block(m, m.terminator(body));
    Builder(m, body).branch(latch);
    m.set_operand(header, 1, latch);
  }
  return body;
}

Block add_join(Module& m, Block target, std::span<const Block> sources) {
  const Block join = m.add_block(m.function_of(target));
  Builder(m, join).branch(target);
  ValueSet moved(m);
  for (const Block source : sources) {
    moved.insert(source);
    retarget(m, source, target, join);
  }
  for_each_phi(m, target, [&](Value phi) {
    Operands staying;
    Operands leaving;
    for (uint32_t i = 0; i < m.operand_count(phi); i += 2) {
      (moved.contains(m.operand(phi, i + 1)) ? leaving : staying)
          .append(OperandList{m.operand(phi, i), m.operand(phi, i + 1)});
    }
    Value joined = incoming_value(m, phi, sources[0]);
    if (leaving.size() > 2) {
      joined = add_phi(m, join, m.type(phi), leaving);
      m.set_decorations(joined, m.decorations(phi));
    }
    staying.append(OperandList{joined, join});
    m.rewrite(phi, OpPhi, staying);
  });
  return join;
}

void fuse_blocks(Module& m, Block first, Block second) {
  m.erase(m.terminator(first));
  for (const Value inst : m.insts(second)) {
    if (m.op(inst) == OpPhi) {
      m.replace(inst, m.operand(inst, 0));
    } else {
      m.place(inst, first);
    }
  }
  if (is_header(m, second)) m.rewrite(first, OpLabel, m.operands(second));
  m.replace(second, first);
}

void erase_block(Module& m, Block block) {
  erase_instructions(m, block);
  m.erase(block);
}

bool remove_unreachable_blocks(Module& m, Func fn) {
  const Cfg& before = cfg_of(m, fn);
  const auto is_dead = [&](Block block) { return !before.contains(block) || !before.is_reachable(block); };
  std::vector<Block> dead;
  for (const Block block : m.blocks(fn)) {
    if (is_dead(block)) dead.push_back(block);
  }

  ValueMap<Value> named_by(m);
  if (!dead.empty()) {
    for (const Block block : before.blocks()) {
      if (is_dead(block) || !is_header(m, block)) continue;
      named_by.set(merge_of(m, block), block);
      if (is_loop_header(m, block)) named_by.set(continue_of(m, block), block);
    }
  }
  bool changed = false;
  for (const Block block : dead) {
    const Block header(named_by[block]);
    const bool continues = header && merge_of(m, header) != block;
    const Value last = m.terminator(block);
    const bool ends_as_stub =
        continues ? m.op(last) == OpBranch && m.operand(last, 0) == header : m.op(last) == OpUnreachable;
    if (header && ends_as_stub && m.next(block) == last && !is_header(m, block)) continue;
    changed = true;
    erase_instructions(m, block);
    clear_header(m, block);
    if (!header) {
      m.erase(block);
    } else if (continues) {
      Builder(m, block).branch(header);
    } else {
      Builder(m, block).emit(OpUnreachable, {}, {});
    }
  }

  const Cfg& cfg = cfg_of(m, fn);
  ValueMap<Value> incoming(m);
  for (const Block block : cfg.blocks()) {
    if (has_phis(m, block)) changed |= mend_phis(m, cfg, block, incoming);
  }
  return changed;
}

bool is_empty(const Module& m, Block block) {
  Value inst = m.next(block);
  while (is_debug_record(m.op(inst))) inst = m.next(inst);
  return inst == m.terminator(block);
}

}  // namespace hone
