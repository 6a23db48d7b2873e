#pragma once
#include <stdexcept>

namespace hone {

/// The input is at fault.
struct InputError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// We are at fault.
struct InternalError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

}  // namespace hone
