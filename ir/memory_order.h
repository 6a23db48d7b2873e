#pragma once
#include "ir/cfg.h"
#include "ir/deref.h"
#include "ir/value_map.h"

namespace hone {

/// A function's reads and writes laid out in block order, to ask what may touch some memory between two points.
/// Each question looks at a bounded number of them, and assumes the worst beyond that.
/// It knows only the instructions that were there when it was made, and passes over those erased since.
class MemoryOrder {
 public:
  MemoryOrder(Module& m, Func fn);

  /// The instructions that read or write memory that can change, and all loads, in order.
  std::span<const Value> instructions() const { return instructions_; }
  bool comes_before(Value a, Value b) const { return position_[a] < position_[b]; }
  bool dominates(Value a, Value b) const {
    return comes_before(a, b) && cfg_.dominates(m_.block_of(a), m_.block_of(b));
  }

  /// Whether `path` may be written on the way from `from` to `to`, which it dominates.
  bool written_between(const DerefPath& path, Value from, Value to);
  /// Whether `path` may be read by anything placed between `from` and `to`.
  bool read_between(const DerefPath& path, Value from, Value to);
  /// Whether `path` may be read, in this function, at any time after `from`.
  bool read_after(const DerefPath& path, Value from);
  /// The last instruction placed before `at` that may write `path` and reach it; null if none is near.
  Value last_write(const DerefPath& path, Value at);
  /// The first store or copy placed after `at` that writes all of `path`; null if none is near.
  Value next_overwrite(const DerefPath& path, Value at);

 private:
  struct Event {
    uint32_t position;
    Value inst;
    Value root;  // null where only the regions are known
    uint64_t regions;
  };
  /// Each local variable with no complex use has its own; all other memory shares the first.
  struct Track {
    std::vector<Event> reads, writes;
  };
  /// A range of blocks that edges lead back through.
  struct Cycle {
    uint32_t first, last, outer;
  };

  void find_cycles();
  void record(Value inst, uint32_t position);
  Track& track(Value root);
  Alias overlap(const Event& event, bool is_write, const DerefPath& path, uint64_t regions) const;
  bool reaches_directly(Block from, Block to) const;
  uint32_t outermost_cycle(Block block, uint32_t after) const;
  bool any_between(bool writes, const DerefPath& path, uint32_t from, uint32_t to, Value skip_unless_reaching);

  Module& m_;
  const Cfg& cfg_;
  std::vector<Value> instructions_;
  ValueMap<uint32_t> position_;
  ValueMap<uint32_t> track_of_;  // one more than the index
  std::vector<Track> tracks_{1};
  std::vector<uint32_t> block_start_;
  std::vector<Cycle> cycles_;
  std::vector<uint32_t> cycle_of_block_;
};

}  // namespace hone
