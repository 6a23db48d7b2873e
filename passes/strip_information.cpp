#include "passes/strip_information.h"

#include <algorithm>

namespace hone {
namespace {

void erase_extensions(Module& m, std::initializer_list<std::string_view> names) {
  std::erase_if(m.preamble, [&](Value v) {
    return m.op(v) == OpExtension && std::ranges::find(names, m.string_operand(v)) != names.end();
  });
}

// Locations and debug records are instructions of their set too, so they go with it.
template <class Predicate>
void erase_instruction_sets(Module& m, Predicate&& goes) {
  for (const Value set : m.preamble) {
    if (m.op(set) != OpExtInstImport || !goes(set)) continue;
    while (m.has_uses(set)) m.erase(m.first_user(set));
    m.erase(set);
  }
  const auto is_gone = [&](Value v) { return m.is_erased(v); };
  for (std::vector<Value>* section : {&m.preamble, &m.globals, &m.trailer}) std::erase_if(*section, is_gone);
  for (const Func fn : m.functions) {
    if (!m.is_erased(fn) && is_gone(m.body(fn).debug_definition)) m.body(fn).debug_definition = {};
  }
  for (uint32_t i = 1; i < m.node_count(); ++i) {
    SourceLocation source = m.source(m.location({i}));
    for (Value* part : {&source.line, &source.debug_line, &source.scope}) {
      if (is_gone(*part)) *part = {};
    }
    m.set_location({i}, m.add_location(source));
  }
}

bool reflects_hlsl(Annotation annotation) {
  const uint32_t kind = annotation.decoration();
  return kind == DecorationUserSemantic || kind == DecorationUserTypeGOOGLE || kind == DecorationCounterBuffer;
}

}  // namespace

void strip_debug(Module& m) {
  for (uint32_t i = 1; i < m.node_count(); ++i) {
    m.set_names({i}, Names::None);
    if (m.op({i}) == OpLine) m.erase({i});
  }
  erase_instruction_sets(m, [&](Value set) { return ExtSet{m.extra(set)} == ExtSet::DebugInfo; });
  m.features.has_debug_records = false;
  for (const Value source : m.sources) {
    if (m.op(source) != OpString) m.erase(source);
  }
  std::erase_if(m.sources, [&](Value source) { return !m.has_uses(source) && !m.has_flag(source, kPinned); });
}

void strip_nonsemantic(Module& m) {
  erase_instruction_sets(m, [&](Value set) { return m.string_operand(set).starts_with("NonSemantic."); });
  bool has_other_strings = false;
  for (uint32_t i = 1; i < m.node_count(); ++i) {
    if (m.is_erased({i}) || !m.has_trait({i}, kOtherTrait)) continue;
    WordBuffer kept;
    for (const Annotation annotation : m.annotations.of(m.decorations({i}))) {
      if (reflects_hlsl(annotation)) continue;
      kept.append(annotation.words);
      has_other_strings |= annotation.op() == OpDecorateString || annotation.op() == OpMemberDecorateString;
    }
    m.set_decorations({i}, m.annotations.intern(kept));
  }
  erase_extensions(m, {"SPV_GOOGLE_hlsl_functionality1", "SPV_GOOGLE_user_type", "SPV_KHR_non_semantic_info"});
  if (!has_other_strings) erase_extensions(m, {"SPV_GOOGLE_decorate_string"});
}

}  // namespace hone
