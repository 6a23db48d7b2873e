#include "passes/split_per_member_structs.h"

#include "ir/builder.h"
#include "ir/expand.h"
#include "passes/interface_layout.h"

namespace hone {
namespace {

class BlockSplitter {
 public:
  BlockSplitter(Module& m, Value variable)
      : m_(m),
        variable_(variable),
        whole_(pointee_of(m, variable)),
        block_(is_array(m, whole_) ? element_type(m, whole_) : whole_) {}

  bool can_run() const {
    if (!is_struct(m_, block_) || !m_.has_trait(block_, kBlock) || type_has(m_, block_, kHasUnknownLength))
      return false;
    if (!suits_every_stage() || !can_reach_members(variable_) || m_.has_flag(variable_, kPinned)) return false;
    const Value initializer = initializer_of(m_, variable_);
    return !initializer || (!is_arrayed() && is_constant(m_, initializer));
  }

  void run() {
    Instructions member_derefs;
    find_member_derefs(variable_, member_derefs);
    std::vector<Value> members(element_count(m_, block_));
    std::vector<bool> is_used(members.size());
    for (const Value deref : member_derefs) is_used[m_.literal(deref, 1)] = true;
    uint32_t location = m_.decoration(variable_, DecorationLocation).value_or(0);
    for (uint32_t i = 0; i < members.size(); ++i) {
      location = m_.decoration(block_, DecorationLocation, i).value_or(location);
      if (is_used[i] || !is_built_in()) members[i] = make_member(i, location);
      location += locations_taken(m_, element_type(m_, block_, i));
    }
    for (const Value deref : member_derefs) {
      const Value member = members[m_.literal(deref, 1)];
      m_.replace(deref, is_arrayed() ? Builder(m_, deref).deref_like(member, m_.operand(deref, 0)) : member);
    }
    for (EntryPoint& entry : m_.entry_points) {
      if (std::erase(entry.interface, variable_) == 0) continue;
      std::ranges::copy_if(members, std::back_inserter(entry.interface),
                           [](Value member) { return static_cast<bool>(member); });
    }
    erase_variable(m_, variable_);
  }

 private:
  bool is_arrayed() const { return whole_ != block_; }
  bool is_built_in() const { return m_.decoration(block_, DecorationBuiltIn, 0).has_value(); }

  bool suits_every_stage() const {
    return !is_marked(m_, variable_, DecorationPerTaskNV) &&
           std::ranges::all_of(m_.entry_points, [&](const EntryPoint& entry) {
             if (std::ranges::find(entry.interface, variable_) == entry.interface.end()) return true;
             const bool allows_built_ins = entry.model == ExecutionModelVertex || entry.model == ExecutionModelFragment;
             return is_per_vertex(m_, variable_, entry.model) == is_arrayed() && (allows_built_ins || !is_built_in());
           });
  }

  bool can_reach_members(Value pointer) const {
    for (const Use use : m_.uses(pointer)) {
      const Op op = m_.op(use.user);
      if (op == OpDerefStruct) continue;
      const bool is_expandable = is_access(op) && op != OpCopy && use.position == 0 &&
                                 access_of(m_, use.user).is_complete() &&
                                 element_count(m_, pointee_of(m_, pointer)) != 0;
      if (op == OpDerefArray ? !can_reach_members(use.user) : !is_expandable) return false;
    }
    return true;
  }

  void find_member_derefs(Value pointer, Instructions& found) {
    Instructions whole_accesses;
    for (const Use use : m_.uses(pointer)) {
      if (is_access(m_.op(use.user))) whole_accesses.push_back(use.user);
    }
    Instructions parts;
    for (const Value access : whole_accesses) expand_access(m_, access, parts);
    for (const Use use : m_.uses(pointer)) {
      m_.op(use.user) == OpDerefStruct ? found.push_back(use.user) : find_member_derefs(use.user, found);
    }
  }

  DecorationSet member_decorations(uint32_t i, uint32_t location) {
    WordBuffer encoded;
    for (const Annotation decoration : m_.annotations.of(m_.decorations(variable_))) {
      const uint32_t kind = decoration.decoration();
      if (kind != DecorationLocation && !m_.decoration(block_, kind, i)) encoded.append(decoration.words);
    }
    for (const Annotation decoration : m_.annotations.of(m_.decorations(block_))) {
      const uint32_t kind = decoration.decoration();
      const bool is_layout = kind == DecorationRowMajor || kind == DecorationColMajor || kind == DecorationMatrixStride;
      if (decoration.member() != i || kind == DecorationLocation || is_layout) continue;
      append_annotation(encoded, decoration.op() == OpMemberDecorateString ? OpDecorateString : OpDecorate,
                        decoration.body());
    }
    if (!is_built_in()) append_decoration(encoded, DecorationLocation, std::span(&location, 1));
    return m_.annotations.intern(encoded);
  }

  Value make_member(uint32_t i, uint32_t location) {
    Type type = element_type(m_, block_, i);
    if (is_arrayed()) type = array_type(m_, type, m_.operand(whole_, 1));
    const Value whole = initializer_of(m_, variable_);
    const Value member = add_global(m_, storage_of(m_, variable_), type,
                                    whole ? constant_element(m_, whole, i) : Value{}, member_decorations(i, location));
    m_.set_flag(member, kKept, m_.has_flag(variable_, kKept));
    const std::string prefix = m_.annotations.text(m_.names(variable_));
    const std::string name = m_.annotations.text(m_.names(block_), i);
    m_.set_names(member, m_.annotations.add_name(prefix.empty() || name.empty() ? name : prefix + "_" + name));
    return member;
  }

  Module& m_;
  Value variable_;
  Type whole_, block_;
};

}  // namespace

bool can_split_block_variable(Module& m, Value variable) { return BlockSplitter(m, variable).can_run(); }

void split_block_variable(Module& m, Value variable) { BlockSplitter(m, variable).run(); }

Changes split_per_member_structs(Module& m) {
  Changes changes = 0;
  for (size_t i = 0, count = m.globals.size(); i < count; ++i) {
    const Value v = m.globals[i];
    if (m.op(v) != OpVariable || (storage_of(m, v) != StorageClassInput && storage_of(m, v) != StorageClassOutput))
      continue;
    if (!can_split_block_variable(m, v)) continue;
    split_block_variable(m, v);
    ++changes;
  }
  return changes;
}

}  // namespace hone
