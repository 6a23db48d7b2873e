// The inputs or outputs of a stage that have locations, down to each scalar. The module has one entry point.
#pragma once
#include "ir/module.h"

namespace hone {

/// Where one scalar travels.
struct Slot {
  uint32_t place;  // four to a location; those of a patch are apart from the others
  Type type;

  uint32_t location() const { return (place & ~kPatch) / 4; }
  static constexpr uint32_t kPatch = 1U << 31U;
};

struct Port {
  Value variable;
  Type type;  // for one vertex or primitive
  bool is_arrayed = false;
  uint32_t first_location = 0;
  /// In the order of the type's scalars. None if that is not known: a length is a specialization constant.
  std::vector<Slot> slots;
};

std::vector<Port> find_ports(const Module& m, uint32_t storage);
/// Whether transform feedback may capture the output.
bool is_captured(const Module& m, Value variable);

}  // namespace hone
