#pragma once
#include "ir/cfg.h"
#include "ir/value_map.h"

namespace hone {

/// What it costs to run an instruction where the input did not.
class Speculation {
 public:
  static constexpr uint32_t kNever = 1U << 20U;

  Speculation(const Module& m, const Cfg& cfg) : m_(m), cfg_(cfg), first_read_(m) {}

  /// Roughly the GPU instructions that running `inst` at the end of `block` may waste: 0 for what only renames
  /// registers, and kNever if it may not run there at all.
  uint32_t cost(Value inst, Block block);

 private:
  struct Read {
    Block block;
    uint32_t next;
  };

  uint32_t load_cost(Value load, Block block);
  bool is_read_before(Value variable, Block block);

  const Module& m_;
  const Cfg& cfg_;
  ValueMap<uint32_t> first_read_;  // by uniform buffer: its list in `reads_`, which is made when first needed
  std::vector<Read> reads_;
};

}  // namespace hone
