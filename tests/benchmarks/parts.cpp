#include "tests/benchmarks/parts.h"

#include <benchmark/benchmark.h>
#include <spirv-hone/hone.h>

#include <functional>
#include <spirv-tools/optimizer.hpp>

#include "backend/lower.h"
#include "driver/spirv_validator.h"
#include "frontend/lift.h"
#include "ir/constants.h"
#include "passes/pipeline.h"

namespace hone::bench {
namespace {

using Work = std::function<void()>;

// `prepare` is not timed. It gives the work for one module, or none if the benchmark does not apply to it.
void add(const char* name, const std::vector<Binary>& modules, const std::function<Work(const Binary&)>& prepare) {
  const auto body = [&modules, prepare](benchmark::State& state) {
    int64_t bytes = 0;
    std::vector<Work> works;
    while (state.KeepRunning()) {
      state.PauseTiming();
      works.clear();
      for (const Binary& words : modules) {
        if (Work work = prepare(words)) {
          works.push_back(std::move(work));
          bytes += static_cast<int64_t>(4 * words.size());
        }
      }
      if (works.empty()) return state.SkipWithError("it applies to no module");
      state.ResumeTiming();
      for (const Work& work : works) work();
    }
    state.SetBytesProcessed(bytes);
  };
  benchmark::RegisterBenchmark(name, body)->Unit(benchmark::kMillisecond)->MinTime(0.2);
}

void run_passes(Module& m) {
  PassRunner runner(m, {.split_eagerly = false}, nullptr, false);
  optimize(runner);
}

// Every integer and boolean constant, at its default.
std::vector<Specialization> defaults_of(const Binary& words) {
  const std::unique_ptr<Module> m = lift(words);
  std::vector<Specialization> values;
  for (const Value v : m->globals) {
    const auto id = m->decoration(v, DecorationSpecId);
    if (!id || is_float(*m, m->type(v)) || (m->op(v) == OpSpecConstant && m->literal(v, 0) > INT32_MAX)) continue;
    const std::string truth = m->op(v) == OpSpecConstantTrue ? "true" : "false";
    values.push_back({std::to_string(*id), m->op(v) == OpSpecConstant ? std::to_string(m->literal(v, 0)) : truth});
  }
  return values;
}

Options unchecked(bool favor_size = false) {
  Options options;
  options.validate_input = options.validate_output = false;
  options.favor_size = favor_size;
  return options;
}

}  // namespace

Binary run_peer(const Binary& input, const std::vector<std::string>& flags) {
  spvtools::OptimizerOptions options;
  options.set_run_validator(false);
  spvtools::Optimizer optimizer(SPV_ENV_UNIVERSAL_1_6);
  optimizer.SetMessageConsumer([](auto, auto, const auto&, auto) {});
  Binary output;
  return optimizer.RegisterPassesFromFlags(flags) && optimizer.Run(input.data(), input.size(), &output, options)
             ? output
             : input;
}

void time_parts(const std::vector<Binary>& modules) {
  const auto add_plain = [&](const char* name, void (*work)(const Binary&)) {
    add(name, modules, [work](const Binary& words) { return [&words, work] { work(words); }; });
  };
  add_plain("validate", [](const Binary& words) { is_valid_spirv(words, {}); });
  add_plain("lift", [](const Binary& words) { lift(words); });
  add("passes", modules, [](const Binary& words) { return [m = std::shared_ptr(lift(words))] { run_passes(*m); }; });
  add("lower", modules, [](const Binary& words) {
    const std::shared_ptr m = lift(words);
    run_passes(*m);
    return [m] { lower(*m); };
  });
  add_plain("C++, validated", [](const Binary& words) { optimize(words); });
  add_plain("C, validated",
            [](const Binary& words) { hone_result_destroy(hone_optimize(words.data(), words.size(), nullptr, 0)); });
  add_plain("-O", [](const Binary& words) { optimize(words, unchecked()); });
  add_plain("-O, spirv-opt", [](const Binary& words) { run_peer(words); });
  add_plain("-Os", [](const Binary& words) { optimize(words, unchecked(true)); });
  add_plain("-Os, spirv-opt", [](const Binary& words) { run_peer(words, {"-Os"}); });
  add("variant", modules, [](const Binary& words) -> Work {
    const std::vector<Specialization> values = defaults_of(words);
    if (values.empty()) return {};
    Work work = [values, specializer = Specializer(words, unchecked())] { specializer.specialize(values); };
    work();  // the first also makes the working copy that the others reuse
    return work;
  });
  add("variant, spirv-opt", modules, [](const Binary& words) -> Work {
    if (defaults_of(words).empty()) return {};
    return [&words] { run_peer(words, {"--freeze-spec-const", "--fold-spec-const-op-composite", "-O"}); };
  });
  benchmark::RunSpecifiedBenchmarks();
}

}  // namespace hone::bench
