#include "tests/fuzz/trial.h"

#include <algorithm>

#include "driver/spirv_validator.h"
#include "tests/fuzz/random_shader.h"
#include "tests/support/device.h"

namespace hone::test {
namespace {

constexpr uint32_t kChoice = 2;  // the value that the shaders' specialization constant is run with

std::string joined(const std::vector<std::string>& flags) {
  std::string text;
  for (const std::string& flag : flags) text.append(text.empty() ? "" : " ").append(flag);
  return text;
}

template <class Change>
bool keep_if_failing(Trial& trial, Change&& change) {
  Trial changed = trial;
  change(changed);
  if (changed.fault().empty()) return false;
  trial = std::move(changed);
  return true;
}

bool shrink_program_once(Trial& trial) {
  bool shrank = false;
  for (size_t i = 0;; ++i) {
    Choices replay(trial.choices);
    const size_t size = random_shader(replay).size();
    if (i >= replay.spans.size()) return shrank;
    const Choices::Span span = replay.spans[replay.spans.size() - 1 - i];  // the outer ones first
    // A statement is cut out. An expression becomes a leaf, which takes a few choices.
    for (const size_t zeros : {0, 3, 2}) {
      Trial smaller = trial;
      const auto start = replay.made.begin();
      smaller.choices.assign(start, start + static_cast<ptrdiff_t>(span.start));
      smaller.choices.resize(span.start + zeros);
      smaller.choices.insert(smaller.choices.end(), start + static_cast<ptrdiff_t>(span.end), replay.made.end());
      if (smaller.source().size() >= size || smaller.fault().empty()) continue;
      trial = std::move(smaller);
      shrank = true;
      break;
    }
  }
}

}  // namespace

Trial::Trial(uint32_t seed)
    : target_env(seed % 2 == 0 ? "vulkan1.3" : "vulkan1.0"),
      debug(seed % 16 == 4 && !has_old_tools() ? glsl::DebugInfo::Variables : glsl::DebugInfo::None),
      inputs(6, Binary(16)) {
  Choices drawn(seed);
  random_shader(drawn);
  choices = drawn.made;
  std::mt19937 random(seed);
  for (Binary& words : inputs) {
    for (uint32_t& word : words) word = static_cast<uint32_t>(random() % 4 == 0 ? random() : random() % 16);
  }
  // Besides the default, one of the other modes or a random order of passes.
  std::vector<std::vector<std::string>> modes = {
      {"-Os"}, {"--inline-entry-points-exhaustive", "-O"}, {"--specialize=0=" + std::to_string(kChoice)}};
  modes.resize(7);
  commands = {{"-O"}, modes[seed % modes.size()]};
  std::vector<std::string> flags = {"--merge-return", "--scalar-replacement=3"};
  for (const PassDescription& pass : list_passes()) flags.push_back("--passes=" + std::string(pass.name));
  for (size_t count = commands[1].empty() ? 30 : 0; count > 0; --count)
    commands[1].push_back(flags[random() % flags.size()]);
}

std::string Trial::source() const {
  Choices replay(choices);
  return random_shader(replay);
}

std::string Trial::fault() const {
  const Binary input = compile_glsl(source(), "comp", target_env, debug);
  if (has_old_tools() && !is_valid_spirv(input, {})) return {};
  Device& device = Device::get();
  const Dispatch dispatch{.constants = {{0, kChoice}}};
  const Binary expected = device.is_old_lavapipe() ? Binary() : device.compute(input, inputs, dispatch);
  for (const std::vector<std::string>& flags : commands) {
    Options options = with_flags(flags);
    options.target_env = target_env;
    options.validate_after_each_pass = true;
    const Result result = optimize(input, options);
    if (result.status != Status::Ok) return joined(flags) + ": " + result.message;
    if (!expected.empty() && device.compute(result.words, inputs, dispatch) != expected)
      return joined(flags) + ": other results";
  }
  return {};
}

void Trial::shrink() {
  for (const std::vector<std::string>& flags : std::vector(commands)) {
    if (keep_if_failing(*this, [&](Trial& trial) { trial.commands = {flags}; })) break;
  }
  do {
    for (auto i = static_cast<ptrdiff_t>(commands[0].size()); commands[0].size() > 1 && i-- > 0;)
      keep_if_failing(*this, [&](Trial& trial) { trial.commands[0].erase(trial.commands[0].begin() + i); });
  } while (shrink_program_once(*this));
}

std::string Trial::describe() const {
  return "// --target-env=" + target_env + (debug != glsl::DebugInfo::None ? " -gV " : " ") + fault() + "\n" + source();
}

}  // namespace hone::test
