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

/// The loop, with `trips` still 0, if it has a test that is constant on the first trip.
std::optional<CountedLoop> find_counted_loop(Module& m, const Cfg& cfg, Block header);
/// Sets `trips` by running the loop's counters. False if it is not known, or more than `most_trips`.
bool count_trips(Module& m, CountedLoop& loop, uint32_t most_trips);

}  // namespace hone
