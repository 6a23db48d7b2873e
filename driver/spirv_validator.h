#pragma once
#include "driver/optimizer.h"

namespace hone {

bool is_target_env(const std::string& name);
/// What spirv-val says of the module under the options' rules; empty if it is valid.
std::string validate_spirv(std::span<const uint32_t> words, const Options& options);

}  // namespace hone
