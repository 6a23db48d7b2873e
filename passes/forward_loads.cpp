#include "passes/forward_loads.h"

#include "ir/builder.h"
#include "ir/effects.h"
#include "ir/expand.h"
#include "ir/memory_order.h"

namespace hone {
namespace {

constexpr int kMostCandidates = 6;
constexpr int kLongestCopyChain = 8;

class Forwarder {
 public:
  Forwarder(Module& m, Func fn) : m_(m), order_(m, fn), last_load_(m), previous_load_(m) {}

  Changes run() {
    for (const Value inst : order_.instructions()) {
      if (m_.op(inst) == OpStore && is_child_deref(m_.op(m_.operand(inst, 0))))
        edited_.insert(root_of(m_, m_.operand(inst, 0)));
    }
    for (const Value inst : order_.instructions()) {
      const Op op = m_.op(inst);
      if ((op != OpLoad && op != OpCopy) || !is_simple_access(m_, inst, effects_of(m_, inst))) continue;
      for (int i = 0; i < kLongestCopyChain && forward_from_write(inst); ++i) {
        ++changes_;
        if (m_.op(inst) != op) break;
      }
      if (m_.op(inst) == OpLoad) reuse_load(inst);
    }
    return changes_;
  }

 private:
  // The part of `whole` that `steps` lead to; null unless they are constants.
  Value part_of(Value whole, std::span<const Value> steps, Value at) {
    if (!steps.empty() && !is_plain_data(m_, m_.type(whole))) return {};
    for (const Value step : steps) {
      const int64_t index = step_index(m_, step).value_or(-1);
      if (index < 0 || index >= element_count(m_, pointee_of(m_, m_.operand(step, 0)))) return {};
    }
    Builder b(m_, at);
    for (const Value step : steps) {
      const Value outer = whole;
      whole = b.extract(outer, static_cast<uint32_t>(step_index(m_, step).value_or(0)));
      if (step != steps.front() && !m_.has_uses(outer) && m_.block_of(outer) && m_.next(outer) == whole)
        m_.erase(outer);
    }
    return whole;
  }

  void replace_load(Value load, Value value) {
    const Value pointer = m_.operand(load, 0);
    m_.replace(load, value);
    erase_unused_derefs(m_, pointer);
  }

  bool forward_from_write(Value reader) {
    const uint32_t side = m_.op(reader) == OpCopy ? 1 : 0;
    const DerefPath path(m_, m_.operand(reader, side));
    const Value write = order_.last_write(path, reader);
    if (!write || !is_simple_access(m_, write, effects_of(m_, write)) || !order_.dominates(write, reader)) return false;
    Value target = m_.operand(write, 0);
    Value source = m_.operand(write, 1);
    while (m_.op(write) == OpCopy && can_trim_wildcards(m_, target, source)) {
      target = m_.operand(target, 0);
      source = m_.operand(source, 0);
    }
    const DerefPath written(m_, target);
    if (alias(m_, written, path) != Alias::Covers || written.steps.size() > path.steps.size()) return false;
    if (order_.written_between(path, write, reader)) return false;
    // A copy that is edited afterwards has to stay, so nothing is gained by reading past it.
    if (m_.op(write) == OpCopy)
      return !edited_.contains(path.root) && read_source({reader, side}, path, write, written, DerefPath(m_, source));

    // A stored value can stand in for `[*]` only as a whole.
    uint32_t depth = path.steps.size();
    Value to = m_.operand(reader, 0);
    for (Value from = m_.operand(reader, side);
         side == 1 && depth > written.steps.size() && can_trim_wildcards(m_, to, from); --depth) {
      to = m_.operand(to, 0);
      from = m_.operand(from, 0);
    }
    const Value value = part_of(source, std::span(path.steps.data(), depth).subspan(written.steps.size()), reader);
    if (!value) return false;
    if (m_.op(reader) == OpLoad) {
      replace_load(reader, Builder(m_, reader).copy_logical(value, m_.type(reader)));
    } else {
      // In place, so that the order of writes stays known.
      const Value from = m_.operand(reader, 1);
      const Value converted = Builder(m_, reader).copy_logical(value, pointee_of(m_, to));
      m_.rewrite(reader, OpStore, store_operands(to, converted, access_of(m_, reader, 0)));
      erase_unused_derefs(m_, from);
    }
    return true;
  }

  bool read_source(VariableAccess reader, const DerefPath& path, Value copy, const DerefPath& target,
                   const DerefPath& source) {
    if (source.root == target.root || order_.written_between(source, copy, reader.inst)) return false;
    // A copy that reads and writes one variable cannot always be taken apart.
    if (reader.side == 1 && alias(m_, source, DerefPath(m_, m_.operand(reader.inst, 0))) != Alias::No) return false;

    Builder b(m_, reader.inst);
    Value pointer = source.root;
    uint32_t matched = 0;  // the wildcards of the two sides pair up in order
    for (const Value step : source.steps) {
      if (m_.op(step) != OpDerefWildcard) {
        pointer = m_.operand(step, 0) == pointer ? step : b.deref_like(pointer, step);
        continue;
      }
      while (m_.op(target.steps[matched]) != OpDerefWildcard) ++matched;
      pointer = b.deref_like(pointer, path.steps[matched++]);
    }
    Access access = access_of(m_, copy, 1);
    for (uint32_t i = target.steps.size(); i < path.steps.size(); ++i) {
      pointer = b.deref_like(pointer, path.steps[i]);
      access = access_for_child(m_, access, pointer);
    }

    const Value inst = reader.inst;
    const Value old = reader.pointer(m_);
    if (reader.side == 1) {
      m_.rewrite(inst, OpCopy, copy_operands(m_.operand(inst, 0), pointer, access_of(m_, inst, 0), access));
    } else if (pointee_of(m_, pointer) == m_.type(inst)) {
      m_.rewrite(inst, OpLoad, load_operands(pointer, access));
    } else {
      m_.rewrite(inst, OpCopyLogical, {b.load(pointer, access)});
    }
    erase_unused_derefs(m_, old);
    return true;
  }

  void reuse_load(Value load) {
    const Value pointer = m_.operand(load, 0);
    const DerefPath path(m_, pointer);
    for (uint32_t depth = path.steps.size() + 1; depth-- > 0;) {
      Value earlier = last_load_[depth == 0 ? path.root : path.steps[depth - 1]];
      for (int i = 0; earlier && i < kMostCandidates; ++i, earlier = previous_load_[earlier]) {
        if (m_.is_erased(earlier) || !order_.dominates(earlier, load)) continue;
        if (m_.has_trait(earlier, kRelaxed) && !m_.has_trait(load, kRelaxed)) continue;
        const Value value = order_.written_between(path, earlier, load)
                                ? Value{}
                                : part_of(earlier, std::span(path.steps).subspan(depth), load);
        if (!value) break;
        ++changes_;
        return replace_load(load, value);
      }
    }
    previous_load_.set(load, last_load_[pointer]);
    last_load_.set(pointer, load);
  }

  Module& m_;
  MemoryOrder order_;
  ValueMap<Value> last_load_;  // by pointer
  ValueMap<Value> previous_load_;
  ValueSet edited_{m_};
  Changes changes_ = 0;
};

}  // namespace

Changes forward_loads(Module& m, Func fn) { return Forwarder(m, fn).run(); }

}  // namespace hone
