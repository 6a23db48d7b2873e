// The IR: one flat array of nodes with pooled operands and intrusive use lists.
#pragma once
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "ir/annotations.h"
#include "ir/handles.h"
#include "ir/hash_table.h"
#include "ir/op.h"
#include "ir/small_vector.h"

namespace hone {

class Cfg;
using Operands = SmallVector<Operand, 8>;
using OperandSpan = std::span<const Operand>;
using OperandList = std::initializer_list<Operand>;

/// Where an instruction came from. Each part may be null.
struct SourceLocation {
  Value line;        // a detached OpLine
  Value debug_line;  // a detached DebugLine
  Value scope;       // a detached DebugScope
  bool operator==(const SourceLocation&) const = default;
};

/// What running an instruction or a function may do besides giving its result. See ir/effects.h.
struct Effects {
  uint64_t reads = 0;  // masks of memory regions
  uint64_t writes = 0;
  uint32_t flags = 0;
};

struct FunctionBody {
  std::vector<Value> parameters;
  std::vector<Value> locals;           // Function variables, never with an initializer; may hold erased ones
  std::vector<Block> blocks;           // the entry first, the rest in no order; may hold erased ones
  Effects effects{~0ULL, ~0ULL, ~0U};  // until summarize_effects() knows better
  Value debug_definition;              // a detached DebugFunctionDefinition
  bool is_entry_point = false;
  bool cfg_is_current = false;
  std::shared_ptr<Cfg> cfg;  // see cfg_of()
};

struct EntryPoint {
  uint32_t model = 0;
  Func function;
  std::string name;
  std::vector<Value> interface;  // pins nothing; may hold erased variables
};

/// Facts about a type and everything in it, worked out when it is made. See ir/types.h.
struct TypeFacts {
  uint32_t leaves = 1;  // saturates
  uint32_t flags = 0;
  uint32_t widest_scalar = 0;  // in bytes
  uint32_t depth = 0;          // how many types lie within one another in it
};

/// What the module's declarations allow and demand.
struct Features {
  bool declares_shader = false;
  bool logical = true;             // not a kernel: pointers stay within their objects
  bool structured = true;          // control flow follows the rules for shaders
  bool physical_pointers = false;  // or any others that can be stepped or cast
  bool int8 = false;
  bool int16 = false;
  bool float16 = false;
  bool directed_rounding = false;
  bool flushes_denormals = false;
  bool has_invariant = false;
  SmallVector<uint32_t> volatile_storage;  // the classes in which a pointer of unknown origin may reach such memory
  bool has_debug_records = false;
  bool handles_are_values = false;  // while HLSL is legalized: images, samplers and logical pointers are plain data
};

enum NodeFlag : uint16_t {
  kPinned = 1U << 0U,          // a decoration names it
  kForwardPointer = 1U << 1U,  // a pointer type that may be part of a cycle
  kConstantTable = 1U << 2U,   // a Private variable that always holds its initializer
  kInBounds = 1U << 3U,        // a deref from an in-bounds access chain
  kInterned = 1U << 4U,
  kUntypedResult = 1U << 5U,   // has a result id but no type
  kPartlyPromoted = 1U << 6U,  // a variable whose aggregate accesses have been expanded once already
  kSettled =
      1U << 7U,  // simplify() found nothing to fold; any edit of it, or an operand coming down to one use, clears this
  kKept = 1U << 8U,  // a global that stays although unused
};

/// The kinds of instruction that were made, erased or given other operands.
enum Edit : uint8_t {
  kValueEdit = 1U << 0U,
  kMemoryEdit = 1U << 1U,     // accesses, derefs and calls
  kControlEdit = 1U << 2U,    // branches, headers and phis
  kCompositeEdit = 1U << 3U,  // extracts, inserts, constructs and shuffles
  kCallEdit = 1U << 4U,
};

struct Use {
  Value user;
  uint32_t position;  // among the user's operands
};

class Module {
  // A block's `next` and `prev` close the ring of its instructions.
  struct Node {
    uint16_t op = OpNop;  // OpNop: erased, or not yet defined
    uint16_t flags = 0;
    Type type;
    uint32_t first_operand = 0;
    uint32_t operand_count = 0;
    uint32_t first_use = 0;
    Value parent, prev, next;
    DecorationSet decorations = DecorationSet::None;
    Location location = Location::None;
    Names names = Names::None;
    uint32_t extra = 0;
  };
  struct Slot {
    uint32_t word;
    uint32_t user;  // or one of the two below
    uint32_t next_use, prev_use;
  };
  static constexpr uint32_t kLiteralSlot = 0;
  static constexpr uint32_t kWeakSlot = ~0U;
  /// Bodies stay in place as functions are added. A copy of the module gets its own, and no Cfg of the original's.
  struct OwnedBody : std::unique_ptr<FunctionBody> {
    OwnedBody() : unique_ptr(new FunctionBody()) {}
    OwnedBody(const OwnedBody& other);
    OwnedBody(OwnedBody&&) = default;
    OwnedBody& operator=(const OwnedBody& other);
  };
  struct End {};
  template <class Iterator>
  struct Range {
    Iterator first;
    Iterator begin() const { return first; }
    End end() const { return {}; }
  };

 public:
  explicit Module(size_t expected_nodes = 0);

  // Reading nodes.

  uint32_t node_count() const { return static_cast<uint32_t>(nodes_.size()); }
  Op op(Value v) const { return node(v).op; }
  Type type(Value v) const { return node(v).type; }
  bool is_erased(Value v) const { return op(v) == OpNop; }
  bool has_flag(Value v, NodeFlag flag) const { return (node(v).flags & flag) != 0; }
  uint32_t operand_count(Value v) const { return node(v).operand_count; }
  Value operand(Value v, uint32_t i) const { return {slot(v, i).word}; }
  uint32_t literal(Value v, uint32_t i) const { return slot(v, i).word; }
  bool is_id(Value v, uint32_t i) const { return is_linked(slot(v, i)); }
  Operand raw_operand(Value v, uint32_t i) const {
    const Slot& s = slot(v, i);
    using enum Operand::Kind;
    return {s.word, s.user == kLiteralSlot ? Literal : s.user == kWeakSlot ? Weak : Id};
  }
  Operands operands(Value v, uint32_t from = 0) const;
  /// The text of the literal string that starts at operand `from`.
  std::string string_operand(Value v, uint32_t from = 0) const;
  /// Calls `visit` with each operand that is a use. `visit` may make nodes, but not change `v`.
  template <class Visit>
  void for_each_id(Value v, Visit&& visit) const {
    for (uint32_t at = node(v).first_operand, end = at + node(v).operand_count; at < end; ++at) {
      if (is_linked(slots_[at])) visit(Value{slots_[at].word});
    }
  }
  /// What now stands for `v`, following replacements.
  Value resolve(Value v) const {
    while (is_erased(v) && node(v).extra != 0) v = {node(v).extra};
    return v;
  }
  /// A word whose meaning depends on the opcode: a block's place in its Cfg, an import's ExtSet...
  uint32_t extra(Value v) const { return node(v).extra; }
  void set_extra(Value v, uint32_t extra) { node(v).extra = extra; }

  DecorationSet decorations(Value v) const { return node(v).decorations; }
  uint32_t traits(Value v) const { return annotations.traits(decorations(v)); }
  bool has_trait(Value v, uint32_t mask) const {
    return decorations(v) != DecorationSet::None && (traits(v) & mask) != 0;
  }
  std::optional<uint32_t> decoration(Value v, uint32_t kind, uint32_t member = kNone) const {
    return annotations.find(decorations(v), kind, member);
  }
  Names names(Value v) const { return node(v).names; }
  Location location(Value v) const { return node(v).location; }
  const SourceLocation& source(Location location) const { return locations_[static_cast<uint32_t>(location)]; }

  // Uses.

  bool has_uses(Value v) const { return node(v).first_use != 0; }
  bool has_one_use(Value v) const { return has_uses(v) && slots_[node(v).first_use].next_use == 0; }
  bool has_more_uses_than(Value v, uint32_t count) const {
    uint32_t at = node(v).first_use;
    for (; at != 0 && count != 0; --count) at = slots_[at].next_use;
    return at != 0;
  }
  Value first_user(Value v) const { return {slots_[node(v).first_use].user}; }
  struct UseIterator {
    const Module* m;
    uint32_t at, next;
    Use operator*() const {
      const Value user{m->slots_[at].user};
      return {user, at - m->node(user).first_operand};
    }
    void operator++() { next = m->slots_[at = next].next_use; }
    bool operator!=(End /*unused*/) const { return at != 0; }
  };
  /// The loop may drop the current use, but no other use of `v`.
  Range<UseIterator> uses(Value v) const { return {{this, node(v).first_use, slots_[node(v).first_use].next_use}}; }

  // Making and changing nodes.

  /// A node to define later, for forward references.
  Value reserve() {
    nodes_.emplace_back();
    return {node_count() - 1};
  }
  /// Throws InputError for a type or constant that is malformed.
  void define(Value v, Op op, Type type, OperandSpan operands);
  /// A node that is in no block yet.
  Value create(Op op, Type type, OperandSpan operands) {
    const Value v = reserve();
    define(v, op, type, operands);
    return v;
  }
  Value create(Op op, Type type, OperandList operands) { return create(op, type, OperandSpan(operands)); }
  /// The one node with these parts; for types and constants.
  Value intern(Op op, Type type, OperandSpan operands, DecorationSet decorations = DecorationSet::None);
  Value intern(Op op, Type type, OperandList operands) { return intern(op, type, OperandSpan(operands)); }
  /// A detached copy of `v`, with the same operands, decorations and location, and no name.
  Value clone(Value v);
  void copy_attributes(Value from, Value to) {
    node(to).flags = node(from).flags & ~kSettled;
    node(to).decorations = node(from).decorations;
    node(to).location = node(from).location;
  }

  void set_operand(Value v, uint32_t i, Value operand);
  void set_literal(Value v, uint32_t i, uint32_t word) { slots_[node(v).first_operand + i].word = word; }
  /// Changes the opcode and operands in place; the type, uses and decorations stay.
  void rewrite(Value v, Op op, OperandSpan operands);
  void rewrite(Value v, Op op, OperandList operands) { rewrite(v, op, OperandSpan(operands)); }
  void set_type(Value v, Type type) { node(v).type = type; }
  void set_flag(Value v, NodeFlag flag, bool on = true) {
    node(v).flags = static_cast<uint16_t>(on ? node(v).flags | flag : node(v).flags & ~flag);
  }
  void set_decorations(Value v, DecorationSet set) { node(v).decorations = set; }
  void set_names(Value v, Names names) { node(v).names = names; }
  void set_location(Value v, Location location) { node(v).location = location; }
  Location add_location(const SourceLocation& source);

  /// Points every use of `old` at `value`, which also takes over NonUniform.
  void replace_uses(Value old, Value value);
  /// Replaces the uses, weak ones included, and erases `old`.
  void replace(Value old, Value value);
  /// Makes weak uses of `old`, which has been erased, follow `value`.
  void forward(Value old, Value value) { node(old).extra = value.index; }
  /// Drops the operands of `v` and takes it out of its block.
  void erase(Value v);

  /// The Edit flags since the last call, by which the pipeline knows which passes have nothing new to look at.
  uint32_t take_edits() { return std::exchange(edits_, 0); }

  // Instructions in blocks, and blocks in functions.

  /// Null for whatever is in no block: constants, variables, parameters.
  Block block_of(Value inst) const { return Block(node(inst).parent); }
  Func function_of(Block block) const { return Func(node(block).parent); }
  /// Past either end of a block, these give the block.
  Value next(Value inst) const { return node(inst).next; }
  Value prev(Value inst) const { return node(inst).prev; }
  Value terminator(Block block) const { return node(block).prev; }
  /// Puts `inst` before `anchor`, which may be a block, meaning its end. It leaves any block that it was in.
  void place(Value inst, Value anchor) {
    detach(inst);
    Node& n = node(inst);
    Node& after = node(anchor);
    n.parent = after.op == OpLabel ? anchor : after.parent;
    n.next = anchor;
    n.prev = after.prev;
    node(after.prev).next = inst;
    after.prev = inst;
  }

  template <Value Node::*kStep>
  struct InstIterator {
    const Module* m;
    Value at, next;
    Value operator*() const { return at; }
    void operator++() {
      while (m->is_erased(next)) next = m->node(next).*kStep;
      next = m->node(at = next).*kStep;
    }
    bool operator!=(End /*unused*/) const { return m->op(at) != OpLabel; }
  };
  /// The loop may erase any instruction and move the current one. It does not see what is put right after that one.
  Range<InstIterator<&Node::next>> insts(Block block) const { return {{this, next(block), next(next(block))}}; }
  Range<InstIterator<&Node::prev>> insts_backwards(Block block) const {
    return {{this, prev(block), prev(prev(block))}};
  }

  /// Makes `v` (by default a new node) an empty block of `fn`.
  Block add_block(Func fn, Value v = {});
  /// Hands a block to another function. The caller takes it off the old function's list.
  void adopt_block(Func fn, Block block);
  /// Makes `v` (by default a new node) a function with no parameters or blocks.
  Func add_function(Type result, uint32_t control, Value v = {});
  void erase_function(Func fn);
  FunctionBody& body(Func fn) { return *bodies_[extra(fn)]; }
  const FunctionBody& body(Func fn) const { return *bodies_[extra(fn)]; }
  Block entry(Func fn) const { return body(fn).blocks.front(); }
  bool is_defined(Func fn) const { return !is_erased(fn) && !body(fn).blocks.empty(); }
  /// Drops erased entries from the function's list, and gives the rest.
  std::vector<Value>& locals(Func fn);
  std::vector<Block>& blocks(Func fn);

  const TypeFacts& facts(Type type) const { return type_facts_[extra(type)]; }

  // The module's sections. The lists may hold erased nodes.

  uint32_t version = 0x10600;
  uint32_t generator = 0;
  uint32_t private_count = 0;  // numbers Private variables, in their `extra`, to spread them over regions
  Features features;
  Annotations annotations;
  std::vector<Value> preamble;  // capabilities, extensions, imports and the memory model
  std::vector<EntryPoint> entry_points;
  std::vector<Value> execution_modes;
  std::vector<Value> sources;  // OpString, OpSource and their like
  std::vector<Value> globals;  // in order; types and plain constants are not listed, but found from their users
  std::vector<Func> functions;
  std::vector<Value> trailer;  // what follows the first function and is in none

 private:
  template <class T>
  friend class ValueMap;
  struct Stamped {
    uint32_t epoch = 0;
    uint32_t word = 0;
  };
  /// The tables that ValueMaps borrow. They stay with a module that is assigned to, and are not copied.
  struct Scratch {
    Scratch() = default;
    Scratch(const Scratch& /*unused*/) {}
    Scratch& operator=(const Scratch& /*unused*/);
    std::vector<std::vector<Stamped>> tables;
    uint32_t epoch = 0;
  };

  Node& node(Value v) { return nodes_[v.index]; }
  const Node& node(Value v) const { return nodes_[v.index]; }
  const Slot& slot(Value v, uint32_t i) const { return slots_[node(v).first_operand + i]; }
  static bool is_linked(const Slot& s) { return s.user != kLiteralSlot && s.user != kWeakSlot; }
  void link(uint32_t at);
  void unlink(uint32_t at);
  void note_edge_change(const Node& target, uint32_t user);
  void note_edit(Value v);
  void drop_operands(Value v);
  void store_operands(Value v, OperandSpan operands);
  void detach(Value inst) {
    Node& n = node(inst);
    if (!n.parent) return;
    node(n.prev).next = n.next;
    node(n.next).prev = n.prev;
    n.parent = {};
  }

  std::vector<Node> nodes_;
  std::vector<Slot> slots_;  // grown in steps
  uint32_t slot_count_ = 1;
  std::vector<OwnedBody> bodies_;
  std::vector<TypeFacts> type_facts_{1};
  std::vector<SourceLocation> locations_{1};
  HashTable interned_{128};
  uint32_t edits_ = 0;
  mutable Scratch scratch_;
};

}  // namespace hone
