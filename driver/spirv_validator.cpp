#include "driver/spirv_validator.h"

#include <spirv-tools/libspirv.hpp>

namespace hone {

bool is_target_env(const std::string& name) {
  spv_target_env env{};
  return spvParseTargetEnv(name.c_str(), &env);
}

std::string validate_spirv(std::span<const uint32_t> words, const Options& options) {
  spv_target_env env = SPV_ENV_UNIVERSAL_1_6;
  if (!options.target_env.empty()) spvParseTargetEnv(options.target_env.c_str(), &env);
  const LayoutRules& layout = options.layout;
  const bool names_layout = layout.relax_block_layout || layout.uniform_buffer_standard_layout ||
                            layout.scalar_block_layout || layout.workgroup_scalar_block_layout;
  spvtools::ValidatorOptions rules;
  rules.SetRelaxBlockLayout(layout.relax_block_layout);
  rules.SetUniformBufferStandardLayout(layout.uniform_buffer_standard_layout);
  rules.SetScalarBlockLayout(layout.scalar_block_layout);
  rules.SetWorkgroupScalarBlockLayout(layout.workgroup_scalar_block_layout);
  rules.SetSkipBlockLayout(layout.skip_block_layout || (options.target_env.empty() && !names_layout));
  rules.SetRelaxStructStore(layout.relax_struct_store);

  std::string message;
  spvtools::SpirvTools tools(env);
  tools.SetMessageConsumer(
      [&](spv_message_level_t level, const char* /*source*/, const spv_position_t& /*position*/, const char* text) {
        if (level <= SPV_MSG_ERROR) message = text;
      });
  // Working out friendly names can take longer than validating, so that is left until there is an error to word.
  rules.SetFriendlyNames(false);
  if (tools.Validate(words.data(), words.size(), rules)) return {};
  rules.SetFriendlyNames(true);
  tools.Validate(words.data(), words.size(), rules);
  while (message.ends_with('\n')) message.pop_back();
  return message.empty() ? "it does not validate" : message;
}

}  // namespace hone
