#include "passes/evaluate_scalar.h"

#include <spirv/unified1/GLSL.std.450.h>

#include <bit>
#include <cmath>
#include <numbers>

#include "ir/constants.h"

namespace hone {
namespace {

using Bits = std::optional<uint64_t>;
using Scalars = std::span<const Scalar>;

int64_t as_signed(Scalar x) { return sign_extend(x.bits, x.width); }
Bits truth(bool value) { return value ? 1 : 0; }
Bits bits_of(int64_t value) { return static_cast<uint64_t>(value); }

double smallest_normal(uint32_t width) { return width == 16 ? 0x1p-14 : width == 32 ? 0x1p-126 : 0x1p-1022; }

Bits divide(Op op, Scalar a, Scalar b) {
  if (b.bits == 0) return std::nullopt;
  if (op == OpUDiv) return a.bits / b.bits;
  if (op == OpUMod) return a.bits % b.bits;
  const int64_t x = as_signed(a);
  const int64_t y = as_signed(b);
  if (y == -1 && a.bits == 1ULL << (a.width - 1)) return std::nullopt;
  if (op == OpSDiv) return bits_of(x / y);
  const int64_t remainder = x % y;
  return bits_of(op == OpSMod && remainder != 0 && (remainder < 0) != (y < 0) ? remainder + y : remainder);
}

Bits bit_field(Op op, Scalars x) {
  const uint64_t offset = x[x.size() - 2].bits;
  const uint64_t count = x.back().bits;
  if (offset > x[0].width || count > x[0].width - offset) return std::nullopt;
  if (count == 0) return op == OpBitFieldInsert ? x[0].bits : 0;
  const uint64_t mask = width_mask(static_cast<uint32_t>(count));
  if (op == OpBitFieldInsert) return (x[0].bits & ~(mask << offset)) | (x[1].bits & mask) << offset;
  const uint64_t field = x[0].bits >> offset & mask;
  return op == OpBitFieldUExtract ? field : bits_of(sign_extend(field, static_cast<uint32_t>(count)));
}

Bits compare_floats(Op op, Scalar x, Scalar y) {
  const double a = to_real(x);
  const double b = to_real(y);
  // The ordered and unordered forms alternate.
  if (std::isnan(a) || std::isnan(b)) return truth((op - OpFOrdEqual) % 2 == 1);
  if ((!is_ordinary(x) && !std::isinf(a)) || (!is_ordinary(y) && !std::isinf(b))) return std::nullopt;
  switch (op - (op - OpFOrdEqual) % 2) {
    case OpFOrdEqual: return truth(a == b);
    case OpFOrdNotEqual: return truth(a != b);
    case OpFOrdLessThan: return truth(a < b);
    case OpFOrdGreaterThan: return truth(a > b);
    case OpFOrdLessThanEqual: return truth(a <= b);
    default: return truth(a >= b);
  }
}

// Going by way of a double would round a 64-bit integer twice.
template <class Integer>
Bits to_float(Integer value, uint32_t width) {
  return from_real(width == 32 ? static_cast<double>(static_cast<float>(value)) : static_cast<double>(value), width);
}

Bits to_integer(double value, uint32_t width, bool is_signed) {
  const double whole = std::trunc(value);
  const double limit = std::ldexp(1.0, static_cast<int>(width) - (is_signed ? 1 : 0));
  if (whole >= limit || whole < (is_signed ? -limit : 0)) return std::nullopt;
  return is_signed ? bits_of(static_cast<int64_t>(whole)) : static_cast<uint64_t>(whole);
}

Bits float_arithmetic(Op op, Scalars x, uint32_t width) {
  if (!std::ranges::all_of(x, is_ordinary)) return std::nullopt;
  const double a = to_real(x[0]);
  const double b = to_real(x.back());
  switch (op) {
    case OpFAdd: return from_real(a + b, width);
    case OpFSub: return from_real(a - b, width);
    case OpFMul: return from_real(a * b, width);
    case OpFDiv: return b == 0 ? std::nullopt : from_real(a / b, width);
    case OpFRem:
    case OpFMod: {
      const double remainder = b == 0 ? 0 : std::fmod(a, b);
      if (remainder == 0) return a >= 0 && b > 0 ? from_real(0, width) : std::nullopt;
      // Devices divide and round down, which next to a whole quotient gives a quite different answer.
      if (std::abs(a / b - std::round(a / b)) <= std::abs(a / b) * (width == 16 ? 0x1p-8 : 0x1p-20))
        return std::nullopt;
      return from_real(op == OpFMod && (remainder < 0) != (b < 0) ? remainder + b : remainder, width);
    }
    case OpFConvert: return from_real(a, width);
    case OpQuantizeToF16: {
      const Bits half = from_real(a, 16);
      return half ? from_real(to_real({*half, 16}), width) : std::nullopt;
    }
    case OpConvertFToU: return to_integer(a, width, false);
    case OpConvertFToS: return to_integer(a, width, true);
    default: return std::nullopt;
  }
}

// NaN where the instruction's result is undefined.
double glsl_real(uint32_t instruction, double a, double b, double c) {
  constexpr double kUndefined = std::numeric_limits<double>::quiet_NaN();
  switch (instruction) {
    case GLSLstd450Round: return std::abs(a - std::trunc(a)) == 0.5 ? kUndefined : std::round(a);
    case GLSLstd450RoundEven: return std::nearbyint(a);
    case GLSLstd450Trunc: return std::trunc(a);
    case GLSLstd450FAbs: return std::abs(a);
    case GLSLstd450FSign: return a > 0 ? 1 : a < 0 ? -1 : a;
    case GLSLstd450Floor: return std::floor(a);
    case GLSLstd450Ceil: return std::ceil(a);
    case GLSLstd450Fract: return a - std::floor(a);
    case GLSLstd450Radians: return a * (std::numbers::pi / 180);
    case GLSLstd450Degrees: return a * (180 / std::numbers::pi);
    case GLSLstd450Sin: return std::sin(a);
    case GLSLstd450Cos: return std::cos(a);
    case GLSLstd450Tan: return std::tan(a);
    case GLSLstd450Asin: return std::asin(a);
    case GLSLstd450Acos: return std::acos(a);
    case GLSLstd450Atan: return std::atan(a);
    case GLSLstd450Sinh: return std::sinh(a);
    case GLSLstd450Cosh: return std::cosh(a);
    case GLSLstd450Tanh: return std::tanh(a);
    case GLSLstd450Asinh: return std::asinh(a);
    case GLSLstd450Acosh: return std::acosh(a);
    case GLSLstd450Atanh: return std::atanh(a);
    case GLSLstd450Atan2: return a == 0 && b <= 0 ? kUndefined : std::atan2(a, b);
    case GLSLstd450Pow: return a < 0 || (a == 0 && b <= 0) ? kUndefined : std::pow(a, b);
    case GLSLstd450Exp: return std::exp(a);
    case GLSLstd450Log: return std::log(a);
    case GLSLstd450Exp2: return std::exp2(a);
    case GLSLstd450Log2: return std::log2(a);
    case GLSLstd450Sqrt: return std::sqrt(a);
    case GLSLstd450InverseSqrt: return 1 / std::sqrt(a);
    case GLSLstd450FMin:
    case GLSLstd450NMin: return a == b && std::signbit(b) ? b : std::min(a, b);
    case GLSLstd450FMax:
    case GLSLstd450NMax: return a == b && std::signbit(a) ? b : std::max(a, b);
    case GLSLstd450FClamp:
    case GLSLstd450NClamp:
      return b > c || (b == c && std::signbit(c) && !std::signbit(b))
                 ? kUndefined
                 : glsl_real(GLSLstd450FMin, glsl_real(GLSLstd450FMax, a, b, 0), c, 0);
    case GLSLstd450FMix: return a * (1 - c) + b * c;
    case GLSLstd450Step: return b < a ? 0 : 1;
    case GLSLstd450SmoothStep: {
      const double t = a < b ? std::clamp((c - a) / (b - a), 0.0, 1.0) : kUndefined;
      return t * t * (3 - 2 * t);
    }
    case GLSLstd450Fma: return std::fma(a, b, c);
    default: return kUndefined;
  }
}

}  // namespace

double to_real(Scalar scalar) {
  if (scalar.width == 64) return std::bit_cast<double>(scalar.bits);
  if (scalar.width == 32) return std::bit_cast<float>(static_cast<uint32_t>(scalar.bits));
  const auto exponent = static_cast<int>(scalar.bits >> 10U & 31U);
  const auto fraction = static_cast<double>(scalar.bits & 1023U);
  double magnitude = exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(1024 + fraction, exponent - 25);
  if (exponent == 31)
    magnitude = fraction == 0 ? std::numeric_limits<double>::infinity() : std::numeric_limits<double>::quiet_NaN();
  return (scalar.bits & 0x8000U) != 0 ? -magnitude : magnitude;
}

bool is_ordinary(Scalar scalar) {
  const double value = to_real(scalar);
  return value == 0 || (std::isfinite(value) && std::abs(value) >= smallest_normal(scalar.width));
}

std::optional<uint64_t> from_real(double value, uint32_t width) {
  const double magnitude = std::abs(value);
  if (!std::isfinite(value) || (value != 0 && magnitude < smallest_normal(width))) return std::nullopt;
  if (width == 64) return std::bit_cast<uint64_t>(value);
  if (width == 32) {
    return magnitude <= std::numeric_limits<float>::max() ? Bits(std::bit_cast<uint32_t>(static_cast<float>(value)))
                                                          : std::nullopt;
  }
  const uint64_t sign = std::signbit(value) ? 0x8000 : 0;
  if (value == 0) return sign;
  if (magnitude > 65504) return std::nullopt;
  const int exponent = std::ilogb(magnitude);
  // A significand that rounds up to 2048 carries into the exponent by itself.
  const auto significand = static_cast<uint64_t>(std::nearbyint(std::ldexp(magnitude, 10 - exponent)));
  return sign + (static_cast<uint64_t>(exponent + 14) << 10U) + significand;
}

std::optional<uint64_t> evaluate_core(Op op, Scalars x, uint32_t result_width) {
  const Scalar a = x[0];
  const Scalar b = x.back();
  switch (op) {
    case OpUConvert: return a.bits;
    case OpSConvert: return bits_of(as_signed(a));
    case OpConvertUToF: return to_float(a.bits, result_width);
    case OpConvertSToF: return to_float(as_signed(a), result_width);
    case OpSNegate: return 0 - a.bits;
    case OpFNegate:
      return is_ordinary(a) || std::isinf(to_real(a)) ? Bits(a.bits ^ 1ULL << (a.width - 1)) : std::nullopt;
    case OpIAdd: return a.bits + b.bits;
    case OpISub: return a.bits - b.bits;
    case OpIMul: return a.bits * b.bits;
    case OpUDiv:
    case OpSDiv:
    case OpUMod:
    case OpSRem:
    case OpSMod: return divide(op, a, b);
    case OpIsNan: return truth(std::isnan(to_real(a)));
    case OpIsInf: return truth(std::isinf(to_real(a)));
    case OpLogicalEqual:
    case OpIEqual: return truth(a.bits == b.bits);
    case OpLogicalNotEqual:
    case OpINotEqual: return truth(a.bits != b.bits);
    case OpLogicalOr:
    case OpBitwiseOr: return a.bits | b.bits;
    case OpLogicalAnd:
    case OpBitwiseAnd: return a.bits & b.bits;
    case OpBitwiseXor: return a.bits ^ b.bits;
    case OpLogicalNot:
    case OpNot: return ~a.bits;
    case OpSelect: return a.bits != 0 ? x[1].bits : b.bits;
    case OpUGreaterThan: return truth(a.bits > b.bits);
    case OpSGreaterThan: return truth(as_signed(a) > as_signed(b));
    case OpUGreaterThanEqual: return truth(a.bits >= b.bits);
    case OpSGreaterThanEqual: return truth(as_signed(a) >= as_signed(b));
    case OpULessThan: return truth(a.bits < b.bits);
    case OpSLessThan: return truth(as_signed(a) < as_signed(b));
    case OpULessThanEqual: return truth(a.bits <= b.bits);
    case OpSLessThanEqual: return truth(as_signed(a) <= as_signed(b));
    case OpShiftRightLogical: return b.bits < a.width ? Bits(a.bits >> b.bits) : std::nullopt;
    case OpShiftRightArithmetic: return b.bits < a.width ? bits_of(as_signed(a) >> b.bits) : std::nullopt;
    case OpShiftLeftLogical: return b.bits < a.width ? Bits(a.bits << b.bits) : std::nullopt;
    case OpBitFieldInsert:
    case OpBitFieldSExtract:
    case OpBitFieldUExtract: return bit_field(op, x);
    case OpBitCount: return bits_of(std::popcount(a.bits));
    case OpBitReverse: {
      uint64_t reversed = 0;
      for (uint32_t i = 0; i < a.width; ++i) reversed = reversed << 1U | (a.bits >> i & 1U);
      return reversed;
    }
    case OpFAdd:
    case OpFSub:
    case OpFMul:
    case OpFDiv:
    case OpFRem:
    case OpFMod:
    case OpFConvert:
    case OpQuantizeToF16:
    case OpConvertFToU:
    case OpConvertFToS: return float_arithmetic(op, x, result_width);
    default: return op >= OpFOrdEqual && op <= OpFUnordGreaterThanEqual ? compare_floats(op, a, b) : std::nullopt;
  }
}

std::optional<uint64_t> evaluate_glsl(uint32_t instruction, Scalars x) {
  const Scalar a = x[0];
  const Scalar b = x[x.size() > 1 ? 1 : 0];
  const Scalar c = x.back();
  const auto highest_bit = [](uint64_t bits) { return bits_of(63 - std::countl_zero(bits)); };
  switch (instruction) {
    case GLSLstd450SAbs: return as_signed(a) < 0 ? 0 - a.bits : a.bits;
    case GLSLstd450SSign: return bits_of(std::clamp<int64_t>(as_signed(a), -1, 1));
    case GLSLstd450UMin: return std::min(a.bits, b.bits);
    case GLSLstd450UMax: return std::max(a.bits, b.bits);
    case GLSLstd450SMin: return bits_of(std::min(as_signed(a), as_signed(b)));
    case GLSLstd450SMax: return bits_of(std::max(as_signed(a), as_signed(b)));
    case GLSLstd450UClamp: return b.bits <= c.bits ? Bits(std::clamp(a.bits, b.bits, c.bits)) : std::nullopt;
    case GLSLstd450SClamp:
      return as_signed(b) <= as_signed(c) ? bits_of(std::clamp(as_signed(a), as_signed(b), as_signed(c)))
                                          : std::nullopt;
    case GLSLstd450FindILsb: return bits_of(a.bits == 0 ? -1 : std::countr_zero(a.bits));
    case GLSLstd450FindUMsb: return highest_bit(a.bits);
    case GLSLstd450FindSMsb: return highest_bit(as_signed(a) < 0 ? ~static_cast<uint64_t>(as_signed(a)) : a.bits);
    case GLSLstd450Ldexp:
      if (!is_ordinary(a) || as_signed(b) < -14 || as_signed(b) > 15) return std::nullopt;
      return from_real(std::ldexp(to_real(a), static_cast<int>(as_signed(b))), a.width);
    default:
      if (!std::ranges::all_of(x, is_ordinary)) return std::nullopt;
      return from_real(glsl_real(instruction, to_real(a), to_real(b), to_real(c)), a.width);
  }
}

}  // namespace hone
