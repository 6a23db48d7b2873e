#include "tests/support/tools.h"

#include <sys/wait.h>

#include <algorithm>
#include <fstream>
#include <spirv-tools/libspirv.hpp>
#include <sstream>

namespace hone::test {

ScratchFolder::ScratchFolder() {
  std::string name = fs::temp_directory_path() / "hone-test-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) throw std::runtime_error("cannot make " + name);
  path_ = name;
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

std::string read_file(const fs::path& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) throw std::runtime_error("cannot read " + path.string());
  std::ostringstream content;
  content << file.rdbuf();
  return content.str();
}

void write_file(const fs::path& path, const std::string& content) {
  fs::create_directories(path.parent_path());
  std::ofstream(path, std::ios::binary) << content;
}

std::string to_bytes(const Binary& words) { return {reinterpret_cast<const char*>(words.data()), words.size() * 4}; }

std::vector<fs::path> source_files(const std::string& folder, const std::string& extension) {
  std::vector<fs::path> files;
  for (const auto& entry : fs::directory_iterator(fs::path(HONE_SOURCE_DIR) / folder)) {
    const fs::path& path = entry.path();
    const bool is_shader = path.extension() == ".spvasm" || glsl::stage_of_file(path.string());
    if (extension.empty() ? is_shader : path.extension() == extension) files.push_back(path);
  }
  std::sort(files.begin(), files.end());
  return files;
}

Outcome run_shell(const std::string& command, const ScratchFolder& folder) {
  const ScratchFolder streams;
  std::ostringstream line;
  line << "cd " << folder / ""
       << " && (" << command << ") </dev/null >" << streams / "out"
       << " 2>" << streams / "err";
  const int status = std::system(line.str().c_str());
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, read_file(streams / "out"), read_file(streams / "err")};
}

Binary to_words(const std::string& bytes) {
  Binary words(bytes.size() / 4);
  std::copy_n(bytes.data(), words.size() * 4, reinterpret_cast<char*>(words.data()));
  return words;
}

Binary compile_glsl(const std::string& source, const std::string& stage, const std::string& target_env,
                    glsl::DebugInfo debug) {
  glsl::Compiled compiled = glsl::compile({"shader." + stage, source, glsl::stage_named(stage)},
                                          {{}, {}, target_env, debug}, [](const std::string&) { return std::nullopt; });
  if (compiled.words.empty()) throw std::runtime_error(compiled.messages);
  return std::move(compiled.words);
}

Binary compile_example(const fs::path& path, const std::string& target_env, glsl::DebugInfo debug) {
  const std::string stage = path.extension().string().substr(1);
  return stage == "spvasm" ? assemble(read_file(path), target_env)
                           : compile_glsl(read_file(path), stage, target_env, debug);
}

Binary assemble(const std::string& text, const std::string& target_env) {
  spv_target_env env{};
  if (!spvParseTargetEnv(target_env.c_str(), &env)) throw std::runtime_error("unknown environment " + target_env);
  spvtools::SpirvTools tools(env);
  std::string message;
  tools.SetMessageConsumer([&](auto, auto, const auto&, const char* what) { message = what; });
  Binary words;
  if (!tools.Assemble(text, &words)) throw std::runtime_error("the assembler failed: " + message);
  return words;
}

std::string disassemble(const Binary& words) {
  std::string text;
  if (!spvtools::SpirvTools(SPV_ENV_UNIVERSAL_1_6).Disassemble(words, &text, SPV_BINARY_TO_TEXT_OPTION_FRIENDLY_NAMES))
    throw std::runtime_error("the disassembler failed");
  return text;
}

Binary optimized(const Binary& words, Options options) {
  options.validate_after_each_pass = true;
  Result result = optimize(words, options);
  if (result.status != Status::Ok) throw std::runtime_error(result.message);
  return std::move(result.words);
}

Options only_passes(const std::vector<std::string>& passes) {
  Options options;
  options.passes = passes;
  return options;
}

Options with_flags(const std::vector<std::string>& flags) {
  Options options;
  for (const std::string& flag : flags) {
    if (const std::string fault = add_flag(options, flag); !fault.empty()) throw std::runtime_error(fault);
  }
  return options;
}

size_t code_size(const Binary& words) {
  const std::string text = disassemble(words);
  const std::string code = text.substr(text.find(" OpFunction "));
  return count(code, "\n") - count(code, "OpLine ") - count(code, "OpNoLine") - count(code, " Debug");
}

bool has_old_tools() {
  const std::string_view version = spvSoftwareVersionString();
  return version.substr(version.starts_with('v') ? 1 : 0) < "2025";
}

size_t count(const std::string& text, const std::string& part) {
  size_t found = 0;
  for (size_t at = text.find(part); at != std::string::npos; at = text.find(part, at + 1)) ++found;
  return found;
}

std::string identifier(std::string text) {
  std::ranges::replace_if(
      text, [](unsigned char c) { return std::isalnum(c) == 0; }, '_');
  return text;
}

}  // namespace hone::test
