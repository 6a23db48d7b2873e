#pragma once
#include <spirv-hone/hone.hpp>

namespace hone {

bool is_target_env(const std::string& name);
/// Without a target environment or a layout flag, there is no saying which layouts the device takes.
bool skips_block_layout(const Options& options);
bool legalizes(const Options& options);
bool allows_illegal_hlsl(const Options& options);

bool is_valid_spirv(std::span<const uint32_t> words, const Options& options);
/// What spirv-val says of the module under the options' rules, in one line; empty if it is valid.
std::string validate_spirv(std::span<const uint32_t> words, const Options& options);
/// Throws that as InputError.
void require_valid(std::span<const uint32_t> words, const Options& options);
/// The same for a module that was valid until its specialization constants were given values.
void require_valid_constants(std::span<const uint32_t> words, const Options& options);

}  // namespace hone
