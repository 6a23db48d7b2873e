#include "driver/cli/worker.h"

#include <algorithm>

namespace hone::cli {
namespace {

using Clock = std::chrono::steady_clock;

// GLSL says for itself how its blocks are laid out, as glslc too takes it to. Only a layout flag has that checked.
Options for_glsl(Options options) {
  LayoutRules& rules = options.layout;
  rules.skip_block_layout |= !rules.relax_block_layout && !rules.uniform_buffer_standard_layout &&
                             !rules.scalar_block_layout && !rules.workgroup_scalar_block_layout;
  return options;
}

bool can_compile_again(const Job& job) { return job.language == Language::Glsl && job.input != "-"; }

void take_variables(Result located, Result& result) {
  if (located.variables_in_memory.size() == result.variables_in_memory.size())
    result.variables_in_memory = std::move(located.variables_in_memory);
}

std::vector<Result> link_loaded(const std::vector<Loaded>& loaded, const Options& options) {
  std::vector<std::span<const uint32_t>> stages(loaded.size());
  std::ranges::transform(loaded, stages.begin(), [](const Loaded& stage) { return std::span(stage.words); });
  return hone::link(stages, options);
}

}  // namespace

Worker::Worker(const Arguments& arguments) : glsl_(arguments.glsl), options_(arguments.options) {
  options_.list_variables_in_memory = arguments.report.has_value();
  glsl_options_ = for_glsl(options_);
}

Product Worker::make(const Job& job) {
  if (job.variation && (job.variation->users > 1 || !job.specializations.empty())) return make_variant(job);
  Loaded loaded = load(job, settings_for(job));
  const Clock::time_point start = Clock::now();
  Product product{optimize(loaded.words, options_for(job)), std::move(loaded.files), std::move(loaded.warnings),
                  options_.list_variables_in_memory ? measure(loaded.words) : Size{}, loaded.time};
  product.optimize_time = Clock::now() - start;
  product.absent_files = std::move(loaded.absent_files);
  find_source_lines(job, product.result);
  return product;
}

std::shared_ptr<Worker::Shared> Worker::share(const Job& job) {
  const std::scoped_lock lock(mutex_);
  std::shared_ptr<Shared>& entry = shared_[job.variation.get()];
  if (!entry) entry = std::make_shared<Shared>();
  std::shared_ptr<Shared> shared = entry;
  if (++shared->takers == job.variation->users) shared_.erase(job.variation.get());
  return shared;
}

Product Worker::make_variant(const Job& job) {
  const std::shared_ptr<Shared> shared = share(job);
  const Clock::time_point start = Clock::now();
  Product product;
  std::call_once(shared->is_made, [&] {
    try {
      shared->loaded = load(job, settings_for(job));
      product.warnings = shared->loaded.warnings;
      shared->specializer.emplace(shared->loaded.words, options_for(job));
    } catch (const std::exception&) {
      shared->failure = std::current_exception();
    }
  });
  if (!shared->specializer) std::rethrow_exception(shared->failure);
  const Clock::time_point middle = Clock::now();
  product.result = shared->specializer->specialize(job.specializations);
  product.files = shared->loaded.files;
  product.absent_files = shared->loaded.absent_files;
  product.before = measure(shared->loaded.words);
  product.load_time = middle - start;
  product.optimize_time = Clock::now() - middle;
  find_source_lines(job, product.result);
  return product;
}

// Asking for a report must not change the output, so lines come from a second compilation, which has the same code.
bool Worker::lacks_lines(const Job& job, const Result& result) const {
  return !result.variables_in_memory.empty() && can_compile_again(job) &&
         settings_for(job).debug == glsl::DebugInfo::None;
}

Loaded Worker::load_with_lines(const Job& job) const {
  glsl::Settings settings = settings_for(job);
  settings.debug = glsl::DebugInfo::Lines;
  return load(job, settings);
}

void Worker::find_source_lines(const Job& job, Result& result) const {
  if (!lacks_lines(job, result)) return;
  Options options = options_for(job);
  options.specializations.insert(options.specializations.end(), job.specializations.begin(), job.specializations.end());
  take_variables(optimize(load_with_lines(job).words, options), result);
}

std::vector<Product> Worker::link(const std::vector<Job>& jobs, const std::vector<Loaded>& loaded) const {
  const Options& options = std::ranges::count(jobs, Language::Glsl, &Job::language) != 0 ? glsl_options_ : options_;
  const Clock::time_point start = Clock::now();
  std::vector<Result> results = link_loaded(loaded, options);
  const std::chrono::nanoseconds time = Clock::now() - start;

  std::vector<Loaded> with_lines = loaded;
  bool needs_lines = false;
  for (size_t i = 0; i < jobs.size(); ++i) {
    if (!lacks_lines(jobs[i], results[i])) continue;
    with_lines[i] = load_with_lines(jobs[i]);
    needs_lines = true;
  }
  std::vector<Result> located = needs_lines ? link_loaded(with_lines, options) : std::vector<Result>(jobs.size());

  std::vector<std::string> files;  // each stage depends on all
  for (const Loaded& stage : loaded) std::ranges::copy(stage.files, std::back_inserter(files));
  std::vector<Product> products;
  for (size_t i = 0; i < jobs.size(); ++i) {
    take_variables(std::move(located[i]), results[i]);
    products.push_back({std::move(results[i]), files, loaded[i].warnings, measure(loaded[i].words), loaded[i].time,
                        time / jobs.size()});
  }
  return products;
}

}  // namespace hone::cli
