#include "passes/prune_signature.h"

#include "ir/builder.h"
#include "ir/call_graph.h"
#include "ir/effects.h"
#include "passes/composites.h"

namespace hone {
namespace {

class SignaturePruner {
 public:
  SignaturePruner(Module& m, Func fn) : m_(m), fn_(fn) {
    for (const Use use : m.uses(fn)) calls_.push_back(use.user);
    for (const Block block : m.blocks(fn)) {
      if (m.op(m.terminator(block)) == OpReturnValue) returns_.push_back(m.terminator(block));
    }
  }

  Changes run() {
    if (calls_.empty()) return 0;
    if (!is_void(m_, m_.type(fn_))) {
      forward_known_result();
      prune_result();
    }
    for (auto i = static_cast<uint32_t>(m_.body(fn_).parameters.size()); i-- > 0;) prune_parameter(i);
    for (auto i = static_cast<uint32_t>(m_.body(fn_).parameters.size()); i-- > 0;) split_parameter(i);
    return changes_;
  }

 private:
  bool is_same_everywhere(Value v) const {
    return !m_.block_of(v) && m_.op(v) != OpFunctionParameter && !is_local(m_, v) && m_.op(v) != kOpUntypedVariable;
  }

  // The operand that all of `users` agree on, undefined ones aside; null if they do not.
  Value common_operand(std::span<const Value> users, uint32_t position) const {
    Value common;
    for (const Value user : users) {
      const Value operand = m_.operand(user, position);
      if (common && is_undef(m_, operand)) continue;
      if (common && !is_undef(m_, common) && operand != common) return {};
      common = operand;
    }
    return common;
  }

  // What `result`, a value of the callee, is at `call`; null if that depends on the callee's work.
  Value known_at(Value call, Value result) const {
    const std::vector<Value>& parameters = m_.body(fn_).parameters;
    const auto position = static_cast<uint32_t>(std::ranges::find(parameters, result) - parameters.begin());
    return position < parameters.size()           ? m_.operand(call, position + 1)
           : result && is_same_everywhere(result) ? result
                                                  : Value{};
  }

  void forward_known_result() {
    const Value result = common_operand(returns_, 0);
    SmallVector<Value> constructs;
    for (const Value inst : returns_) {
      if (m_.op(m_.operand(inst, 0)) == OpCompositeConstruct) constructs.push_back(m_.operand(inst, 0));
    }
    const bool has_members = is_struct(m_, m_.type(fn_)) && constructs.size() == returns_.size();
    for (const Value call : calls_) {
      if (const Value known = known_at(call, result)) m_.replace_uses(call, known);
      for (const Use use : m_.uses(call)) {
        if (!has_members || m_.op(use.user) != OpCompositeExtract || m_.operand_count(use.user) != 2) continue;
        const Value known = known_at(call, common_operand(constructs, m_.literal(use.user, 1)));
        if (!known) continue;
        m_.replace(use.user, known);
        ++changes_;
      }
    }
  }

  void prune_result() {
    const Type type = m_.type(fn_);
    // Other results count as having one member.
    const bool has_members = is_struct(m_, type) && is_plain_data(m_, type);
    std::vector<uint32_t> position(has_members ? element_count(m_, type) : 1, kNone);
    for (const Value call : calls_) {
      for (const Use use : m_.uses(call)) {
        if (!has_members || m_.op(use.user) != OpCompositeExtract) return;
        position[m_.literal(use.user, 1)] = 0;
      }
    }
    Operands kept_types;
    for (uint32_t i = 0; i < position.size(); ++i) {
      if (position[i] == kNone) continue;
      position[i] = kept_types.size();
      kept_types.push_back(element_type(m_, type, i));
    }
    const auto is_built_here = [&](Value inst) {
      return m_.op(m_.operand(inst, 0)) == OpCompositeConstruct || is_constant(m_, m_.operand(inst, 0));
    };
    if (kept_types.size() > 1 &&
        (kept_types.size() == position.size() || !std::ranges::all_of(returns_, is_built_here)))
      return;

    const Type kept = kept_types.empty()       ? void_type(m_)
                      : kept_types.size() == 1 ? Type(kept_types[0].value())
                                               : tuple_type(m_, kept_types);
    retype(fn_, kept);
    for (const Value inst : returns_) return_only(inst, position);
    for (const Value call : calls_) {
      retype(call, kept);
      SmallVector<Value> extracts;
      for (const Use use : m_.uses(call)) extracts.push_back(use.user);
      for (const Value extract : extracts)
        renumber(extract, kept_types.size() == 1 ? kNone : position[m_.literal(extract, 1)]);
    }
    ++changes_;
  }

  void retype(Value v, Type type) {
    m_.set_type(v, type);
    m_.set_decorations(v, m_.annotations.only(m_.decorations(v), ~(kRelaxed | kNonUniform)));
  }

  void return_only(Value inst, const std::vector<uint32_t>& position) {
    Builder b(m_, inst);
    const Value old = m_.operand(inst, 0);
    Operands parts;
    for (uint32_t i = 0; i < position.size(); ++i) {
      if (position[i] != kNone) parts.push_back(b.extract(old, i));
    }
    if (parts.size() > 1) parts = {b.construct(m_.type(fn_), parts)};
    m_.rewrite(inst, parts.empty() ? OpReturn : OpReturnValue, parts);
    if (m_.op(old) != OpFunctionCall) erase_if_dead(m_, old);
  }

  // With kNone, the call now gives the member itself.
  void renumber(Value extract, uint32_t member) {
    if (member != kNone) return m_.set_literal(extract, 1, member);
    if (m_.operand_count(extract) == 2) return m_.replace(extract, m_.operand(extract, 0));
    Operands operands{m_.operand(extract, 0)};
    operands.append(m_.operands(extract, 2));
    m_.rewrite(extract, OpCompositeExtract, operands);
  }

  void prune_parameter(uint32_t i) {
    std::vector<Value>& parameters = m_.body(fn_).parameters;
    const Value argument = common_operand(calls_, i + 1);
    if (argument && is_same_everywhere(argument) && !m_.has_trait(parameters[i], ~(kRelaxed | kNonUniform))) {
      m_.replace(parameters[i], argument);
    } else if (!m_.has_uses(parameters[i])) {
      m_.erase(parameters[i]);
    } else {
      return;
    }
    replace_parameter(i, {});
  }

  // Replaces a parameter by one for each of `extracts`, which the callers now make.
  void replace_parameter(uint32_t i, std::span<const Value> extracts) {
    for (const Value call : calls_) {
      Builder b(m_, call);
      Operands operands = m_.operands(call);
      operands.truncate(i + 1);
      for (const Value extract : extracts) {
        Operands path = m_.operands(extract);
        path[0] = m_.operand(call, i + 1);
        operands.push_back(b.emit(OpCompositeExtract, m_.type(extract), path));
      }
      operands.append(m_.operands(call, i + 2));
      m_.rewrite(call, OpFunctionCall, operands);
    }
    std::vector<Value>& parameters = m_.body(fn_).parameters;
    auto at = parameters.erase(parameters.begin() + i);
    for (const Value extract : extracts) {
      at = parameters.insert(at, m_.create(OpFunctionParameter, m_.type(extract), {}));
      m_.set_decorations(*at, m_.annotations.only(m_.decorations(extract), kRelaxed));
      m_.replace(extract, *at++);
    }
    ++changes_;
  }

  // A composite that the callers build and the callee only takes apart is better passed in parts.
  void split_parameter(uint32_t i) {
    constexpr uint32_t kMostParameters = 32;
    const Value parameter = m_.body(fn_).parameters[i];
    if (!m_.has_uses(parameter) || !is_plain_data(m_, m_.type(parameter)) ||
        type_has(m_, m_.type(parameter), kHasPointer))
      return;
    SmallVector<Value> extracts;
    for (const Use use : m_.uses(parameter)) {
      if (m_.op(use.user) != OpCompositeExtract || m_.body(fn_).parameters.size() + extracts.size() > kMostParameters)
        return;
      extracts.push_back(use.user);
    }
    int gain = 1;
    for (const Value call : calls_) {
      const Value argument = m_.operand(call, i + 1);
      const bool has_parts =
          is_taken_apart_freely(m_, argument) &&
          (!m_.block_of(argument) || m_.operand_count(argument) == element_count(m_, m_.type(argument)));
      gain += !has_parts                                          ? -static_cast<int>(extracts.size())
              : m_.block_of(argument) && m_.has_one_use(argument) ? 1
                                                                  : 0;
    }
    if (gain <= 0) return;
    std::ranges::sort(extracts, {}, &Value::index);
    replace_parameter(i, extracts);
    m_.erase(parameter);
  }

  Module& m_;
  Func fn_;
  SmallVector<Value> calls_, returns_;
  Changes changes_ = 0;
};

}  // namespace

Changes prune_signature(Module& m, Func fn) { return is_only_called(m, fn) ? SignaturePruner(m, fn).run() : 0; }

}  // namespace hone
