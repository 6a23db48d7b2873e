#include "frontend/glsl/compiler.h"

#include <glslang/Public/ResourceLimits.h>
#include <glslang/Public/ShaderLang.h>
#include <glslang/SPIRV/GlslangToSpv.h>

#include <algorithm>
#include <deque>
#include <filesystem>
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

struct Directive {
  size_t start;           // of its `#`
  std::string_view rest;  // after its name and any blanks, to the end of the line
};

std::string_view without_blanks(std::string_view text) {
  return text.substr(std::min(text.find_first_not_of(" \t"), text.size()));
}

// The lines that begin `#name`, whether or not the preprocessor will reach them.
std::vector<Directive> find_directives(std::string_view text, std::string_view name) {
  std::vector<Directive> found;
  for (size_t at = 0; (at = text.find('#', at)) != std::string_view::npos;) {
    const size_t end = std::min(text.find_first_of("\r\n", at), text.size());
    const std::string_view line = without_blanks(text.substr(at + 1, end - at - 1));
    if (line.starts_with(name)) found.push_back({at, without_blanks(line.substr(name.size()))});
    at = end;
  }
  return found;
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
    guard_if_once(path, *text);
    return result(path, std::move(*text));
  }

  // glslang only warns of `#pragma once`. As an include guard, it counts just where the preprocessor reaches it.
  void guard_if_once(const std::string& path, std::string& text) {
    std::vector<Directive> pragmas = find_directives(text, "pragma");
    std::erase_if(pragmas, [](const Directive& pragma) { return !pragma.rest.starts_with("once"); });
    if (pragmas.empty()) return;
    std::error_code unreachable;
    const auto known =
        std::ranges::find_if(once_, [&](const std::string& other) { return fs::equivalent(path, other, unreachable); });
    const std::string macro = "SPIRV_HONE_ONCE_" + std::to_string(known - once_.begin());
    const auto end = static_cast<size_t>(pragmas[0].rest.data() - text.data()) + 4;
    text.replace(pragmas[0].start, end - pragmas[0].start, "#define " + macro);
    if (known == once_.end()) return once_.push_back(path);
    text = "#ifndef " + macro + "\n#line 1\n" + text + "\n#endif\n";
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
    line.erase(line.find_last_not_of(' ') + 1).erase(0, line.find(": ") + 2);
    if (line.ends_with("'' : compilation terminated") || line.ends_with("compilation errors.  No code generated."))
      continue;
    if (std::string subject; line.ends_with(':') && lines.peek() == ' ' && std::getline(lines, subject))
      line.append(" ").append(without_blanks(subject));  // the linker gives it a line of its own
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
      !find_directives(source.text, "include").empty() || !find_directives(source.text, "line").empty();
  std::string preamble = may_include ? "#extension GL_GOOGLE_include_directive : enable\n" : "";
  for (const auto& [name, value] : settings.defines)
    preamble.append("#define ").append(name).append(" ").append(value).append("\n");
  return preamble;
}

Compiled refusal(const Source& source, const std::string& fault) {
  return {{}, source.path + ": error: " + fault + "\n", {}};
}

// One source as glslang takes it, for one stage.
class Unit {
 public:
  Unit(const Source& source, const Settings& settings, const Target& target, Stage stage, const ReadFile& read_file)
      : source_(source),
        settings_(settings),
        language_(static_cast<EShLanguage>(stage)),
        rules_(
            static_cast<EShMessages>(EShMsgSpvRules | EShMsgCascadingErrors |
                                     (target.client == glslang::EShClientVulkan ? EShMsgVulkanRules : EShMsgDefault) |
                                     (settings.debug != DebugInfo::None ? EShMsgDebugInfo : EShMsgDefault))),
        includer_(settings, read_file, compiled_.includes) {
    shader_.setStringsWithLengthsAndNames(&text_, &length_, &name_, 1);
    shader_.setPreamble(preamble_.c_str());
    shader_.setEnvInput(glslang::EShSourceGlsl, language_, target.client, 100);
    shader_.setEnvClient(target.client, static_cast<glslang::EShTargetClientVersion>(target.client_version));
    shader_.setEnvTarget(glslang::EShTargetSpv,
                         static_cast<glslang::EShTargetLanguageVersion>(0x10000U | target.spirv_minor << 8U));
    shader_.setDebugInfo(settings.debug >= DebugInfo::Variables);
  }

  std::optional<Stage> stage_from_pragma() {
    std::string text;
    shader_.preprocess(GetDefaultResources(), kDefaultVersion, ENoProfile, false, false, rules_, &text, includer_);
    for (const Directive& pragma : find_directives(text, "pragma")) {
      constexpr std::string_view kStart = "shader_stage(";
      if (pragma.rest.starts_with(kStart))
        return stage_named(pragma.rest.substr(kStart.size(), pragma.rest.find(')') - kStart.size()));
    }
    return std::nullopt;
  }

  Compiled compile() {
    glslang::TProgram program;
    program.addShader(&shader_);
    const bool is_sound =
        shader_.parse(GetDefaultResources(), kDefaultVersion, false, rules_, includer_) && program.link(rules_);
    std::string log = std::string(shader_.getInfoLog()) + program.getInfoLog();
    if (is_sound) log += generate(*program.getIntermediate(language_));
    compiled_.messages = reworded(log, source_.path);
    if (compiled_.words.empty() && compiled_.messages.find(": error: ") == std::string::npos)
      compiled_.messages += refusal(source_, "it does not compile").messages;
    return std::move(compiled_);
  }

 private:
  static constexpr int kDefaultVersion = 110;

  // Returns more lines for the log.
  std::string generate(const glslang::TIntermediate& tree) {
    glslang::SpvOptions options;
    options.disableOptimizer = true;
    options.generateDebugInfo = settings_.debug == DebugInfo::Lines;
    options.emitNonSemanticShaderDebugInfo = settings_.debug >= DebugInfo::Variables;
    options.emitNonSemanticShaderDebugSource = settings_.debug == DebugInfo::VariablesAndSource;
    spv::SpvBuildLogger logger;
    glslang::GlslangToSpv(tree, compiled_.words, &logger, &options);
    std::string log;
    std::istringstream lines(logger.getAllMessages());
    for (std::string line; std::getline(lines, line);) {
      const bool is_warning = line.starts_with("warning: ") || line.starts_with("TBD");
      log.append(is_warning ? "WARNING: " : "ERROR: ").append(line).append("\n");
      if (!is_warning) compiled_.words.clear();
    }
    return log;
  }

  const Source& source_;
  const Settings& settings_;
  // glslang keeps pointers to these.
  const std::string preamble_ = preamble_for(source_, settings_);
  const char* text_ = source_.text.data();
  const char* name_ = source_.path.c_str();
  const int length_ = static_cast<int>(source_.text.size());

  EShLanguage language_;
  EShMessages rules_;
  glslang::TShader shader_{language_};
  Compiled compiled_;
  Includer includer_;
};

}  // namespace

Compiled compile(const Source& source, const Settings& settings, const ReadFile& read_file) {
  // glslang builds its tables of built-ins when first needed, and keeps them until the process ends.
  [[maybe_unused]] static const bool kIsInitialized = glslang::InitializeProcess();
  const Target* target = std::ranges::find(kTargets, settings.target_env, &Target::name);
  if (target == std::end(kTargets)) return refusal(source, "GLSL cannot be compiled for " + settings.target_env);

  std::optional<Stage> stage = source.stage;
  const std::optional<Stage> named = stage_of_file(source.path);
  if (!stage && (!named || source.text.find("shader_stage") != std::string::npos))
    stage = Unit(source, settings, *target, named.value_or(Stage{EShLangVertex}), read_file).stage_from_pragma();
  if (!stage) stage = named;
  if (!stage)
    return refusal(source, "its stage is not known; name it like lit.frag or lit.frag.glsl, or give -fshader-stage");
  return Unit(source, settings, *target, *stage, read_file).compile();
}

}  // namespace hone::glsl
