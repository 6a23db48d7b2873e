#pragma once
#include <stdexcept>

namespace hone {

/// The input is at fault.
struct InputError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// The input is past one of the limits in docs/cli.md, and is refused without a look at the rest of it.
struct LimitError : InputError {
  using InputError::InputError;
};

/// We are at fault.
struct InternalError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

}  // namespace hone
