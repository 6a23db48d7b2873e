#include "passes/interface_layout.h"

#include "ir/types.h"

namespace hone {

bool is_marked(const Module& m, Value variable, uint32_t decoration) {
  return m.decoration(variable, decoration) || m.decoration(strip_arrays(m, pointee_of(m, variable)), decoration, 0);
}

bool is_per_vertex(const Module& m, Value variable, uint32_t model) {
  const bool is_input = storage_of(m, variable) == StorageClassInput;
  switch (model) {
    case ExecutionModelTessellationControl: return !is_marked(m, variable, DecorationPatch);
    case ExecutionModelTessellationEvaluation: return is_input && !is_marked(m, variable, DecorationPatch);
    case ExecutionModelGeometry: return is_input;
    case ExecutionModelMeshNV:
    case ExecutionModelMeshEXT: return !is_input && !is_marked(m, variable, DecorationPerTaskNV);
    case ExecutionModelFragment: return is_input && is_marked(m, variable, DecorationPerVertexKHR);
    default: return false;
  }
}

uint32_t locations_taken(const Module& m, Type type) {
  if (is_struct(m, type)) {
    uint32_t sum = 0;
    m.for_each_id(type, [&](Value member) { sum += locations_taken(m, Type(member)); });
    return sum;
  }
  if (is_array(m, type) || is_matrix(m, type))
    return element_count(m, type) * locations_taken(m, element_type(m, type));
  return is_vector(m, type) && bit_width(m, type) == 64 && lane_count(m, type) > 2 ? 2 : 1;
}

}  // namespace hone
