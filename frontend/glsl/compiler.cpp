#include "frontend/glsl/compiler.h"

#include <glslang/Public/ResourceLimits.h>
#include <glslang/Public/ShaderLang.h>
#include <glslang/SPIRV/GlslangToSpv.h>

#include <algorithm>
#include <deque>
#include <filesystem>
#include <regex>
#include <sstream>

namespace hone::glsl {
namespace {

namespace fs = std::filesystem;

static_assert(std::size(kStages) == EShLangCount && EShLangCompute == 5 && EShLangMesh == 13);

constexpr size_t kDeepestInclude = 200;

struct Target {
  std::string_view name;
  glslang::EShClient client;
  uint32_t client_version, spirv_minor;
};

constexpr uint32_t vulkan(uint32_t minor) { return 1U << 22U | minor << 12U; }

// A bare SPIR-V version gets the first Vulkan that takes it.
constexpr Target kTargets[] = {
    {"", glslang::EShClientVulkan, vulkan(0), 0},          {"vulkan1.0", glslang::EShClientVulkan, vulkan(0), 0},
    {"vulkan1.1", glslang::EShClientVulkan, vulkan(1), 3}, {"vulkan1.1spv1.4", glslang::EShClientVulkan, vulkan(1), 4},
    {"vulkan1.2", glslang::EShClientVulkan, vulkan(2), 5}, {"vulkan1.3", glslang::EShClientVulkan, vulkan(3), 6},
    {"vulkan1.4", glslang::EShClientVulkan, vulkan(4), 6}, {"spv1.0", glslang::EShClientVulkan, vulkan(0), 0},
    {"spv1.1", glslang::EShClientVulkan, vulkan(1), 1},    {"spv1.2", glslang::EShClientVulkan, vulkan(1), 2},
    {"spv1.3", glslang::EShClientVulkan, vulkan(1), 3},    {"spv1.4", glslang::EShClientVulkan, vulkan(2), 4},
    {"spv1.5", glslang::EShClientVulkan, vulkan(2), 5},    {"spv1.6", glslang::EShClientVulkan, vulkan(3), 6},
    {"opengl4.5", glslang::EShClientOpenGL, 450, 0},
};

// The first line that is `#pragma` and then `pattern`.
bool find_pragma(const std::string& text, const std::regex& pattern, std::smatch& match) {
  for (size_t at = 0; (at = text.find("pragma", at)) != std::string::npos; ++at) {
    const auto line = text.begin() + static_cast<ptrdiff_t>(text.rfind('\n', at) + 1);
    const auto end = line + std::min<ptrdiff_t>(text.end() - line, 200);  // std::regex recurses on each character
    if (std::regex_search(line, end, match, pattern, std::regex_constants::match_continuous)) return true;
  }
  return false;
}

std::optional<Stage> stage_from_pragma(const std::string& text) {
  static const std::regex kPattern(R"([ \t]*#[ \t]*pragma[ \t]+shader_stage[ \t]*\([ \t]*(\w+))");
  std::smatch match;
  return find_pragma(text, kPattern, match) ? stage_named(match.str(1)) : std::nullopt;
}

// glslang only warns of it. Returns whether it was there.
bool blank_pragma_once(std::string& text) {
  if (text.find("once") == std::string::npos) return false;
  static const std::regex kPattern(R"([ \t]*#[ \t]*pragma[ \t]+once\b)");
  std::smatch match;
  if (!find_pragma(text, kPattern, match)) return false;
  std::fill_n(text.begin() + (match[0].first - text.cbegin()), match.length(), ' ');
  return true;
}

// "name" is looked for beside the file that includes it and then as <name> is, in the include folders.
class Includer : public glslang::TShader::Includer {
 public:
  Includer(const Settings& settings, const ReadFile& read_file, std::vector<std::string>& includes)
      : settings_(settings), read_file_(read_file), includes_(includes) {}

  IncludeResult* includeLocal(const char* name, const char* includer, size_t depth) override {
    return open(fs::path(includer).parent_path() / name, depth);
  }

  IncludeResult* includeSystem(const char* name, const char* /*includer*/, size_t depth) override {
    for (const std::string& folder : settings_.include_folders) {
      if (IncludeResult* found = open(fs::path(folder) / name, depth)) return found;
    }
    return result("", fault_.empty() ? "no such file beside the source or in an include folder" : fault_);
  }

  void releaseInclude(IncludeResult* /*result*/) override {}

 private:
  // With no path, the text is an error message.
  IncludeResult* result(const std::string& path, std::string text) {
    const std::string& kept = texts_.emplace_back(std::move(text));
    return &results_.emplace_back(path, kept.data(), kept.size(), nullptr);
  }

  IncludeResult* open(const fs::path& file, size_t depth) {
    // Removing `folder/..` would lead elsewhere if the folder is a link.
    const bool climbs = std::ranges::count(file, fs::path("..")) != 0;
    const std::string path = (climbs ? file : file.lexically_normal()).generic_string();
    std::optional<std::string> text;
    try {
      if (depth > kDeepestInclude) fault_ = "includes are nested too deeply; does a file include itself?";
      if (fault_.empty()) text = read_file_(path);
    } catch (const std::exception& error) {
      fault_ = path + ": " + error.what();
    }
    if (!text) return nullptr;
    if (std::ranges::count(includes_, path) == 0) includes_.push_back(path);
    if (blank_pragma_once(*text)) {
      std::error_code unreachable;
      const auto is_same = [&](const std::string& other) { return fs::equivalent(path, other, unreachable); };
      std::ranges::any_of(once_, is_same) ? text->clear() : once_.push_back(path);
    }
    return result(path, std::move(*text));
  }

  const Settings& settings_;
  const ReadFile& read_file_;
  std::vector<std::string>& includes_;
  std::vector<std::string> once_;
  std::string fault_;  // once set, no other file of that name is tried
  std::deque<std::string> texts_;
  std::deque<IncludeResult> results_;
};

// Where `file:line` ends in one of glslang's messages, if it begins that way.
size_t end_of_place(const std::string& line) {
  for (size_t colon = 0; (colon = line.find(':', colon)) != std::string::npos; ++colon) {
    const size_t end = line.find_first_not_of("0123456789", colon + 1);
    if (end != std::string::npos && end > colon + 1 && line.compare(end, 2, ": ") == 0) return end;
  }
  return std::string::npos;
}

// From "ERROR: file:line: text" to the form that editors and build tools read.
std::string reworded(const std::string& log, const std::string& path) {
  std::string messages;
  std::istringstream lines(log);
  for (std::string line; std::getline(lines, line);) {
    const bool is_warning = line.starts_with("WARNING: ");
    if (!is_warning && !line.starts_with("ERROR: ") && !line.starts_with("INTERNAL ERROR: ")) continue;
    if (line.find("compilation terminated") != std::string::npos || line.find("No code generated") != std::string::npos)
      continue;
    line.erase(line.find_last_not_of(' ') + 1).erase(0, line.find(": ") + 2);
    const size_t end = end_of_place(line);
    std::string text = end == std::string::npos ? line : line.substr(end + 2);
    if (text.starts_with("'' : ")) text.erase(0, text.find_first_not_of(' ', 4));
    messages.append(end == std::string::npos ? path : line.substr(0, end));
    messages.append(is_warning ? ": warning: " : ": error: ").append(text).append("\n");
  }
  return messages;
}

std::string preamble_for(const Source& source, const Settings& settings) {
  // The extension's name is written into the module, so it is left out where it cannot be needed.
  const bool may_include =
      source.text.find("include") != std::string::npos || source.text.find("#line") != std::string::npos;
  std::string preamble = may_include ? "#extension GL_GOOGLE_include_directive : enable\n" : "";
  for (const auto& [name, value] : settings.defines)
    preamble.append("#define ").append(name).append(" ").append(value).append("\n");
  return preamble;
}

Compiled refusal(const Source& source, const std::string& fault) {
  return {{}, source.path + ": error: " + fault + "\n", {}};
}

}  // namespace

Compiled compile(const Source& source, const Settings& settings, const ReadFile& read_file) {
  // glslang builds its tables of built-ins when first needed, and keeps them until the process ends.
  [[maybe_unused]] static const bool kIsInitialized = glslang::InitializeProcess();
  const Target* target = std::ranges::find(kTargets, settings.target_env, &Target::name);
  if (target == std::end(kTargets)) return refusal(source, "GLSL cannot be compiled for " + settings.target_env);
  const std::optional<Stage> stage = source.stage ? source.stage : stage_from_pragma(source.text);
  if (!stage)
    return refusal(source, "its stage is not known; name it like lit.frag or lit.frag.glsl, or give -fshader-stage");

  const auto language = static_cast<EShLanguage>(*stage);
  const std::string preamble = preamble_for(source, settings);
  const char* text = source.text.data();
  const char* name = source.path.c_str();
  const auto length = static_cast<int>(source.text.size());
  glslang::TShader shader(language);
  shader.setStringsWithLengthsAndNames(&text, &length, &name, 1);
  shader.setPreamble(preamble.c_str());
  shader.setEnvInput(glslang::EShSourceGlsl, language, target->client, 100);
  shader.setEnvClient(target->client, static_cast<glslang::EShTargetClientVersion>(target->client_version));
  shader.setEnvTarget(glslang::EShTargetSpv,
                      static_cast<glslang::EShTargetLanguageVersion>(0x10000U | target->spirv_minor << 8U));
  shader.setDebugInfo(settings.debug >= DebugInfo::Variables);
  const auto rules =
      static_cast<EShMessages>(EShMsgSpvRules | EShMsgCascadingErrors |
                               (target->client == glslang::EShClientVulkan ? EShMsgVulkanRules : EShMsgDefault) |
                               (settings.debug != DebugInfo::None ? EShMsgDebugInfo : EShMsgDefault));

  Compiled compiled;
  Includer includer(settings, read_file, compiled.includes);
  glslang::TProgram program;
  program.addShader(&shader);
  const bool is_sound = shader.parse(GetDefaultResources(), 110, false, rules, includer) && program.link(rules);
  std::string log = std::string(shader.getInfoLog()) + program.getInfoLog();
  if (is_sound) {
    glslang::SpvOptions options;
    options.disableOptimizer = true;
    options.generateDebugInfo = settings.debug == DebugInfo::Lines;
    options.emitNonSemanticShaderDebugInfo = settings.debug >= DebugInfo::Variables;
    options.emitNonSemanticShaderDebugSource = settings.debug == DebugInfo::VariablesAndSource;
    spv::SpvBuildLogger logger;
    glslang::GlslangToSpv(*program.getIntermediate(language), compiled.words, &logger, &options);
    std::istringstream lines(logger.getAllMessages());
    for (std::string line; std::getline(lines, line);) {
      const bool is_warning = line.starts_with("warning: ") || line.starts_with("TBD");
      log.append(is_warning ? "WARNING: " : "ERROR: ").append(line).append("\n");
      if (!is_warning) compiled.words.clear();
    }
  }
  compiled.messages = reworded(log, source.path);
  if (compiled.words.empty() && compiled.messages.find(": error: ") == std::string::npos)
    compiled.messages += refusal(source, "it does not compile").messages;
  return compiled;
}

}  // namespace hone::glsl
