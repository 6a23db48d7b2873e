#include "driver/spirv_validator.h"

#include <algorithm>
#include <spirv-tools/libspirv.hpp>

#include "driver/steps.h"
#include "ir/errors.h"

namespace hone {
namespace {

// Working out friendly names can take longer than validating, so that is done only for a `message`.
bool run_validator(std::span<const uint32_t> words, const Options& options, std::string* message) {
  spv_target_env env = SPV_ENV_UNIVERSAL_1_6;
  if (!options.target_env.empty()) spvParseTargetEnv(options.target_env.c_str(), &env);
  const LayoutRules& layout = options.layout;
  spvtools::ValidatorOptions rules;
  rules.SetRelaxBlockLayout(layout.relax_block_layout);
  rules.SetUniformBufferStandardLayout(layout.uniform_buffer_standard_layout);
  rules.SetScalarBlockLayout(layout.scalar_block_layout);
  rules.SetWorkgroupScalarBlockLayout(layout.workgroup_scalar_block_layout);
  rules.SetSkipBlockLayout(skips_block_layout(options));
  rules.SetRelaxStructStore(layout.relax_struct_store);
  rules.SetRelaxLogicalPointer(layout.relax_logical_pointer);
  if (allows_illegal_hlsl(options)) rules.SetBeforeHlslLegalization(true);  // false would undo the line above
  rules.SetUniversalLimit(spv_validator_limit_max_id_bound, options.max_id_bound);
  rules.SetFriendlyNames(message != nullptr);

  spvtools::SpirvTools tools(env);
  tools.SetMessageConsumer(
      [&](spv_message_level_t level, const char* /*source*/, const spv_position_t& /*position*/, const char* text) {
        if (level <= SPV_MSG_ERROR && message != nullptr) *message = text;
      });
  return tools.Validate(words.data(), words.size(), rules);
}

}  // namespace

bool is_target_env(const std::string& name) {
  spv_target_env env{};
  return spvParseTargetEnv(name.c_str(), &env);
}

bool skips_block_layout(const Options& options) {
  const LayoutRules& layout = options.layout;
  const bool names_layout = layout.relax_block_layout || layout.uniform_buffer_standard_layout ||
                            layout.scalar_block_layout || layout.workgroup_scalar_block_layout;
  return layout.skip_block_layout || (options.target_env.empty() && !names_layout);
}

bool legalizes(const Options& options) {
  return options.passes && std::ranges::count(*options.passes, "legalize-hlsl") != 0;
}

bool allows_illegal_hlsl(const Options& options) {
  return options.layout.before_hlsl_legalization || legalizes(options);
}

bool is_valid_spirv(std::span<const uint32_t> words, const Options& options) {
  return run_validator(words, options, nullptr);
}

std::string validate_spirv(std::span<const uint32_t> words, const Options& options) {
  if (is_valid_spirv(words, options)) return {};
  std::string message;
  run_validator(words, options, &message);
  std::string line;
  for (const std::string_view word : split(message, " \t\r\n")) line.append(line.empty() ? "" : " ").append(word);
  return line.empty() ? "it does not validate" : line;
}

void require_valid(std::span<const uint32_t> words, const Options& options) {
  const std::string fault = validate_spirv(words, options);
  if (!fault.empty()) throw InputError("invalid SPIR-V: " + fault);
}

void require_valid_constants(std::span<const uint32_t> words, const Options& options) {
  const std::string fault = validate_spirv(words, options);
  if (!fault.empty()) throw InputError("with these specialization constants, the module is invalid: " + fault);
}

}  // namespace hone
