#pragma once
#include "ir/module.h"

namespace hone {

/// Removes names, source text, lines and source-level debug information.
/// Keeps: debugPrintf and other non-semantic instructions, with their strings.
void strip_debug(Module& m);

/// Removes every non-semantic instruction, debugPrintf included, and the decorations that reflect HLSL source.
/// Keeps: names, source text and OpLine.
void strip_nonsemantic(Module& m);

}  // namespace hone
