#include "backend/lower.h"

#include "backend/function_writer.h"
#include "backend/legalize.h"
#include "ir/deref.h"
#include "ir/value_map.h"

namespace hone {
namespace {

class ModuleWriter {
 public:
  explicit ModuleWriter(Module& m) : m_(m), w_(m), mentions_of_(m) {}

  std::vector<uint32_t> run() {
    for (const Value global : m_.globals) write_global(global);
    for (const Func fn : m_.functions) {
      if (m_.is_erased(fn)) continue;
      mentions_of_.set(fn, static_cast<uint32_t>(mentions_.size()));
      mentions_.push_back(write_function(m_, w_, fn));
    }
    for (const Value inst : m_.trailer) w_.write(w_.code, inst);

    Section entries;
    for (const EntryPoint& entry : m_.entry_points) write_entry_point(entries, entry);
    for (const Value mode : m_.execution_modes) w_.write(entries, mode);
    w_.resolve_indices();

    Section processes;  // these come after the names
    for (const Value source : m_.sources) w_.write(m_.op(source) == OpModuleProcessed ? processes : entries, source);

    Section out{MagicNumber, m_.version, m_.generator, 0, 0};
    const auto sections = {&entries, &w_.names, &processes, &w_.decorations, &w_.globals, &w_.code};
    size_t size = 64;
    for (const Section* section : sections) size += section->size();
    out.reserve(size);
    for (const Value declaration : m_.preamble) {
      if (m_.op(declaration) != OpExtInstImport || w_.has_id(declaration)) w_.write(out, declaration);
    }
    for (const Section* section : sections) out.insert(out.end(), section->begin(), section->end());
    out[3] = w_.bound();
    return out;
  }

 private:
  void write_global(Value global) {
    if (m_.is_erased(global)) return;
    if (m_.has_flag(global, kInterned)) {
      w_.id(global);
      return;
    }
    const Value line = m_.op(global) == OpVariable ? m_.source(m_.location(global)).line : Value{};
    if (line) {
      w_.id(m_.type(global));  // or the line would be its type's too
      w_.write_anew(w_.globals, line);
    }
    w_.write(w_.globals, global);
    if (line) Writer::append(w_.globals, OpNoLine, {});
  }

  // What was listed and still exists, and what passes have made since.
  void write_entry_point(Section& out, const EntryPoint& entry) {
    WordBuffer words{entry.model, w_.id(entry.function)};
    encode_string(entry.name, words);
    ValueSet seen(m_);
    const auto list = [&](Value variable) {
      if (!m_.is_erased(variable) && seen.insert(variable)) words.push_back(w_.id(variable));
    };
    for (const Value variable : entry.interface) list(variable);
    SmallVector<Value> pending{entry.function};
    while (m_.version >= kSpirv14 && !pending.empty()) {
      for (const Value mention : mentions_[mentions_of_[pending.pop_back()]]) {
        if (m_.op(mention) != OpFunction) {
          list(mention);
        } else if (seen.insert(mention)) {
          pending.push_back(mention);
        }
      }
    }
    Writer::append(out, OpEntryPoint, words);
  }

  Module& m_;
  Writer w_;
  ValueMap<uint32_t> mentions_of_;
  std::vector<std::vector<Value>> mentions_;
};

}  // namespace

std::vector<uint32_t> lower(Module& m, LowerOptions options) {
  for (const Func fn : m.functions) {
    if (m.is_defined(fn)) legalize(m, fn, options.use_copy_memory);
  }
  return ModuleWriter(m).run();
}

}  // namespace hone
