#include "backend/function_writer.h"

#include "ir/cfg.h"
#include "ir/deref.h"
#include "ir/value_map.h"

namespace hone {
namespace {

class FunctionWriter {
 public:
  FunctionWriter(Module& m, Writer& writer, Func fn)
      : m_(m), w_(writer), out_(writer.code), fn_(fn), written_(m), mentioned_(m) {}

  std::vector<Value> run() {
    const FunctionBody& body = m_.body(fn_);
    Operands signature{m_.type(fn_)};
    for (const Value parameter : body.parameters) signature.push_back(m_.type(parameter));
    const uint32_t function_type = w_.id(m_.intern(OpTypeFunction, {}, signature));
    move_to_line(m_.source(m_.location(fn_)).line);
    Writer::append(out_, OpFunction, {w_.id(m_.type(fn_)), w_.id(fn_), m_.literal(fn_, 0), function_type});
    w_.annotate(fn_, m_.decorations(fn_));
    for (const Value parameter : body.parameters) write(parameter);
    if (m_.is_defined(fn_)) {
      cfg_ = &cfg_of(m_, fn_);
      for (const Block block : cfg_->blocks()) write_block(block);
    }
    Writer::append(out_, OpFunctionEnd, {});
    return std::move(mentions_);
  }

 private:
  void note_mention(Value v) {
    const Op op = m_.op(v);
    const bool is_global = op == OpFunction ||
                           ((op == OpVariable || op == kOpUntypedVariable) && m_.literal(v, 0) != StorageClassFunction);
    if (is_global && mentioned_.insert(v)) mentions_.push_back(v);
  }

  void write(Value inst) {
    m_.for_each_id(inst, [&](Value operand) { note_mention(operand); });
    w_.write(out_, inst);
    if (m_.features.has_debug_records) written_.insert(inst);
  }

  void write_block(Block block) {
    Writer::append(out_, OpLabel, {w_.id(block)});
    w_.annotate(block, m_.decorations(block));
    if (block == m_.entry(fn_)) {
      for (const Value local : m_.locals(fn_)) {
        move_to_line(m_.source(m_.location(local)).line);
        write(local);
      }
      if (const Value definition = m_.body(fn_).debug_definition) {
        move_to(m_.location(definition));
        w_.write(out_, definition);
      }
    }
    for (const Value inst : m_.insts(block)) {
      const Op op = m_.op(inst);
      if (is_debug_record(op)) {
        write_debug_record(inst);
      } else if (is_deref(op)) {
        if (needs_own_id(inst)) write_deref(inst);
      } else {
        if (op != OpPhi) move_to(m_.location(inst));
        if (is_branch(op) && is_header(m_, block)) write_merge(block);
        write(inst);
      }
    }
    current_ = {};
    location_ = Location::None;
  }

  void write_merge(Block header) {
    WordBuffer words;
    for (const Operand operand : m_.operands(header)) {
      words.push_back(operand.kind == Operand::Kind::Id ? w_.id(operand.value()) : operand.word);
    }
    Writer::append(out_, is_loop_header(m_, header) ? OpLoopMerge : OpSelectionMerge, words);
  }

  // Otherwise it is written as part of the chains of its children.
  bool needs_own_id(Value deref) const {
    if (m_.op(deref) == OpDerefCast) return true;
    // An access chain takes at most 255 indices, so one into a very deep type is cut on the way.
    constexpr uint32_t kLongestChain = 128;
    if (m_.facts(m_.type(deref)).depth / kLongestChain != m_.facts(m_.type(m_.operand(deref, 0))).depth / kLongestChain)
      return true;
    for (const Use use : m_.uses(deref)) {
      if (!is_child_deref(m_.op(use.user))) return true;
    }
    return false;
  }

  void write_deref(Value deref) {
    move_to(m_.location(deref));
    written_.insert(deref);
    if (m_.op(deref) == OpDerefCast) {
      note_mention(m_.operand(deref, 0));
      Writer::append(out_, m_.literal(deref, 1), {w_.id(m_.type(deref)), w_.id(deref), w_.id(m_.operand(deref, 0))});
      return w_.annotate(deref, m_.decorations(deref));
    }

    SmallVector<Value> steps;  // the last first
    DecorationSet decorations = m_.decorations(deref);
    bool in_bounds = true;
    Value base = deref;
    do {
      steps.push_back(base);
      in_bounds &= m_.has_flag(base, kInBounds);
      if (m_.has_trait(base, kNonUniform)) decorations = m_.annotations.with(decorations, DecorationNonUniform);
      base = m_.operand(base, 0);
    } while (is_deref(m_.op(base)) && !written_.contains(base));
    note_mention(base);

    WordBuffer words{w_.id(m_.type(deref)), w_.id(deref), w_.id(base)};
    const bool steps_pointer = m_.op(steps.back()) == OpDerefPtrAsArray;
    while (!steps.empty()) words.push_back(index_word(steps.pop_back(), out_.size() + 1 + words.size()));
    Writer::append(out_,
                   steps_pointer ? (in_bounds ? OpInBoundsPtrAccessChain : OpPtrAccessChain)
                                 : (in_bounds ? OpInBoundsAccessChain : OpAccessChain),
                   words);
    w_.annotate(deref, decorations);
  }

  uint32_t index_word(Value step, size_t at) {
    const auto constant = step_index(m_, step);
    if (!constant || *constant > INT32_MAX) return w_.id(m_.operand(step, 1));
    if (*constant < 0) {
      // Folding can leave one in code that never runs. The validator rejects it only in a signed type.
      const Type unsigned_type = int_type(m_, bit_width(m_, m_.type(m_.operand(step, 1))), false);
      return w_.id(make_constant(m_, unsigned_type, static_cast<uint64_t>(*constant)));
    }
    w_.defer_index(at, static_cast<uint32_t>(*constant));
    return 0;
  }

  void write_debug_record(Value record) {
    Value target = m_.resolve(m_.operand(record, 2));
    const Op op = m_.op(target);
    const bool is_own = m_.block_of(target) || op == OpFunctionParameter || is_local(m_, target);
    const bool is_here =
        op != OpNop && (!is_own || (written_.contains(target) && is_available(m_, *cfg_, target, m_.block_of(record))));
    if (m_.op(record) == OpDebugDeclare) {
      if (!is_here || !is_own || (op != OpVariable && op != OpFunctionParameter)) return;
    } else if (!is_here || op == OpVariable) {
      if (!is_plain_data(m_, m_.type(target))) return;
      target = make_undef(m_, m_.type(target));
    }
    move_to(m_.location(record));
    WordBuffer words{w_.id(void_type(m_)), w_.fresh_id(), w_.id(m_.operand(record, 0)),
                     m_.op(record) == OpDebugDeclare ? kDebugDeclare : kDebugValue};
    for (uint32_t i = 1; i < m_.operand_count(record); ++i)
      words.push_back(w_.id(i == 2 ? target : m_.operand(record, i)));
    Writer::append(out_, OpExtInst, words);
  }

  void move_to_line(Value line) {
    if (line == current_.line) return;
    if (line) {
      w_.write_anew(out_, line);
    } else {
      Writer::append(out_, OpNoLine, {});
    }
    current_.line = line;
    location_ = Location{kNone};
  }

  void change_debug_state(Value& current, Value wanted, DebugOp clearing) {
    if (wanted == current) return;
    if (wanted) {
      w_.write_anew(out_, wanted);
    } else {
      Writer::append(out_, OpExtInst,
                     {w_.id(m_.type(current)), w_.fresh_id(), w_.id(m_.operand(current, 0)), clearing});
    }
    current = wanted;
  }

  void move_to(Location location) {
    if (location == location_) return;
    const SourceLocation source = m_.source(location);
    change_debug_state(current_.scope, source.scope, kDebugNoScope);
    change_debug_state(current_.debug_line, source.debug_line, kDebugNoLine);
    move_to_line(source.line);
    location_ = location;
  }

  Module& m_;
  Writer& w_;
  Section& out_;
  Func fn_;
  const Cfg* cfg_ = nullptr;
  ValueSet written_;  // derefs always; the rest only where debug records may ask
  ValueSet mentioned_;
  std::vector<Value> mentions_;
  SourceLocation current_;
  Location location_ = Location::None;
};

}  // namespace

std::vector<Value> write_function(Module& m, Writer& writer, Func fn) { return FunctionWriter(m, writer, fn).run(); }

}  // namespace hone
