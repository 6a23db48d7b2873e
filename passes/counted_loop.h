#pragma once
#include <optional>

#include "ir/cfg.h"

namespace hone {

/// A loop that one test, made on every trip, certainly leaves after a known number of them.
struct CountedLoop {
  Block header, entry, latch;
  Block test;      // ends with the branch that leaves
  uint32_t trips;  // how often the back edge is taken, unless something else leaves first
};

/// Runs the loop's counters, for at most `most_trips` trips.
std::optional<CountedLoop> count_trips(Module& m, const Cfg& cfg, Block header, uint32_t most_trips);

}  // namespace hone
