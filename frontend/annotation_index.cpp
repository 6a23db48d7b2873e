#include "frontend/annotation_index.h"

#include "ir/errors.h"

namespace hone {

void AnnotationIndex::file(uint32_t target, Entry entry) {
  if (target >= newest_.size()) throw InputError("id " + std::to_string(target) + " is past the module's bound");
  entry.older = newest_[target];
  newest_[target] = static_cast<uint32_t>(entries_.size());
  entries_.push_back(entry);
}

void AnnotationIndex::apply_group(uint32_t group, uint32_t target, uint32_t member) {
  if (!groups_.contains(group) || groups_.contains(target)) throw InputError("a decoration group is misapplied");
  for (const uint32_t at : entries_of(group, false)) {
    Entry entry = entries_[at];
    if (Annotation{std::span(&entry.op, 1)}.on_member()) throw InputError("a decoration group has members");
    entry.member = member;
    if (entry.op == OpGroupDecorate) throw InputError("a decoration group is misapplied");
    if (entry.op == OpDecorate) entry.op = member == kNone ? OpGroupDecorate : OpGroupMemberDecorate;
    if (entry.op == OpDecorateString && member != kNone) entry.op = OpMemberDecorateString;
    if (entry.op == OpDecorateId && member != kNone) entry.op = kOpMemberDecorateId;
    file(target, entry);
  }
}

bool AnnotationIndex::add(Words instruction) {
  const Op op = instruction[0] & 0xFFFFU;
  switch (op) {
    case OpName:
    case OpDecorate:
    case OpDecorateId:
    case OpDecorateString:
    case OpMemberName:
    case OpMemberDecorate:
    case OpMemberDecorateString:
    case kOpMemberDecorateId:
      if (instruction.size() < (Annotation{instruction}.on_member() ? 4 : 3))
        throw InputError("a name or decoration is cut short");
      file(instruction[1], {op, instruction.subspan(2)});
      return true;
    case OpGroupDecorate:
      for (size_t i = 2; i < instruction.size(); ++i) apply_group(instruction[1], instruction[i], kNone);
      return true;
    case OpGroupMemberDecorate:
      for (size_t i = 2; i + 1 < instruction.size(); i += 2)
        apply_group(instruction[1], instruction[i], instruction[i + 1]);
      return true;
    case OpDecorationGroup:
      if (instruction.size() != 2 || instruction[1] >= newest_.size())
        throw InputError("a decoration group is damaged");
      groups_.insert(instruction[1]);
      return true;
    default: return false;
  }
}

SmallVector<uint32_t, 32> AnnotationIndex::entries_of(uint32_t id, bool names) const {
  SmallVector<uint32_t, 32> found;
  for (uint32_t at = newest_[id]; at != 0; at = entries_[at].older) {
    if ((entries_[at].op == OpName || entries_[at].op == OpMemberName) == names) found.push_back(at);
  }
  std::reverse(found.begin(), found.end());
  return found;
}

DecorationSet AnnotationIndex::decorations(uint32_t id, const std::function<Value(uint32_t)>& lift_id) {
  WordBuffer encoded;
  for (const uint32_t at : entries_of(id, false)) {
    const Entry& entry = entries_[at];
    const uint32_t start = encoded.size();
    if (entry.member == kNone) {
      append_annotation(encoded, entry.op, entry.operands);
    } else {
      WordBuffer operands{entry.member};
      operands.append(entry.operands);
      append_annotation(encoded, entry.op, operands);
    }
    const Annotation added{Words(encoded).subspan(start)};
    if (!added.takes_ids()) continue;
    for (size_t i = encoded.size() - added.arguments().size(); i < encoded.size(); ++i) {
      const Value value = lift_id(encoded[i]);
      m_.set_flag(value, kPinned);
      encoded[i] = value.index;
    }
  }
  return m_.annotations.intern(encoded);
}

Names AnnotationIndex::names(uint32_t id) {
  WordBuffer encoded;
  for (const uint32_t at : entries_of(id, true)) append_annotation(encoded, entries_[at].op, entries_[at].operands);
  return m_.annotations.add_names(encoded);
}

}  // namespace hone
