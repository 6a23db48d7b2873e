// Turning exceptions into results, and finding whose fault a failure is.
#pragma once
#include <spirv-hone/hone.hpp>

#include "driver/spirv_validator.h"
#include "ir/errors.h"

namespace hone {

inline void require_sound(const Options& options) {
  if (const std::string fault = check_options(options); !fault.empty()) throw InputError(fault);
}

/// What `work` returns, or the failure that it throws.
template <class Work>
Result caught(Work&& work) {
  Result failure;
  failure.status = Status::BadInput;
  try {
    return work();
  } catch (const InputError& error) {
    failure.message = error.what();
  } catch (const std::bad_alloc&) {
    failure.message = "out of memory";
  } catch (const std::exception& error) {
    failure.status = Status::InternalError;
    failure.message = error.what();
  }
  return failure;
}

/// Runs `work`. What looks like our fault is the input's, if that was not validated and is invalid.
template <class Work>
auto blaming_invalid_input(std::span<const uint32_t> words, const Options& options, Work&& work) {
  try {
    return work();
  } catch (const InternalError&) {
    if (!options.validate_input) require_valid(words, options);
    throw;
  }
}

}  // namespace hone
