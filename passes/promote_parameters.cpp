#include "passes/promote_parameters.h"

#include "ir/builder.h"
#include "ir/call_graph.h"
#include "ir/effects.h"

namespace hone {
namespace {

constexpr uint32_t kMostLeaves = 48;

bool points_to_local(const Module& m, Value v) {
  return is_pointer(m, m.type(v)) && storage_of(m, v) == StorageClassFunction;
}

bool arguments_are_distinct(const Module& m, Value call) {
  SmallVector<Value> roots;
  for (uint32_t i = 1; i < m.operand_count(call); ++i) {
    if (!points_to_local(m, m.operand(call, i))) continue;
    const Value root = root_of(m, m.operand(call, i));
    if (is_volatile(m, root) || roots.contains(root)) return false;
    roots.push_back(root);
  }
  // A variable of the caller cannot be what one of the caller's own parameters points to.
  return std::ranges::count_if(roots, [&](Value root) { return !is_local(m, root); }) <= 1;
}

// Whether the caller sets the variable just before the call and never looks at it again.
bool is_temporary(const Module& m, Value variable, Value call) {
  if (!is_local(m, variable)) return false;
  bool is_set = false;
  for (const Use use : m.uses(variable)) {
    if (use.user == call) continue;
    if (m.op(use.user) != OpStore || use.position != 0 || is_set) return false;
    constexpr int kFarthest = 64;
    Value inst = call;
    for (int i = 0; i < kFarthest && inst != use.user && m.op(inst) != OpLabel; ++i) inst = m.prev(inst);
    if (inst != use.user) return false;
    is_set = true;
  }
  return is_set;
}

class ParameterPromoter {
 public:
  ParameterPromoter(Module& m, Func fn) : m_(m), fn_(fn) {
    for (const Use use : m.uses(fn)) calls_.push_back(use.user);
  }

  Changes run() {
    for (uint32_t i = 0; i < m_.body(fn_).parameters.size(); ++i) consider(i);
    if (promoted_.empty() || !std::ranges::all_of(calls_, [&](Value call) { return arguments_are_distinct(m_, call); }))
      return 0;

    const Type old_result = m_.type(fn_);
    Operands result_types;
    if (!is_void(m_, old_result)) result_types.push_back(old_result);
    for (const Promoted& p : promoted_) {
      if (p.is_returned) result_types.push_back(p.type);
    }
    const bool returns_more = result_types.size() > (is_void(m_, old_result) ? 0 : 1);
    if (returns_more && !is_void(m_, old_result) && !is_plain_data(m_, old_result)) return 0;

    for (Promoted& p : promoted_) take_value(p);
    if (returns_more) {
      m_.set_type(fn_, result_types.size() == 1 ? Type(result_types[0].value()) : tuple_type(m_, result_types));
      m_.set_decorations(fn_, m_.annotations.only(m_.decorations(fn_), ~kRelaxed));
      for (const Block block : m_.blocks(fn_)) {
        if (is_return(m_.op(m_.terminator(block)))) return_more(m_.terminator(block));
      }
    }
    for (const Value call : calls_) pass_values(call, returns_more ? result_types.size() : 0);
    return promoted_.size();
  }

 private:
  struct Promoted {
    uint32_t position;
    Type type;
    bool is_returned;
    Value local;
  };

  void consider(uint32_t position) {
    const Value parameter = m_.body(fn_).parameters[position];
    VariableAccesses accesses;
    if (!points_to_local(m_, parameter) || !gather_accesses(m_, parameter, accesses)) return;
    const Type type = pointee_of(m_, parameter);
    if (!is_plain_data(m_, type) || leaf_count(m_, type) > kMostLeaves) return;
    bool is_written = false;
    for (const VariableAccess access : accesses) {
      if (type_has(m_, type, kHasArray) && !is_direct(m_, access.pointer(m_))) return;
      is_written |= access.writes(m_);
    }
    const auto is_observed = [&](Value call) { return !is_temporary(m_, m_.operand(call, position + 1), call); };
    promoted_.push_back({position, type, is_written && std::ranges::any_of(calls_, is_observed), {}});
  }

  void take_value(Promoted& p) {
    const Value pointer = m_.body(fn_).parameters[p.position];
    const DecorationSet precision = m_.annotations.only(m_.decorations(pointer), kRelaxed);
    const Value parameter = m_.create(OpFunctionParameter, p.type, {});
    m_.set_names(parameter, m_.names(pointer));
    m_.set_decorations(parameter, is_address(m_, strip_arrays(m_, p.type))
                                      ? m_.annotations.with(precision, DecorationAliased)
                                      : precision);
    m_.body(fn_).parameters[p.position] = parameter;
    p.local = add_local(m_, fn_, p.type, precision);
    m_.replace(pointer, p.local);
    Builder(m_, m_.next(m_.entry(fn_))).store(p.local, parameter);
  }

  void return_more(Value inst) {
    Builder b(m_, inst);
    Operands results = m_.operands(inst);
    for (const Promoted& p : promoted_) {
      if (p.is_returned) results.push_back(b.load(p.local));
    }
    m_.rewrite(inst, OpReturnValue, {results.size() == 1 ? results[0].value() : b.construct(m_.type(fn_), results)});
  }

  void pass_values(Value call, uint32_t result_count) {
    Builder b(m_, call);
    Operands operands = m_.operands(call);
    for (const Promoted& p : promoted_) operands[p.position + 1] = b.load(m_.operand(call, p.position + 1));
    if (result_count == 0) return m_.rewrite(call, OpFunctionCall, operands);

    const Value results = b.emit(OpFunctionCall, m_.type(fn_), operands);
    uint32_t taken = 0;
    const auto next_result = [&] { return result_count == 1 ? results : b.extract(results, taken++); };
    const Value own = is_void(m_, m_.type(call)) ? Value{} : next_result();
    for (const Promoted& p : promoted_) {
      if (p.is_returned) b.store(m_.operand(call, p.position + 1), next_result());
    }
    own ? m_.replace(call, own) : m_.erase(call);
  }

  Module& m_;
  Func fn_;
  SmallVector<Value> calls_;
  SmallVector<Promoted> promoted_;
};

}  // namespace

Changes promote_parameters(Module& m, Func fn) {
  if (!m.features.logical || !is_only_called(m, fn)) return 0;
  return ParameterPromoter(m, fn).run();
}

}  // namespace hone
