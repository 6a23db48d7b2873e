// Optimizing across the interface between two neighbouring stages. Each module has one entry point.
// Built-ins, what transform feedback captures and what is marked as kept are left as they are.
#pragma once
#include "ir/module.h"
#include "passes/options.h"

namespace hone {

/// Splits the blocks on both sides into their members, where both sides allow it.
void open_blocks(Module& producer, Module& consumer);
/// Throws InputError, naming the location, if the consumer uses an input that the producer has no output of that type
/// for. `producer_name` is for the message.
void check_interface(const Module& producer, const Module& consumer, const std::string& producer_name);
/// An input becomes a constant if the producer only ever writes that constant to it.
/// Skips: inputs that are interpolated by hand, or read for all vertices at once.
[[nodiscard]] Changes move_constant_outputs(Module& producer, Module& consumer);
/// Removes the outputs that the consumer has no input for; one that is read back becomes Private.
/// Skips: outputs of tessellation control and mesh stages that are read back, perhaps by other invocations.
[[nodiscard]] Changes remove_unread_outputs(Module& producer, const Module& consumer);

}  // namespace hone
