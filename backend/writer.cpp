#include "backend/writer.h"

#include "ir/constants.h"
#include "ir/errors.h"

namespace hone {
namespace {

bool has_result(const Module& m, Value v) {
  return m.type(v) || m.has_flag(v, kUntypedResult) || (!m.block_of(v) && is_type_op(m.op(v)));
}

}  // namespace

Writer::Writer(Module& m) : m_(m), ids_(m.node_count() + 64) {
  globals.reserve(1024);
  code.reserve(m.node_count() * 2);
}

void Writer::append(Section& out, Op op, Words operands) {
  if (operands.size() >= 0xFFFF)
    throw InternalError("an Op" + std::string(op_name(op)) + " has grown past 65535 words");
  out.push_back(static_cast<uint32_t>(operands.size() + 1) << 16U | op);
  out.insert(out.end(), operands.begin(), operands.end());
}

uint32_t Writer::assign(Value v) {
  if (v.index >= ids_.size()) ids_.resize(m_.node_count() + 64);
  return ids_[v.index] = fresh_id();
}

uint32_t Writer::first_mention(Value v) {
  if (m_.block_of(v)) return assign(v);
  if (m_.is_erased(v)) throw InternalError("an erased value is still in use");
  if (m_.has_flag(v, kForwardPointer)) {
    // Its pointee may hold the structs that are being declared, so it is defined once they are.
    append(globals, OpTypeForwardPointer, {assign(v), m_.literal(v, 0)});
    forward_pointers_.push_back(v);
  } else if (m_.has_flag(v, kInterned) || m_.op(v) == OpTypeStruct || m_.op(v) == OpTypeOpaque) {
    const uint32_t nesting = m_.type(v) ? 0 : 1;
    open_types_ += nesting;
    // Operands first, so that ids run in the order of the declarations.
    if (m_.type(v)) id(m_.type(v));
    m_.for_each_id(v, [&](Value operand) { id(operand); });
    assign(v);
    write(globals, v);
    open_types_ -= nesting;
  } else {
    return assign(v);
  }
  while (open_types_ == 0 && !forward_pointers_.empty()) {
    const Value pointer = forward_pointers_.back();
    forward_pointers_.pop_back();
    write(globals, pointer);
  }
  return ids_[v.index];
}

void Writer::encode_operands(Value v, WordBuffer& words) {
  for (uint32_t i = 0, count = m_.operand_count(v); i < count; ++i) {
    const Operand operand = m_.raw_operand(v, i);
    if (operand.kind == Operand::Kind::Literal) {
      words.push_back(operand.word);
    } else if (operand.kind == Operand::Kind::Weak && m_.is_erased(operand.value())) {
      words.push_back(id(m_.intern(OpExtInst, m_.type(v), {m_.operand(v, 0), lit(kDebugInfoNone)})));
    } else {
      words.push_back(id(operand.value()));
    }
  }
}

void Writer::write(Section& out, Value v) {
  WordBuffer words;
  if (m_.type(v)) words.push_back(id(m_.type(v)));
  if (has_result(m_, v)) words.push_back(id(v));
  encode_operands(v, words);
  annotate(v, m_.decorations(v));
  append(out, m_.op(v), words);
}

void Writer::write_anew(Section& out, Value v) {
  WordBuffer words;
  if (m_.type(v)) words = {id(m_.type(v)), fresh_id()};
  encode_operands(v, words);
  append(out, m_.op(v), words);
}

void Writer::annotate(Value v, DecorationSet set) {
  if (m_.names(v) != Names::None) write_annotations(names, id(v), m_.annotations.of(m_.names(v)));
  if (set != DecorationSet::None) write_annotations(decorations, id(v), m_.annotations.of(set));
}

uint32_t Writer::group_for(Words decoration) {
  uint32_t& group = groups_[{decoration.begin(), decoration.end()}];
  if (group == 0) {
    group = fresh_id();
    WordBuffer words{group};
    words.append(decoration);
    append(decorations, OpDecorate, words);
    append(decorations, OpDecorationGroup, {group});
  }
  return group;
}

void Writer::write_annotations(Section& out, uint32_t target, AnnotationRange annotations) {
  for (const Annotation annotation : annotations) {
    if (annotation.op() == OpGroupDecorate || annotation.op() == OpGroupMemberDecorate) {
      WordBuffer words{group_for(annotation.body()), target};
      if (annotation.on_member()) words.push_back(annotation.member());
      append(out, annotation.op(), words);
      continue;
    }
    WordBuffer words{target};
    words.append(annotation.words.subspan(1));
    if (annotation.takes_ids()) {
      for (size_t i = words.size() - annotation.arguments().size(); i < words.size(); ++i)
        words[i] = id(m_.resolve({words[i]}));
    }
    append(out, annotation.op(), words);
  }
}

void Writer::resolve_indices() {
  if (deferred_indices_.empty()) return;
  const Type unsigned_type = int_type(m_, 32, false);
  const Type signed_type = m_.features.logical ? int_type(m_, 32, true) : unsigned_type;
  const Type preferred = has_id(signed_type) ? signed_type : unsigned_type;
  const Type other = preferred == signed_type ? unsigned_type : signed_type;
  std::vector<uint32_t> chosen(64);
  for (const auto [at, index] : deferred_indices_) {
    if (index < chosen.size() && chosen[index] != 0) {
      code[at] = chosen[index];
      continue;
    }
    const Value first = make_constant(m_, preferred, index);
    const Value second = make_constant(m_, other, index);
    code[at] = id(!has_id(first) && has_id(second) ? second : first);
    if (index < chosen.size()) chosen[index] = code[at];
  }
}

}  // namespace hone
