#include "passes/stage_ports.h"

#include "ir/types.h"
#include "passes/interface_layout.h"

namespace hone {
namespace {

constexpr uint32_t kMostLeaves = 4096;  // devices have well under 200 locations

// Advances `location` past the type.
void lay_out(const Module& m, Type type, uint32_t& location, uint32_t component, std::vector<Slot>& slots) {
  if (is_aggregate(m, type) || is_matrix(m, type)) {
    for (uint32_t i = 0; i < element_count(m, type); ++i) {
      location = m.decoration(type, DecorationLocation, i).value_or(location);
      lay_out(m, element_type(m, type, i), location, m.decoration(type, DecorationComponent, i).value_or(component),
              slots);
    }
    return;
  }
  const Type scalar = lane_type(m, type);
  const uint32_t step = m.facts(scalar).widest_scalar == 8 ? 2 : 1;
  for (uint32_t lane = 0; lane < lane_count(m, type); ++lane)
    slots.push_back({4 * location + component + lane * step, scalar});
  location += locations_taken(m, type);
}

}  // namespace

std::vector<Port> find_ports(const Module& m, uint32_t storage) {
  std::vector<Port> ports;
  const EntryPoint& entry = m.entry_points.front();
  for (const Value v : entry.interface) {
    if (m.op(v) != OpVariable || storage_of(m, v) != storage || !is_marked(m, v, DecorationLocation)) continue;
    if (std::ranges::count(ports, v, &Port::variable) != 0) continue;
    Port& port = ports.emplace_back();
    port.variable = v;
    port.is_arrayed = is_per_vertex(m, v, entry.model) && is_array(m, pointee_of(m, v));
    port.type = port.is_arrayed ? element_type(m, pointee_of(m, v)) : pointee_of(m, v);
    uint32_t location = port.first_location = m.decoration(v, DecorationLocation).value_or(0);
    if (leaf_count(m, port.type) > kMostLeaves || is_marked(m, v, DecorationPerViewNV)) continue;
    lay_out(m, port.type, location, m.decoration(v, DecorationComponent).value_or(0), port.slots);
    for (Slot& slot : port.slots) slot.place |= is_marked(m, v, DecorationPatch) ? Slot::kPatch : 0;
  }
  return ports;
}

bool is_captured(const Module& m, Value variable) {
  const auto has_offset = [&](Value v) {
    bool found = false;
    for (const Annotation mark : m.annotations.of(m.decorations(v))) found |= mark.decoration() == DecorationOffset;
    return found;
  };
  return has_offset(variable) || has_offset(strip_arrays(m, pointee_of(m, variable)));
}

}  // namespace hone
