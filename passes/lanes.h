// Vectors seen lane by lane, and the cheapest way to put a given set of lanes together.
#pragma once
#include "ir/builder.h"

namespace hone {

/// Where a lane's value can be had: as a scalar that exists already, as a lane of a vector, or both.
struct Lane {
  Value scalar;
  Value vector;
  uint32_t index = 0;
};
using Lanes = SmallVector<Lane, 4>;

inline bool is_lane_shuffling(Op op) {
  return op == OpVectorShuffle || op == OpCompositeConstruct || op == OpCompositeInsert;
}

inline bool is_swizzle(const Module& m, Value v) {
  return m.op(v) == OpVectorShuffle && m.operand(v, 0) == m.operand(v, 1);
}

Lane lane_of_scalar(const Module& m, Value scalar);
/// Follows lane `index` of `vector` back through inserts, constructs and shuffles. With `owned_only`, goes past
/// `vector` itself only through those that have a single user.
Lane trace_lane(Module& m, Value vector, uint32_t index, bool owned_only = false);
/// Whether one instruction holds all uses of `v`.
bool has_one_user(const Module& m, Value v);

/// A way to make a vector from lanes.
class LanePlan {
 public:
  LanePlan(Module& m, Type type, const Lanes& lanes);

  /// The instructions that it takes, counting the extracts that only it would keep alive.
  uint32_t cost() const { return cost_; }
  Value build(Builder& b) const;

 private:
  enum class Form { Gather, Construct, Insert, GatherWithScalars };

  bool is_loose(const Lane& lane) const;
  uint32_t scalar_cost(const Lane& lane) const;
  uint32_t run_length(uint32_t start) const;
  uint32_t construct_cost() const;
  uint32_t gather_cost(const Lanes& lanes) const;
  Value identity(const Lanes& lanes) const;
  Value gather(Builder& b, Type type, const Lanes& lanes) const;
  Value scalar(Builder& b, const Lane& lane) const;
  Lanes without(uint32_t lane) const;
  void consider(Form form, uint32_t cost, uint32_t inserted = 0);

  Module& m_;
  Type type_;
  Lanes lanes_;
  Form form_ = Form::Gather;
  uint32_t cost_ = kNone;
  uint32_t inserted_ = 0;
};

}  // namespace hone
