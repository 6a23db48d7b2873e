#include "passes/link_stages.h"

#include <unordered_map>

#include "ir/builder.h"
#include "ir/effects.h"
#include "ir/errors.h"
#include "passes/interface_layout.h"
#include "passes/split_per_member_structs.h"
#include "passes/stage_ports.h"

namespace hone {
namespace {

// A port of unknown size may reach any location from its first on.
bool may_overlap(const Port& a, const Port& b) {
  if (a.slots.empty() && b.slots.empty()) return true;
  if (a.slots.empty()) return may_overlap(b, a);
  return std::ranges::any_of(a.slots, [&](Slot slot) {
    return b.slots.empty() ? slot.location() >= b.first_location
                           : std::ranges::find(b.slots, slot.place, &Slot::place) != b.slots.end();
  });
}

bool is_kept(const Module& m, Value variable) { return m.has_flag(variable, kKept) || is_captured(m, variable); }

void split_blocks(Module& m, const std::vector<Port>& ports, const std::vector<Port>& staying) {
  for (const Port& port : ports) {
    if (is_block(m, port.type) &&
        std::ranges::none_of(staying, [&](const Port& other) { return may_overlap(port, other); }))
      split_block_variable(m, port.variable);
  }
}

// What must agree between the two sides of a slot. Sizes need not: a stage may read less than it is given.
std::string describe(const Module& m, const Port& port, Slot slot) {
  const char* holder = is_matrix(m, port.type)   ? " in a matrix"
                       : is_array(m, port.type)  ? " in an array"
                       : is_struct(m, port.type) ? " in a struct"
                                                 : "";
  return (is_marked(m, port.variable, DecorationPerPrimitiveEXT) ? "per-primitive " : "") + scalar_name(m, slot.type) +
         holder;
}

uint32_t scalar_count(const Module& m, Type type) {
  if (!is_struct(m, type))
    return element_count(m, type) == 0 ? 1 : element_count(m, type) * scalar_count(m, element_type(m, type));
  uint32_t count = 0;
  m.for_each_id(type, [&](Value member) { count += scalar_count(m, Type(member)); });
  return count;
}

// For each place that is written: the bits, or nothing if they vary.
using Contents = std::unordered_map<uint32_t, std::optional<uint64_t>>;

void note_scalars(Module& m, Value value, Type type, const Slot*& slot, Contents& contents) {
  if (element_count(m, type) == 0 && !is_struct(m, type)) {
    const std::optional<uint64_t> bits = constant_bits(m, value);
    const auto [entry, is_new] = contents.try_emplace((slot++)->place, bits);
    if (entry->second != bits) entry->second = std::nullopt;
    return;
  }
  const bool is_built = m.op(value) == OpCompositeConstruct && m.operand_count(value) == element_count(m, type);
  for (uint32_t i = 0; i < element_count(m, type); ++i)
    note_scalars(m, is_built ? m.operand(value, i) : constant_element(m, value, i), element_type(m, type, i), slot,
                 contents);
}

// False if it is not known where the write goes.
bool note_write(Module& m, const Port& port, Value store, Contents& contents) {
  const DerefPath path(m, m.operand(store, 0));
  const uint32_t skipped = port.is_arrayed ? 1 : 0;
  if (m.op(store) != OpStore || path.steps.size() < skipped) return false;
  const Slot* slot = port.slots.data();
  Type type = port.type;
  for (const Value step : std::span(path.steps).subspan(skipped)) {
    const int64_t index = step_index(m, step).value_or(-1);
    if (index < 0 || index >= element_count(m, type)) return false;
    for (uint32_t i = 0; i < index; ++i) slot += scalar_count(m, element_type(m, type, i));
    type = pointee_of(m, step);
  }
  note_scalars(m, m.operand(store, 1), type, slot, contents);
  return true;
}

// Where an output is not written it is undefined, so a constant that is written anywhere may stand for it everywhere.
Contents find_contents(Module& m) {
  Contents contents;
  for (const Port& port : find_ports(m, StorageClassOutput)) {
    VariableAccesses accesses;
    const bool is_known = !port.slots.empty() && !initializer_of(m, port.variable) &&
                          gather_accesses(m, port.variable, accesses) &&
                          std::ranges::all_of(accesses, [&](VariableAccess access) {
                            return !access.writes(m) || note_write(m, port, access.inst, contents);
                          });
    if (is_known) continue;
    for (const Slot slot : port.slots) contents[slot.place] = std::nullopt;
  }
  return contents;
}

// Null if any part of it varies.
Value constant_in(Module& m, Type type, const Slot*& slot, const Contents& contents) {
  if (is_scalar(m, type)) {
    const auto found = contents.find((slot++)->place);
    return found != contents.end() && found->second ? make_constant(m, type, found->second.value_or(0)) : Value{};
  }
  Operands parts;
  for (uint32_t i = 0; i < element_count(m, type); ++i) {
    parts.push_back(constant_in(m, element_type(m, type, i), slot, contents));
    if (!parts.back().value()) return {};
  }
  return parts.empty() ? Value{} : make_composite(m, type, parts);
}

bool replace_input(Module& m, const Port& port, const Contents& contents) {
  if (port.slots.empty() || !m.has_uses(port.variable) || !is_plain_data(m, port.type) ||
      has_complex_use(m, port.variable))
    return false;
  const Slot* slot = port.slots.data();
  const Value constant = constant_in(m, port.type, slot, contents);
  if (!constant) return false;
  SmallVector<Value> pointers;  // to the value for one vertex
  if (!port.is_arrayed) pointers.push_back(port.variable);
  for (const Use use : m.uses(port.variable)) {
    if (!port.is_arrayed) break;
    if (m.op(use.user) != OpDerefArray) return false;
    pointers.push_back(use.user);
  }
  const Value table = add_global(m, StorageClassPrivate, port.type, constant);
  m.set_names(table, m.names(port.variable));
  for (const Value pointer : pointers) {
    for (const Use use : m.uses(pointer)) reroot(m, use, table);
    erase_unused_derefs(m, pointer);
  }
  return true;
}

bool remove_output(Module& m, Value output) {
  VariableAccesses accesses;
  if (is_kept(m, output) || !gather_accesses(m, output, accesses)) return false;
  if (std::ranges::all_of(accesses, [&](VariableAccess access) { return access.writes(m); })) {
    for (const VariableAccess access : accesses) erase_with_operands(m, access.inst);
  } else {
    const uint32_t model = m.entry_points.front().model;
    const Type type = pointee_of(m, output);
    const bool is_shared =
        model == ExecutionModelTessellationControl || model == ExecutionModelMeshNV || model == ExecutionModelMeshEXT;
    if (is_shared || !is_plain_data(m, type) || is_block(m, type)) return false;
    const Value own = add_global(m, StorageClassPrivate, type, initializer_of(m, output),
                                 m.annotations.only(m.decorations(output), kRelaxed));
    m.set_names(own, m.names(output));
    for (const Use use : m.uses(output)) reroot(m, use, own);
  }
  erase_variable(m, output);
  return true;
}

}  // namespace

void open_blocks(Module& producer, Module& consumer) {
  const std::vector<Port> outputs = find_ports(producer, StorageClassOutput);
  const std::vector<Port> inputs = find_ports(consumer, StorageClassInput);
  std::vector<Port> staying;
  for (const auto& [m, ports] : {std::pair(&producer, &outputs), std::pair(&consumer, &inputs)}) {
    for (const Port& port : *ports) {
      const bool is_struct_or_block = is_struct(*m, strip_arrays(*m, port.type));
      if (is_struct_or_block && (is_kept(*m, port.variable) || !can_split_block_variable(*m, port.variable)))
        staying.push_back(port);
    }
  }
  split_blocks(producer, outputs, staying);
  split_blocks(consumer, inputs, staying);
}

void check_interface(const Module& producer, const Module& consumer, const std::string& producer_name) {
  std::unordered_map<uint32_t, std::string> written;
  uint32_t first_unknown = kNone;
  for (const Port& port : find_ports(producer, StorageClassOutput)) {
    if (port.slots.empty()) first_unknown = std::min(first_unknown, port.first_location);
    for (const Slot slot : port.slots) written[slot.place] = describe(producer, port, slot);
  }
  for (const Port& port : find_ports(consumer, StorageClassInput)) {
    for (const Slot slot : port.slots) {
      if (!consumer.has_uses(port.variable) || slot.location() >= first_unknown) continue;
      const std::string wanted = describe(consumer, port, slot);
      const std::string& given = written.try_emplace(slot.place, "nothing").first->second;
      if (given == wanted) continue;
      const std::string name = consumer.annotations.text(consumer.names(port.variable));
      std::string message = "the stages do not match at location " + std::to_string(slot.location());
      if (slot.place % 4 != 0) message += ", component " + std::to_string(slot.place % 4);
      message += name.empty() ? ": an input" : ": the input '" + name + "'";
      throw InputError(message.append(" reads ")
                           .append(wanted)
                           .append(", but the ")
                           .append(producer_name)
                           .append(" stage has ")
                           .append(given)
                           .append(" there"));
    }
  }
}

Changes move_constant_outputs(Module& producer, Module& consumer) {
  const Contents contents = find_contents(producer);
  const std::vector<Port> inputs = find_ports(consumer, StorageClassInput);
  return static_cast<Changes>(
      std::ranges::count_if(inputs, [&](const Port& port) { return replace_input(consumer, port, contents); }));
}

Changes remove_unread_outputs(Module& producer, const Module& consumer) {
  const std::vector<Port> inputs = find_ports(consumer, StorageClassInput);
  Changes changes = 0;
  for (const Port& output : find_ports(producer, StorageClassOutput)) {
    const bool is_read = std::ranges::any_of(inputs, [&](const Port& input) { return may_overlap(output, input); });
    changes += !is_read && remove_output(producer, output.variable) ? 1 : 0;
  }
  return changes;
}

}  // namespace hone
