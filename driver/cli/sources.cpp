#include "driver/cli/sources.h"

#include <filesystem>
#include <spirv-tools/libspirv.hpp>

#include "driver/cli/files.h"
#include "driver/cli/platform.h"
#include "driver/cli/user_error.h"

namespace hone::cli {
namespace {

// As in spirv-as: the target environment decides the version, or else the comment that spirv-dis writes.
spv_target_env assembly_target(const std::string& text, const std::string& target_env) {
  constexpr std::string_view kMark = "; Version: ";
  const size_t mark = std::string_view(text).substr(0, 256).find(kMark);
  const std::string stated = mark == std::string::npos ? "" : "spv" + text.substr(mark + kMark.size(), 3);
  spv_target_env env{};
  return spvParseTargetEnv((target_env.empty() ? stated : target_env).c_str(), &env) ? env : SPV_ENV_UNIVERSAL_1_6;
}

std::vector<uint32_t> assemble(const std::string& name, const std::string& text, const std::string& target_env) {
  spvtools::SpirvTools tools(assembly_target(text, target_env));
  std::string message = name + ": error: it does not assemble\n";
  tools.SetMessageConsumer([&](spv_message_level_t, const char*, const spv_position_t& at, const char* fault) {
    message = name + ":" + std::to_string(at.line + 1) + ": error: " + fault + "\n";
  });
  std::vector<uint32_t> words;
  if (!tools.Assemble(text, &words)) throw SourceError(message);
  return words;
}

glsl::Compile* glsl_compiler() {
#ifdef HONE_GLSL_MODULE
  static glsl::Compile* const kCompile =
      *static_cast<glsl::Compile**>(load_symbol(HONE_GLSL_MODULE, glsl::kExportedName));
  return kCompile;
#else
  throw UserError("this spirv-hone was built without glslang, so it cannot compile GLSL");
#endif
}

void translate(const Job& job, const glsl::Settings& settings, Loaded& loaded) {
  std::string text = read_text(job.input);
  if (text.empty()) throw UserError("the file is empty");
  if (job.language == Language::Assembly) {
    loaded.words = assemble(display_name(job), text, settings.target_env);
    return;
  }
  const auto read_include = [&](const std::string& path) -> std::optional<std::string> {
    std::error_code missing;
    if (std::filesystem::is_regular_file(path, missing)) return read_text(path);
    loaded.absent_files.push_back(path);
    return std::nullopt;
  };
  // In a batch of thousands, nothing else would tell which source it was.
  const LastWords last_words(
      "spirv-hone: " + display_name(job) + ": glslang crashed on this source; it may nest too deeply\n", 1);
  glsl::Compiled compiled = glsl_compiler()({display_name(job), std::move(text), job.stage}, settings, read_include);
  if (compiled.words.empty()) throw SourceError(compiled.messages);
  loaded.words = std::move(compiled.words);
  loaded.warnings = std::move(compiled.messages);
  loaded.files.insert(loaded.files.end(), compiled.includes.begin(), compiled.includes.end());
}

}  // namespace

Loaded load(const Job& job, const glsl::Settings& settings) {
  const auto start = std::chrono::steady_clock::now();
  Loaded loaded;
  if (job.input != "-") loaded.files.push_back(job.input);
  if (job.variation) loaded.files.push_back(job.variation->manifest);
  naming(display_name(job), [&] {
    if (job.language != Language::Binary) return translate(job, settings, loaded);
    loaded.words = read_module(job.input);
  });
  loaded.time = std::chrono::steady_clock::now() - start;
  return loaded;
}

}  // namespace hone::cli
