// Optimizing the stages of one graphics pipeline together.
#include <algorithm>
#include <array>

#include "driver/compilation.h"
#include "driver/outcome.h"
#include "driver/steps.h"
#include "passes/link_stages.h"
#include "passes/remove_dead_globals.h"

namespace hone {
namespace {

// In the order in which they run.
enum Stage : uint32_t { kVertex, kControl, kEvaluation, kGeometry, kTask, kMesh, kFragment };
constexpr std::array kStageNames = {
    "vertex", "tessellation control", "tessellation evaluation", "geometry", "task", "mesh", "fragment"};

Stage stage_of(const Module& m) {
  if (m.entry_points.size() != 1)
    throw InputError("has " + std::to_string(m.entry_points.size()) + " entry points, and only one can be linked");
  for (const Value v : m.preamble) {
    if (m.op(v) == OpCapability && m.literal(v, 0) == CapabilityGeometryShaderPassthroughNV)
      throw InputError("is a passthrough geometry stage, which cannot be linked");
  }
  switch (m.entry_points[0].model) {
    case ExecutionModelVertex: return kVertex;
    case ExecutionModelTessellationControl: return kControl;
    case ExecutionModelTessellationEvaluation: return kEvaluation;
    case ExecutionModelGeometry: return kGeometry;
    case ExecutionModelTaskNV:
    case ExecutionModelTaskEXT: return kTask;
    case ExecutionModelMeshNV:
    case ExecutionModelMeshEXT: return kMesh;
    case ExecutionModelFragment: return kFragment;
    default: throw InputError("is not a stage of a graphics pipeline, so it cannot be linked");
  }
}

bool can_follow(Stage earlier, Stage later) {
  if (later == kGeometry) return earlier == kVertex || earlier == kEvaluation;
  if (later == kFragment) return earlier != kControl && earlier != kTask && earlier != kFragment;
  return later != kTask && later == earlier + 1;
}

class Linker {
 public:
  Linker(std::span<const Words> inputs, const Options& options) : inputs_(inputs), options_(options) {}

  std::vector<Result> run() {
    require_sound(options_);
    lift_all();
    specialize_all();
    for_each_interface([&](Unit& producer, Unit& consumer) {
      open_blocks(producer.module(), consumer.module());
      check_interface(producer.module(), consumer.module(), kStageNames[producer.stage]);
    });
    // Constants flow down the pipeline, and disuse flows up.
    for (size_t i = 0; i < units_.size(); ++i) {
      optimize(units_[i]);
      if (i + 1 < units_.size()) std::ignore = move_constant_outputs(units_[i].module(), units_[i + 1].module());
    }
    for (size_t i = units_.size(); i-- > 1;) {
      if (remove_unread_outputs(units_[i - 1].module(), units_[i].module()) != 0) optimize(units_[i - 1]);
    }
    std::vector<Result> results(units_.size());
    for (Unit& unit : units_) results[unit.input] = finish(unit);
    return results;
  }

  /// The input that was being worked on.
  size_t current() const { return current_; }

 private:
  struct Unit {
    size_t input;
    Stage stage;
    std::unique_ptr<Compilation> compilation;
    Module& module() const { return compilation->module(); }
  };

  template <class Visit>
  void for_each_interface(Visit&& visit) {
    for (size_t i = 1; i < units_.size(); ++i) {
      current_ = units_[i].input;
      visit(units_[i - 1], units_[i]);
    }
  }

  void lift_all() {
    if (inputs_.size() < 2) throw InputError("linking needs at least two stages");
    for (current_ = 0; current_ < inputs_.size(); ++current_) {
      std::vector<uint32_t> swapped;
      auto compilation = std::make_unique<Compilation>(in_host_order(inputs_[current_], swapped), options_);
      compilation->keep_what_the_application_supplies();
      const Stage stage = stage_of(compilation->module());
      units_.push_back({current_, stage, std::move(compilation)});
    }
    std::ranges::stable_sort(units_, {}, &Unit::stage);
    for_each_interface([](const Unit& earlier, const Unit& later) {
      if (can_follow(earlier.stage, later.stage)) return;
      throw InputError(std::string("a ") + kStageNames[later.stage] + " stage cannot follow a " +
                       kStageNames[earlier.stage] + " stage in one pipeline");
    });
  }

  // A constant must be in some stage, not in each. The steps that settle what the interface is come first too.
  void specialize_all() {
    std::vector<bool> is_found(options_.specializations.size());
    std::vector<SpecConstantIndex> indices;
    for (Unit& unit : units_) {
      current_ = unit.input;
      const SpecConstantIndex& index = indices.emplace_back(unit.module());
      std::vector<SpecValue> values;
      for (size_t i = 0; i < is_found.size(); ++i) {
        const size_t before = values.size();
        index.look_up(options_.specializations[i].constant, options_.specializations[i].value, false, values);
        is_found[i] = is_found[i] || values.size() > before;
      }
      if (!values.empty()) unit.compilation->specialize(values);
      for (const std::string& step : steps_) {
        if (comes_first(step)) unit.compilation->run(step);
      }
      std::ignore = remove_dead_functions(unit.module());
    }
    for (size_t i = 0; i < is_found.size(); ++i) {
      if (is_found[i]) continue;
      std::string message = "no stage has a specialization constant '" + options_.specializations[i].constant + "'";
      for (size_t k = 0; k < units_.size(); ++k)
        message.append("; the ")
            .append(kStageNames[units_[k].stage])
            .append(" stage has ")
            .append(indices[k].listing());
      throw InputError(message);
    }
  }

  static bool comes_first(const std::string& step) { return step == "legalize-hlsl" || sets_constants(step); }

  void optimize(Unit& unit) {
    current_ = unit.input;
    unit.compilation->run_pipeline(std::ranges::count(steps_, "Os") != 0);
  }

  Result finish(Unit& unit) {
    current_ = unit.input;
    for (const std::string& step : steps_) {
      if (!comes_first(step) && !is_pipeline(step)) unit.compilation->run(step);
    }
    Result result = unit.compilation->finish();
    blaming_invalid_input(inputs_[current_], options_, [&] { unit.compilation->validate_output(result); });
    return result;
  }

  std::span<const Words> inputs_;
  const Options& options_;
  const std::vector<std::string> steps_ = steps_for(options_, false);
  std::vector<Unit> units_;
  size_t current_ = 0;
};

}  // namespace

std::vector<Result> link(std::span<const std::span<const uint32_t>> stages, const Options& options) {
  Linker linker(stages, options);
  std::vector<Result> results;
  Result outcome = caught([&] {
    results = linker.run();
    return Result();
  });
  if (outcome.status == Status::Ok || stages.empty()) return results;
  results.resize(stages.size());
  for (Result& result : results) result.status = outcome.status;
  results[linker.current()].message = std::move(outcome.message);
  return results;
}

}  // namespace hone
