#include "ir/validate.h"

#include "ir/cfg_edit.h"
#include "ir/deref.h"
#include "ir/errors.h"
#include "ir/operand_rules.h"
#include "ir/value_map.h"

namespace hone {
namespace {

class Validator {
 public:
  Validator(Module& m, Func fn) : m_(m), fn_(fn), defined_(m), uses_seen_(m) {}

  void run() {
    for (const Block block : m_.blocks(fn_)) {
      at_ = block;
      require(m_.function_of(block) == fn_, "belongs to another function");
      require(is_terminator(m_.op(m_.terminator(block))), "has no terminator");
      const auto check_target = [&](Value target) {
        require(m_.op(target) == OpLabel && m_.function_of(Block(target)) == fn_,
                "names a block that is not in its function");
      };
      m_.for_each_id(block, check_target);
      for_each_successor(m_, block, check_target);
    }
    Cfg fresh(m_);
    m_.body(fn_).cfg_is_current = false;
    fresh.build(m_, fn_);
    cfg_ = &fresh;
    for (const Value parameter : m_.body(fn_).parameters) defined_.insert(parameter);
    for (const Value local : m_.locals(fn_)) defined_.insert(local);
    for (const Block block : m_.blocks(fn_)) {
      at_ = block;
      require(cfg_->contains(block), "cannot be reached");
    }
    for (const Block block : cfg_->blocks()) check_block(block);
    for (const Block block : cfg_->blocks()) {
      for (const Value inst : m_.insts(block)) check_use_list(inst);
    }
  }

 private:
  void require(bool holds, const char* fault) const {
    if (holds) return;
    throw InternalError("invalid IR: " + std::string(op_name(m_.op(at_))) + " (node " + std::to_string(at_.index) +
                        ") in function '" + m_.annotations.text(m_.names(fn_)) + "' " + fault);
  }

  void check_block(Block block) {
    at_ = block;
    require(cfg_->is_reachable(block) || (m_.next(block) == m_.terminator(block) && !is_header(m_, block)),
            "cannot be reached, but is no stub");
    if (m_.features.structured) check_structure(block);
    for (const Value inst : m_.insts(block)) {
      at_ = inst;
      require(m_.block_of(inst) == block && m_.next(m_.prev(inst)) == inst, "is linked wrongly");
      require(is_terminator(m_.op(inst)) == (inst == m_.terminator(block)), "is a terminator in mid-block");
      m_.for_each_id(inst, [&](Value operand) {
        require(!m_.is_erased(operand), "uses an erased value");
        uses_seen_.set(operand, uses_seen_[operand] + 1);
        if (m_.op(inst) == OpPhi || m_.op(operand) == OpLabel) return;
        const bool is_own = m_.block_of(operand) || m_.op(operand) == OpFunctionParameter || is_local(m_, operand);
        require(!is_own || (defined_.contains(operand) && is_available(m_, *cfg_, operand, block)),
                "uses a value that does not dominate it");
      });
      check_types(inst);
      defined_.insert(inst);
    }
  }

  void check_use_list(Value inst) {
    at_ = inst;
    uint32_t count = 0;
    for (const Use use : m_.uses(inst)) {
      require(use.position < m_.operand_count(use.user) && m_.operand(use.user, use.position) == inst,
              "has a stale use");
      ++count;
    }
    require(count == uses_seen_[inst], "has a use list that does not match its uses");
  }

  void check_phi(Value phi) {
    const Block block = m_.block_of(phi);
    require(m_.prev(phi) == block || m_.op(m_.prev(phi)) == OpPhi, "is not at the start of its block");
    require(m_.operand_count(phi) == 2 * cfg_->predecessors(block).size(),
            "does not have one entry for each predecessor");
    ValueSet sources(m_);
    for (uint32_t i = 0; i < m_.operand_count(phi); i += 2) sources.insert(m_.operand(phi, i + 1));
    for (const Block from : cfg_->predecessors(block)) require(sources.contains(from), "misses a predecessor");
    for (uint32_t i = 0; i < m_.operand_count(phi); i += 2) {
      require(m_.type(m_.operand(phi, i)) == m_.type(phi), "has an entry of another type");
      const Block home = m_.block_of(m_.operand(phi, i));
      require(!home || m_.function_of(home) == fn_, "has an entry from another function");
      require(is_available(m_, *cfg_, m_.operand(phi, i), Block(m_.operand(phi, i + 1))),
              "has an entry that does not dominate its edge");
    }
  }

  bool is_typed_pointer(Value v) const { return m_.op(m_.type(v)) == OpTypePointer; }

  void check_child_deref(Value deref) {
    const Value parent = m_.operand(deref, 0);
    require(is_typed_pointer(parent) && storage_of(m_, parent) == storage_of(m_, deref), "changes storage class");
    const Type whole = pointee_of(m_, parent);
    require(is_struct(m_, whole) == (m_.op(deref) == OpDerefStruct), "is the wrong kind of step");
    const uint32_t member = is_struct(m_, whole) ? m_.literal(deref, 1) : 0;
    require(member < m_.operand_count(whole) && element_type(m_, whole, member) == pointee_of(m_, deref),
            "has the wrong type");
    if (m_.op(deref) == OpDerefArray)
      require(is_int(m_, m_.type(m_.operand(deref, 1))), "has an index that is no integer");
  }

  void check_types(Value inst) {
    const Op op = m_.op(inst);
    const Value first = m_.operand_count(inst) > 0 && m_.is_id(inst, 0) ? m_.operand(inst, 0) : Value{};
    require(has_fitting_operands(m_, inst), "has operands that do not fit it");
    if (op == OpPhi) return check_phi(inst);
    if (is_child_deref(op)) return check_child_deref(inst);
    if (op == OpCopy) {
      const Value source = m_.operand(inst, 1);
      require(leaves_match(first, source), "copies between different shapes");
      return;
    }
    if (!is_debug_record(op))
      m_.for_each_id(inst, [&](Value operand) { require(!has_wildcard(m_, operand), "uses a wildcard"); });
    if (op == OpLoad && is_typed_pointer(first)) require(pointee_of(m_, first) == m_.type(inst), "has the wrong type");
    if (op == OpStore && is_typed_pointer(first)) {
      require(leaf_count(m_, pointee_of(m_, first)) == leaf_count(m_, m_.type(m_.operand(inst, 1))) &&
                  m_.op(pointee_of(m_, first)) == m_.op(m_.type(m_.operand(inst, 1))),
              "stores the wrong type");
    }
    if (op == OpReturnValue) require(m_.type(first) == m_.type(fn_), "returns the wrong type");
    if (op == OpBranchConditional) require(is_bool(m_, m_.type(first)), "has a condition that is no boolean");
    if (op == OpReturn) require(is_void(m_, m_.type(fn_)), "returns nothing");
    if (op == OpFunctionCall) check_call(inst);
  }

  void check_call(Value call) {
    const Func callee(m_.operand(call, 0));
    const std::vector<Value>& parameters = m_.body(callee).parameters;
    require(m_.type(call) == m_.type(callee) && m_.operand_count(call) == parameters.size() + 1,
            "does not match its callee");
    for (uint32_t i = 0; i < parameters.size(); ++i) {
      const Type given = m_.type(m_.operand(call, i + 1));
      const Type wanted = m_.type(parameters[i]);
      // Before HLSL is legalized, a pointer may differ in storage class and layout.
      const bool are_pointers = m_.op(given) == OpTypePointer && m_.op(wanted) == OpTypePointer;
      require(given == wanted ||
                  (are_pointers && match_logically(m_, Type(m_.operand(given, 1)), Type(m_.operand(wanted, 1)))),
              "passes the wrong type");
    }
  }

  bool leaves_match(Value target, Value source) const {
    return has_wildcard(m_, target) == has_wildcard(m_, source) &&
           m_.op(pointee_of(m_, target)) == m_.op(pointee_of(m_, source)) &&
           leaf_count(m_, pointee_of(m_, target)) == leaf_count(m_, pointee_of(m_, source));
  }

  void check_structure(Block block) {
    const Op last = m_.op(m_.terminator(block));
    const bool heads = is_header(m_, block);
    const bool heads_loop = is_loop_header(m_, block);
    require(!heads || last == OpBranchConditional || last == (heads_loop ? OpBranch : OpSwitch),
            "has the wrong terminator for a header");
    require(last != OpSwitch || heads, "has a switch with no merge");
    require(!cfg_->in_continue(block) || is_branch(last) || !cfg_->is_reachable(block),
            "leaves the function from a continue construct");

    const Block own = heads ? block : cfg_->construct(block);
    const Block loop = heads_loop ? block : cfg_->loop(block);
    const Block breakable = heads && !is_if_header(m_, block) ? block : cfg_->breakable(block);
    uint32_t inner_targets = 0;
    Block last_inner;
    for_each_successor(m_, block, [&](Block target) {
      if (cfg_->index(target) <= cfg_->index(block)) {
        require(target == loop && cfg_->in_continue(block),
                "branches back, but not from a continue construct to its header");
      } else if (cfg_->is_merge(target) || cfg_->is_continue_target(target)) {
        const auto exits = [&](Block header) { return header && merge_of(m_, header) == target; };
        const bool continues = loop && continue_of(m_, loop) == target;

        require(exits(own) || exits(breakable) || exits(loop) || continues,
                "leaves its construct in a way that is not allowed");
      } else {
        require(cfg_->construct(target) == own, "branches into another construct");
        const bool falls_through =
            own && own != block && is_switch_header(m_, own) && cfg_->predecessors(target)[0] == own;
        inner_targets += target != last_inner && !falls_through ? 1 : 0;
        last_inner = target;
      }
    });

    require(inner_targets < 2 || (heads && !heads_loop), "diverges with no merge");
  }

  Module& m_;
  Func fn_;
  const Cfg* cfg_ = nullptr;
  Value at_;
  ValueSet defined_;
  ValueMap<uint32_t> uses_seen_;
};

}  // namespace

void validate_ir(Module& m, Func fn) { Validator(m, fn).run(); }

void validate_ir(Module& m) {
  for (const Func fn : m.functions) {
    if (m.is_defined(fn)) validate_ir(m, fn);
  }
}

}  // namespace hone
