// One lane of constant arithmetic, on raw bits.
#pragma once
#include <optional>
#include <span>

#include "ir/op.h"

namespace hone {

/// Zero-extended.
struct Scalar {
  uint64_t bits = 0;
  uint32_t width = 0;
};

double to_real(Scalar scalar);
/// Rounded to nearest even. Nothing for NaN, infinity, and results that are subnormal or were flushed, on all of
/// which devices differ.
std::optional<uint64_t> from_real(double value, uint32_t width);
/// Whether the float is zero or normal.
bool is_ordinary(Scalar scalar);

std::optional<uint64_t> evaluate_core(Op op, std::span<const Scalar> x, uint32_t result_width);
std::optional<uint64_t> evaluate_glsl(uint32_t instruction, std::span<const Scalar> x);

}  // namespace hone
