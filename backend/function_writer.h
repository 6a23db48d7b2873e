#pragma once
#include "backend/writer.h"

namespace hone {

/// Appends a legalized function to `writer.code`, its blocks in structured order.
/// Gives the global variables and the functions that it mentions, each once.
std::vector<Value> write_function(Module& m, Writer& writer, Func fn);

}  // namespace hone
