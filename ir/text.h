// The text form of the IR; docs/ir.md gives its syntax.
#pragma once
#include <memory>
#include <string>
#include <string_view>

#include "ir/module.h"

namespace hone {

/// Values are numbered in order, so equal modules print equally. Source locations appear as comments.
/// Without `with_preamble`, the version, capabilities, imports and source text are left out.
std::string print_ir(Module& m, bool with_preamble = true);
/// Throws InputError, naming the line.
std::unique_ptr<Module> parse_ir(std::string_view text);

}  // namespace hone
