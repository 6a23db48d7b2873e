#pragma once
#include <cstdint>

namespace hone {

/// What every pass returns: how many rewrites it made. It is 0 exactly when the module is unchanged.
using Changes = uint32_t;

struct PassOptions {
  /// Take any gain in size, whatever it may cost the GPU or whatever a hint asks for.
  bool favor_size = false;
  bool inline_everything = false;
  /// Split variables even where whole-object accesses must be expanded for it. The pipeline does not: it has
  /// promoted what it can by then, and expansion would only add code.
  bool split_eagerly = true;
  /// The most members or elements that a variable may have and still be split; 0 for any number.
  uint32_t widest_split = 0;
};

}  // namespace hone
