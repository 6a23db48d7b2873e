#include "passes/lanes.h"

#include <array>

namespace hone {
namespace {

constexpr int kLongestTrace = 16;
constexpr uint32_t kImpossible = 1000;

bool is_blank(const Module& m, const Lane& lane) { return !lane.vector && (!lane.scalar || is_undef(m, lane.scalar)); }
bool is_fixed(const Module& m, const Lane& lane) { return is_constant(m, lane.scalar); }

}  // namespace

bool has_one_user(const Module& m, Value v) {
  if (!m.has_uses(v)) return false;
  for (const Use use : m.uses(v)) {
    if (use.user != m.first_user(v)) return false;
  }
  return true;
}

Lane lane_of_scalar(const Module& m, Value scalar) {
  if (m.op(scalar) == OpCompositeExtract && is_vector(m, m.type(m.operand(scalar, 0))) &&
      !m.has_trait(scalar, kNonUniform)) {
    return {scalar, m.operand(scalar, 0), m.literal(scalar, 1)};
  }
  return {scalar, {}, 0};
}

Lane trace_lane(Module& m, Value vector, uint32_t index, bool owned_only) {
  for (int step = 0; step < kLongestTrace; ++step) {
    const Op op = m.op(vector);
    if (!is_lane_shuffling(op)) {
      const Value constant = constant_element(m, vector, index);
      if (is_constant(m, constant) || is_undef(m, constant)) return {constant, {}, 0};
      break;
    }
    if (step > 0 && owned_only && !has_one_user(m, vector)) break;
    if (op == OpCompositeInsert) {
      if (m.literal(vector, 2) == index) return lane_of_scalar(m, m.operand(vector, 0));
      vector = m.operand(vector, 1);
      continue;
    }
    if (op == OpVectorShuffle) index = m.literal(vector, 2 + index);
    if (index == kNone) return {make_undef(m, lane_type(m, m.type(vector))), {}, 0};
    uint32_t part = 0;
    for (; index >= lane_count(m, m.type(m.operand(vector, part))); ++part)
      index -= lane_count(m, m.type(m.operand(vector, part)));
    vector = m.operand(vector, part);
    if (!is_vector(m, m.type(vector))) return lane_of_scalar(m, vector);
  }
  return {{}, vector, index};
}

LanePlan::LanePlan(Module& m, Type type, const Lanes& lanes) : m_(m), type_(type), lanes_(lanes) {
  // On a tie the first wins: a construct of what is at hand is shorter than a shuffle, but a shuffle frees extracts.
  const bool uses_extracts = std::ranges::any_of(lanes, [](const Lane& lane) { return lane.scalar && lane.vector; });
  if (!uses_extracts) consider(Form::Construct, construct_cost());
  const auto loose =
      static_cast<uint32_t>(std::ranges::count_if(lanes, [&](const Lane& lane) { return is_loose(lane); }));
  for (uint32_t i = 0; i < lanes.size() && loose <= 1 && cost_ > 1; ++i) {
    if (is_loose(lanes[i]) || (loose == 0 && lanes[i].scalar && !lanes[i].vector && !is_blank(m, lanes[i]))) {
      consider(Form::Insert, 1 + gather_cost(without(i)), i);
    }
  }
  if (loose == 0) consider(Form::Gather, gather_cost(lanes));
  if (uses_extracts) consider(Form::Construct, construct_cost());
  for (uint32_t i = 0; i < lanes.size() && loose == 0 && cost_ > 2; ++i) {
    if (lanes[i].scalar && lanes[i].vector)
      consider(Form::Insert, 1 + scalar_cost(lanes[i]) + gather_cost(without(i)), i);
  }
  if (loose > 1 && cost_ > 2) {
    const Value vector = std::ranges::max(lanes, {}, [](const Lane& lane) { return lane.vector.index; }).vector;
    if (std::ranges::all_of(lanes, [&](const Lane& lane) { return !lane.vector || lane.vector == vector; }))
      consider(Form::GatherWithScalars, 2);
  }
}

void LanePlan::consider(Form form, uint32_t cost, uint32_t inserted) {
  if (cost >= cost_) return;
  form_ = form;
  cost_ = cost;
  inserted_ = inserted;
}

// A computed scalar that is in no vector.
bool LanePlan::is_loose(const Lane& lane) const { return !lane.vector && !is_blank(m_, lane) && !is_fixed(m_, lane); }

uint32_t LanePlan::scalar_cost(const Lane& lane) const {
  return lane.vector && (!lane.scalar || has_one_user(m_, lane.scalar)) ? 1 : 0;
}

Lanes LanePlan::without(uint32_t lane) const {
  Lanes rest = lanes_;
  rest[lane] = {};
  return rest;
}

// How many lanes from `start` on one part of a construct should supply.
uint32_t LanePlan::run_length(uint32_t start) const {
  const Value vector = lanes_[start].vector;
  if (!vector) return 1;
  const uint32_t whole = lane_count(m_, m_.type(vector));
  uint32_t in_order = 0;
  while (start + in_order < lanes_.size() && in_order < whole && lanes_[start + in_order].vector == vector &&
         lanes_[start + in_order].index == in_order)
    ++in_order;
  if (in_order == whole && whole < lanes_.size()) return whole;

  // One shuffle can draw on two vectors, and is worth it if it saves two extracts.
  Value second;
  uint32_t length = 0;
  uint32_t extracts = 0;
  for (; start + length < lanes_.size() && length + 1 < lanes_.size() && length < 4; ++length) {
    const Lane& lane = lanes_[start + length];
    if (lane.vector != vector && !second) second = lane.vector;
    if (!lane.vector || (lane.vector != vector && lane.vector != second)) break;
    extracts += scalar_cost(lane);
  }
  return extracts > 1 ? length : 1;
}

uint32_t LanePlan::construct_cost() const {
  if (std::ranges::none_of(lanes_, [&](const Lane& lane) { return lane.vector || is_loose(lane); })) return 0;
  uint32_t cost = 1;
  for (uint32_t i = 0, length = 0; i < lanes_.size(); i += length) {
    length = run_length(i);
    Lanes run;
    run.append(std::span(lanes_).subspan(i, length));
    cost += length == 1 ? scalar_cost(lanes_[i]) : gather_cost(run);
  }
  return cost;
}

Value LanePlan::identity(const Lanes& lanes) const {
  Value vector;
  for (uint32_t i = 0; i < lanes.size(); ++i) {
    if (is_blank(m_, lanes[i])) continue;
    if (!lanes[i].vector || lanes[i].index != i || (vector && lanes[i].vector != vector)) return {};
    vector = lanes[i].vector;
  }
  return vector && lane_count(m_, m_.type(vector)) == lanes.size() ? vector : Value{};
}

// For lanes of which none is loose. The constants among them count as one more vector.
uint32_t LanePlan::gather_cost(const Lanes& lanes) const {
  SmallVector<Value, 4> sources;
  bool has_constant = false;
  for (const Lane& lane : lanes) {
    if (lane.vector && !sources.contains(lane.vector)) sources.push_back(lane.vector);
    has_constant |= is_fixed(m_, lane);
  }
  if (sources.empty() || identity(lanes)) return 0;
  return sources.size() + (has_constant ? 1 : 0) <= 2 ? 1 : kImpossible;
}

Value LanePlan::gather(Builder& b, Type type, const Lanes& lanes) const {
  if (const Value same = identity(lanes)) return same;
  const Type scalar_type = lane_type(m_, type);
  std::array<Value, 2> sources;
  Operands scalars;
  for (const Lane& lane : lanes) {
    if (lane.vector && lane.vector != sources[0]) sources[sources[0] ? 1 : 0] = lane.vector;
  }
  if (!sources[0]) {
    for (const Lane& lane : lanes) scalars.push_back(lane.scalar ? lane.scalar : make_undef(m_, scalar_type));
    return b.construct(type, scalars);
  }
  for (const Lane& lane : lanes) {
    if (!lane.vector && !is_blank(m_, lane) && !scalars.contains(lane.scalar)) scalars.push_back(lane.scalar);
  }
  if (!scalars.empty()) {
    // Only some lengths of vector exist; the result's own is one.
    Operands padded = scalars;
    while (padded.size() < (scalars.size() > 4 ? lanes.size() : 2)) padded.push_back(scalars[0]);
    sources[1] = b.construct(vector_type(m_, scalar_type, padded.size()), padded);
  }
  Operands operands{sources[0], sources[1] ? sources[1] : sources[0]};
  const uint32_t offset = lane_count(m_, m_.type(sources[0]));
  for (const Lane& lane : lanes) {
    const uint32_t index =
        lane.vector ? lane.index
                    : static_cast<uint32_t>(std::ranges::find(scalars, Operand(lane.scalar)) - scalars.begin());
    operands.push_back(lit(is_blank(m_, lane) ? 0 : index + (lane.vector == sources[0] ? 0 : offset)));
  }
  return b.emit(OpVectorShuffle, type, operands);
}

Value LanePlan::scalar(Builder& b, const Lane& lane) const {
  if (lane.scalar) return lane.scalar;
  return lane.vector ? b.extract(lane.vector, lane.index) : make_undef(m_, lane_type(m_, type_));
}

Value LanePlan::build(Builder& b) const {
  if (form_ == Form::Gather || form_ == Form::GatherWithScalars) return gather(b, type_, lanes_);
  if (form_ == Form::Insert) {
    const Value rest = gather(b, type_, without(inserted_));
    return b.emit(OpCompositeInsert, type_, {lanes_[inserted_].scalar, rest, lit(inserted_)});
  }
  Operands parts;
  for (uint32_t i = 0, length = 0; i < lanes_.size(); i += length) {
    length = run_length(i);
    Lanes run;
    run.append(std::span(lanes_).subspan(i, length));
    parts.push_back(length == 1 ? scalar(b, lanes_[i]) : gather(b, vector_type(m_, lane_type(m_, type_), length), run));
  }
  return b.construct(type_, parts);
}

}  // namespace hone
