#include "ir/module.h"

#include <array>

#include "ir/declarations.h"
#include "ir/types.h"

namespace hone {
namespace {

constexpr auto kEdits = [] {
  std::array<uint8_t, OpSwitch + 1> edits{};
  edits[OpLoad] = edits[OpStore] = kMemoryEdit;
  edits[OpFunctionCall] = kMemoryEdit | kCallEdit;
  for (Op op = OpVectorShuffle; op <= OpCompositeInsert; ++op) edits[op] = kCompositeEdit;
  for (Op op = OpPhi; op <= OpSwitch; ++op) edits[op] = kControlEdit;
  return edits;
}();

}  // namespace

Module::Module(size_t expected_nodes) {
  nodes_.reserve(expected_nodes + 1);
  slots_.reserve(expected_nodes * 2 + 1);
  nodes_.emplace_back();
  slots_.push_back({});
}

Module::OwnedBody::OwnedBody(const OwnedBody& other) : unique_ptr(nullptr) { *this = other; }

Module::OwnedBody& Module::OwnedBody::operator=(const OwnedBody& other) {
  if (!other) reset();
  if (!other || this == &other) return *this;
  if (!*this) reset(new FunctionBody());
  std::shared_ptr<Cfg> own = std::move(get()->cfg);
  **this = *other;
  get()->cfg = std::move(own);
  get()->cfg_is_current = false;
  return *this;
}

// NOLINTNEXTLINE(cert-oop54-cpp, bugprone-unhandled-self-assignment): nothing is taken from the other
Module::Scratch& Module::Scratch::operator=(const Scratch& /*unused*/) {
  if (epoch > UINT32_MAX / 2) {  // well before a stamp could come round again
    tables.clear();
    epoch = 0;
  }
  return *this;
}

Operands Module::operands(Value v, uint32_t from) const {
  Operands result;
  for (uint32_t i = from; i < operand_count(v); ++i) result.push_back(raw_operand(v, i));
  return result;
}

std::string Module::string_operand(Value v, uint32_t from) const {
  WordBuffer words;
  for (uint32_t i = from; i < operand_count(v); ++i) words.push_back(literal(v, i));
  return decode_string(words);
}

// Every edit of control flow passes through here, so a cached Cfg cannot go stale unnoticed.
inline void Module::note_edge_change(const Node& target, uint32_t user) {
  if (target.op == OpLabel && nodes_[user].op != OpPhi) body(Func(target.parent)).cfg_is_current = false;
}

inline void Module::note_edit(Value v) {
  const Op op = node(v).op;
  set_flag(v, kSettled, false);
  edits_ |= op < kEdits.size() ? kEdits[op] : is_deref(op) || op == OpCopy ? kMemoryEdit : 0;
}

inline void Module::link(uint32_t at) {
  Slot& s = slots_[at];
  Node& target = nodes_[s.word];
  s.prev_use = 0;
  s.next_use = target.first_use;
  slots_[s.next_use].prev_use = at;  // slot 0 absorbs the write at the end of a list
  target.first_use = at;
  note_edge_change(target, s.user);
}

inline void Module::unlink(uint32_t at) {
  const Slot& s = slots_[at];
  Node& target = nodes_[s.word];
  (s.prev_use != 0 ? slots_[s.prev_use].next_use : target.first_use) = s.next_use;
  slots_[s.next_use].prev_use = s.prev_use;
  if (const Slot& first = slots_[target.first_use]; first.next_use == 0) set_flag({first.user}, kSettled, false);
  note_edge_change(target, s.user);
}

inline void Module::drop_operands(Value v) {
  note_edit(v);
  for (uint32_t at = node(v).first_operand, end = at + node(v).operand_count; at < end; ++at) {
    if (is_linked(slots_[at])) unlink(at);
  }
}

inline void Module::store_operands(Value v, OperandSpan operands) {
  Node& n = node(v);
  note_edit(v);
  const bool fits = operands.size() <= n.operand_count;
  if (!fits) {
    n.first_operand = slot_count_;
    slot_count_ += static_cast<uint32_t>(operands.size());
    if (slot_count_ > slots_.size()) slots_.resize(slot_count_ + slot_count_ / 8 + 256);
  }
  n.operand_count = static_cast<uint32_t>(operands.size());
  uint32_t at = n.first_operand;
  for (const Operand operand : operands) {
    using enum Operand::Kind;
    slots_[at].word = operand.word;
    slots_[at].user = operand.kind == Id ? v.index : operand.kind == Weak ? kWeakSlot : kLiteralSlot;
    if (operand.kind == Id) link(at);
    ++at;
  }
}

void Module::define(Value v, Op op, Type type, OperandSpan operands) {
  const bool is_type = !type && is_type_op(op);
  if (is_type) check_type(*this, op, operands);
  if (op >= OpConstantTrue && op <= OpSpecConstantComposite) check_constant(*this, op, type, operands);
  node(v).op = static_cast<uint16_t>(op);
  node(v).type = type;
  store_operands(v, operands);
  if (!is_type) return;
  set_extra(v, static_cast<uint32_t>(type_facts_.size()));
  type_facts_.push_back(derive_type_facts(*this, Type(v)));
}

Value Module::intern(Op op, Type type, OperandSpan operands, DecorationSet decorations) {
  uint32_t hash = hash_mix(op ^ static_cast<uint32_t>(decorations) << 16U, type.index << 7U);
  for (const Operand operand : operands) hash = hash_mix(hash, operand.word);
  uint32_t& index = interned_.find(hash, [&](uint32_t candidate) {
    const Node& n = nodes_[candidate];
    if (n.op != op || n.type != type || n.decorations != decorations || n.operand_count != operands.size())
      return false;
    for (uint32_t i = 0; i < n.operand_count; ++i) {
      if (slots_[n.first_operand + i].word != operands[i].word) return false;
    }
    return true;
  });
  if (index == 0) {
    index = reserve().index;
    nodes_[index].decorations = decorations;
    nodes_[index].flags = kInterned;
    define({index}, op, type, operands);
  }
  return {index};
}

Value Module::clone(Value v) {
  const Value copy = create(op(v), type(v), operands(v));
  copy_attributes(v, copy);
  return copy;
}

void Module::set_operand(Value v, uint32_t i, Value operand) {
  const uint32_t at = node(v).first_operand + i;
  const bool linked = is_linked(slots_[at]);
  note_edit(v);
  if (linked) unlink(at);
  slots_[at].word = operand.index;
  if (linked) link(at);
}

void Module::rewrite(Value v, Op op, OperandSpan operands) {
  drop_operands(v);
  node(v).op = static_cast<uint16_t>(op);
  store_operands(v, operands);
}

Location Module::add_location(const SourceLocation& source) {
  if (source == SourceLocation{}) return Location::None;
  if (source != locations_.back()) locations_.push_back(source);
  return Location{static_cast<uint32_t>(locations_.size() - 1)};
}

void Module::replace_uses(Value old, Value value) {
  if (has_trait(old, kNonUniform) && (block_of(value) || op(value) == OpFunctionParameter)) {
    set_decorations(value, annotations.with(decorations(value), DecorationNonUniform));
  }
  uint32_t at = node(old).first_use;
  node(old).first_use = 0;
  while (at != 0) {
    const uint32_t next = slots_[at].next_use;
    slots_[at].word = value.index;
    note_edit({slots_[at].user});
    link(at);
    at = next;
  }
}

void Module::replace(Value old, Value value) {
  replace_uses(old, value);
  erase(old);
  forward(old, value);
}

void Module::erase(Value v) {
  drop_operands(v);
  if (op(v) == OpLabel) {
    body(function_of(Block(v))).cfg_is_current = false;
  } else {
    detach(v);
  }
  Node& n = node(v);
  n.op = OpNop;
  n.operand_count = 0;
  n.extra = 0;
}

Block Module::add_block(Func fn, Value v) {
  const Block block(v ? v : reserve());
  Node& n = node(block);
  n.op = OpLabel;
  n.prev = n.next = block;
  adopt_block(fn, block);
  return block;
}

void Module::adopt_block(Func fn, Block block) {
  node(block).parent = fn;
  node(block).extra = kNone;
  body(fn).blocks.push_back(block);
  body(fn).cfg_is_current = false;
}

Func Module::add_function(Type result, uint32_t control, Value v) {
  const Func fn(v ? v : reserve());
  define(fn, OpFunction, result, OperandList{lit(control)});
  set_extra(fn, static_cast<uint32_t>(bodies_.size()));
  bodies_.emplace_back();
  functions.push_back(fn);
  return fn;
}

void Module::erase_function(Func fn) {
  for (const Block block : blocks(fn)) {
    for (const Value inst : insts(block)) erase(inst);
    erase(block);
  }
  for (const Value local : locals(fn)) erase(local);
  bodies_[extra(fn)].reset();
  erase(fn);
}

std::vector<Value>& Module::locals(Func fn) {
  std::erase_if(body(fn).locals, [&](Value v) { return is_erased(v); });
  return body(fn).locals;
}

std::vector<Block>& Module::blocks(Func fn) {
  std::erase_if(body(fn).blocks, [&](Value v) { return is_erased(v); });
  return body(fn).blocks;
}

}  // namespace hone
