#include "passes/evaluate.h"

#include <spirv/unified1/GLSL.std.450.h>

#include <array>
#include <cmath>

#include "ir/effects.h"
#include "passes/evaluate_scalar.h"

namespace hone {
namespace {

using Lanes = SmallVector<Scalar, 16>;  // a matrix column by column
using Reals = SmallVector<double, 16>;

bool flatten(Module& m, Value v, Lanes& lanes) {
  const Type type = m.type(v);
  if (!is_constant(m, v) || type_has(m, type, kStorageOnly)) return false;
  if (is_scalar(m, type)) {
    const auto bits = constant_bits(m, v);
    lanes.push_back({bits.value_or(0), bit_width(m, type)});
    return bits.has_value();
  }
  if (!is_vector(m, type) && !is_matrix(m, type)) return false;
  for (uint32_t i = 0; i < element_count(m, type); ++i) {
    if (!flatten(m, constant_element(m, v, i), lanes)) return false;
  }
  return true;
}

Value unflatten(Module& m, Type type, const uint64_t*& bits) {
  if (is_scalar(m, type)) return make_constant(m, type, *bits++);
  Operands parts;
  for (uint32_t i = 0; i < element_count(m, type); ++i) parts.push_back(unflatten(m, element_type(m, type), bits));
  return make_composite(m, type, parts);
}

// Whether a device may give another result than the correctly rounded one.
bool is_inexact(Op op, uint32_t glsl) {
  if (glsl == 0)
    return (op >= OpVectorTimesMatrix && op <= OpDot) || op == OpFDiv || op == OpFRem || op == OpFMod ||
           op == OpFConvert;
  return (glsl >= GLSLstd450Radians && glsl <= GLSLstd450MatrixInverse) ||
         (glsl >= GLSLstd450FMix && glsl <= GLSLstd450Refract && glsl != GLSLstd450Step);
}

double dot(const Reals& a, const Reals& b) {
  double sum = a[0] * b[0];
  for (uint32_t i = 1; i < a.size(); ++i) sum += a[i] * b[i];
  return sum;
}

class Evaluator {
 public:
  Evaluator(Module& m, Value inst) : m_(m), op_(m.op(inst)), glsl_(glsl_op(m, inst)), type_(m.type(inst)) {}

  Value run(OperandSpan operands) {
    const Type scalar = lane_type(m_, is_matrix(m_, type_) ? element_type(m_, type_) : type_);
    if (!is_scalar(m_, scalar) || type_has(m_, scalar, kStorageOnly) || operands.size() > x_.size()) return {};
    if (is_float(m_, scalar) && m_.features.directed_rounding && op_ != OpBitcast && op_ != OpFNegate &&
        op_ != OpSelect)
      return {};
    if (m_.features.has_invariant && is_inexact(op_, glsl_)) return {};
    width_ = bit_width(m_, scalar);
    for (const Operand operand : operands) {
      if (!flatten(m_, operand.value(), x_[count_++])) return {};
    }
    first_type_ = m_.type(operands[0].value());
    if (!compute()) return {};
    const uint64_t* bits = result_.data();
    return unflatten(m_, type_, bits);
  }

 private:
  bool push(std::optional<uint64_t> bits) {
    result_.push_back(bits.value_or(0));
    return bits.has_value();
  }
  bool push_real(double value) { return push(from_real(value, width_)); }

  bool compute() {
    if (op_ == OpVectorTimesScalar || op_ == OpMatrixTimesScalar) op_ = OpFMul;
    if (glsl_ != 0 ? is_componentwise_glsl(glsl_)
                   : is_componentwise(op_) || (op_ >= OpBitFieldInsert && op_ <= OpBitFieldUExtract)) {
      return by_lane();
    }
    if (op_ == OpBitcast) return reinterpret();
    if (op_ == OpAny || op_ == OpAll) {
      const auto count = std::ranges::count(x_[0], 1U, &Scalar::bits);
      return push(op_ == OpAny ? count != 0 : count == x_[0].size());
    }
    if (glsl_ >= GLSLstd450PackSnorm4x8 && glsl_ <= GLSLstd450UnpackDouble2x32) return packing();
    if (!is_float(m_, lane_type(m_, is_matrix(m_, first_type_) ? element_type(m_, first_type_) : first_type_)))
      return false;
    std::array<Reals, 2> reals;
    for (uint32_t i = 0; i < std::min(count_, 2U); ++i) {
      if (!std::ranges::all_of(x_[i], is_ordinary)) return false;
      for (const Scalar lane : x_[i]) reals[i].push_back(to_real(lane));
    }
    // Sums of doubles cannot be had here with only one rounding.
    return width_ < 64 && (glsl_ != 0 ? geometry(reals[0], reals[1]) : linear_algebra(reals[0], reals[1]));
  }

  bool by_lane() {
    const uint32_t lanes = std::max(x_[0].size(), x_[count_ - 1].size());
    for (uint32_t lane = 0; lane < lanes; ++lane) {
      SmallVector<Scalar, 4> arguments;
      for (uint32_t i = 0; i < count_; ++i) arguments.push_back(x_[i][x_[i].size() == 1 ? 0 : lane]);
      if (!push(glsl_ != 0 ? evaluate_glsl(glsl_, arguments) : evaluate_core(op_, arguments, width_))) return false;
    }
    return true;
  }

  bool reinterpret() {
    const uint32_t from = x_[0][0].width;
    for (uint32_t bit = 0; bit < from * x_[0].size(); bit += 8) {
      if (bit % width_ == 0) result_.push_back(0);
      result_.back() |= (x_[0][bit / from].bits >> bit % from & 0xFFU) << bit % width_;
    }
    return true;
  }

  bool packing() {
    if (glsl_ == GLSLstd450PackDouble2x32 || glsl_ == GLSLstd450UnpackDouble2x32) return reinterpret();
    const bool packs = glsl_ < GLSLstd450PackDouble2x32;
    const uint32_t lanes = packs ? x_[0].size() : lane_count(m_, type_);
    const uint32_t field = lanes == 2 ? 16 : 8;
    const bool is_half = glsl_ == GLSLstd450PackHalf2x16 || glsl_ == GLSLstd450UnpackHalf2x16;
    const bool is_signed = glsl_ == GLSLstd450PackSnorm4x8 || glsl_ == GLSLstd450PackSnorm2x16 ||
                           glsl_ == GLSLstd450UnpackSnorm4x8 || glsl_ == GLSLstd450UnpackSnorm2x16;
    const auto scale = static_cast<double>(width_mask(is_signed ? field - 1 : field));
    uint64_t packed = 0;
    for (uint32_t i = 0; i < lanes; ++i) {
      if (!packs) {
        const Scalar part{x_[0][0].bits >> (i * field) & width_mask(field), field};
        const double number =
            is_signed ? static_cast<double>(sign_extend(part.bits, field)) : static_cast<double>(part.bits);
        if (is_half ? !is_ordinary(part) || !push_real(to_real(part)) : !push_real(std::max(number / scale, -1.0)))
          return false;
        continue;
      }
      if (!is_ordinary(x_[0][i])) return false;
      const double value = to_real(x_[0][i]);
      const double scaled = std::clamp(value, is_signed ? -1.0 : 0.0, 1.0) * scale;
      // Devices round halves, and whatever lies near a tie, in different ways.
      const auto half = from_real(value, 16);
      if (is_half ? !half || to_real({*half, 16}) != value
                  : std::abs(std::abs(scaled - std::trunc(scaled)) - 0.5) < 0.01)
        return false;
      packed |= ((is_half ? half.value_or(0) : static_cast<uint64_t>(std::llround(scaled))) & width_mask(field))
                << (i * field);
    }
    return !packs || push(packed);
  }

  bool geometry(Reals a, const Reals& b) {
    if (glsl_ == GLSLstd450Distance) {
      for (uint32_t i = 0; i < a.size(); ++i) a[i] -= b[i];
    }
    const double length = std::sqrt(dot(a, a));
    if (glsl_ == GLSLstd450Length || glsl_ == GLSLstd450Distance) return push_real(length);
    for (uint32_t i = 0; i < a.size(); ++i) {
      const bool is_known = glsl_ == GLSLstd450Normalize ? length != 0 && push_real(a[i] / length)
                            : glsl_ == GLSLstd450Cross
                                ? push_real(a[(i + 1) % 3] * b[(i + 2) % 3] - b[(i + 1) % 3] * a[(i + 2) % 3])
                                : glsl_ == GLSLstd450Reflect && push_real(a[i] - 2 * dot(b, a) * b[i]);
      if (!is_known) return false;
    }
    return true;
  }

  // Each product is that of a `rows` by `inner` matrix and one with `inner` rows.
  bool linear_algebra(const Reals& a, const Reals& b) {
    const uint32_t rows = is_matrix(m_, first_type_) ? lane_count(m_, element_type(m_, first_type_))
                          : op_ == OpOuterProduct    ? a.size()
                                                     : 1;
    const uint32_t inner = a.size() / rows;
    if (op_ == OpTranspose) {
      for (uint32_t i = 0; i < a.size(); ++i) push(x_[0][i % inner * rows + i / inner].bits);
      return true;
    }
    if (op_ < OpVectorTimesMatrix || op_ > OpDot) return false;
    for (uint32_t i = 0; i < rows * (b.size() / inner); ++i) {
      double sum = -0.0;
      for (uint32_t k = 0; k < inner; ++k) sum += a[k * rows + i % rows] * b[i / rows * inner + k];
      if (!push_real(sum)) return false;
    }
    return true;
  }

  Module& m_;
  Op op_;
  uint32_t glsl_;
  Type type_, first_type_;
  uint32_t width_ = 0;
  std::array<Lanes, 4> x_;
  uint32_t count_ = 0;
  SmallVector<uint64_t, 16> result_;
};

}  // namespace

Value evaluate(Module& m, Value inst, OperandSpan operands) {
  const Op op = m.op(inst);
  // Rounding modes, saturation and the like change what the opcode means.
  if (operands.empty() || m.has_trait(inst, kOtherTrait)) return {};
  if (op == OpCompositeExtract) {
    Value part = is_constant(m, operands[0].value()) ? operands[0].value() : Value{};
    for (const Operand index : operands.subspan(1)) part = constant_element(m, part, index.word);
    return is_constant(m, part) ? part : Value{};
  }
  const bool is_glsl = glsl_op(m, inst) != 0;
  if (!is_glsl && op != OpTranspose && (op < OpConvertFToU || op > OpBitCount)) return {};
  // A precise sum of products is rounded at every step.
  if (m.has_trait(inst, kNoContraction) && is_inexact(op, glsl_op(m, inst)) && op != OpFDiv) return {};
  return Evaluator(m, inst).run(operands.subspan(is_glsl ? 2 : 0));
}

}  // namespace hone
