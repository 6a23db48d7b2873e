#include "passes/splice_call.h"

#include "ir/builder.h"
#include "ir/call_graph.h"
#include "ir/cfg_edit.h"
#include "ir/clone.h"
#include "ir/debug_info.h"

namespace hone {
namespace {

class Splicer {
 public:
  Splicer(Module& m, Value call, bool consume)
      : m_(m),
        call_(call),
        consume_(consume),
        caller_(function_holding(m, call)),
        callee_(callee_of(m, call)),
        cloner_(m) {}

  void run() {
    if (m_.source(m_.location(call_)).scope) locations_.emplace(m_, call_);
    bind_parameters_and_locals();
    const Value result = m_.blocks(callee_).size() == 1 && is_return(m_.op(m_.terminator(m_.entry(callee_))))
                             ? splice_instructions()
                             : splice_blocks();
    if (m_.has_uses(call_) || result) {
      m_.replace(call_, result ? result : make_undef(m_, m_.type(call_)));
    } else {
      m_.erase(call_);
    }
    if (consume_) m_.erase_function(callee_);
  }

 private:
  void bind_parameters_and_locals() {
    FunctionBody& body = m_.body(callee_);
    for (uint32_t i = 0; i < body.parameters.size(); ++i) {
      const Value argument = m_.operand(call_, i + 1);
      consume_ ? m_.replace(body.parameters[i], argument) : cloner_.map(body.parameters[i], argument);
    }
    for (const Value local : m_.locals(callee_)) {
      const Value copy = consume_ ? local : m_.clone(local);
      m_.set_names(copy, m_.names(local));
      m_.body(caller_).locals.push_back(copy);
      if (!consume_) cloner_.map(local, copy);
    }
    if (consume_) body.locals.clear();
  }

  void relocate(Value inst) {
    if (locations_) m_.set_location(inst, (*locations_)(m_.location(inst)));
  }

  Value splice_instructions() {
    for (const Value inst : m_.insts(m_.entry(callee_))) {
      if (is_return(m_.op(inst))) return m_.op(inst) == OpReturnValue ? cloner_[m_.operand(inst, 0)] : Value{};
      if (consume_) m_.place(inst, call_);
      relocate(consume_ ? inst : cloner_.clone_instruction(inst, call_));
    }
    return {};
  }

  Value splice_blocks() {
    std::vector<Block> blocks = m_.blocks(callee_);
    if (consume_) {
      for (const Block block : blocks) m_.adopt_block(caller_, block);
      m_.body(callee_).blocks.clear();
    } else {
      cloner_.clone_blocks(blocks, caller_);
      for (Block& block : blocks) block = Block(cloner_[block]);
    }
    if (is_loop_header(m_, m_.block_of(call_))) split_loop_header(m_, m_.block_of(call_));
    const Block head = m_.block_of(call_);
    const Block tail = split_block(m_, call_);
    Builder b(m_, head);
    b.set_location(m_.location(call_));
    b.branch(blocks.front());

    Operands results;
    for (const Block block : blocks) {
      if (locations_) {
        for (const Value inst : m_.insts(block)) relocate(inst);
      }
      const Value last = m_.terminator(block);
      if (m_.op(last) == OpReturnValue) results.append(OperandList{m_.operand(last, 0), block});
      if (is_return(m_.op(last))) m_.rewrite(last, OpBranch, {tail});
    }
    if (results.empty()) return {};
    return results.size() == 2 ? results[0].value() : add_phi(m_, tail, m_.type(call_), results);
  }

  Module& m_;
  Value call_;
  bool consume_;
  Func caller_, callee_;
  Cloner cloner_;
  std::optional<InlinedLocations> locations_;
};

}  // namespace

void splice_call(Module& m, Value call, bool consume) { Splicer(m, call, consume).run(); }

}  // namespace hone
