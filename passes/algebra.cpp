#include "passes/algebra.h"

#include <spirv/unified1/GLSL.std.450.h>

#include <array>
#include <charconv>
#include <cmath>

#include "ir/builder.h"
#include "ir/effects.h"
#include "ir/errors.h"
#include "passes/algebra_rules.h"
#include "passes/evaluate.h"
#include "passes/evaluate_scalar.h"

namespace hone {
namespace {

// Core opcodes and GLSL.std.450 instructions share one numbering here.
constexpr uint32_t kGlslBase = OpBitCount + 1;
constexpr uint32_t kOperationCount = kGlslBase + GLSLstd450Count;

struct GlslName {
  std::string_view name;
  uint32_t instruction;
};
constexpr GlslName kGlslNames[] = {
    {"FAbs", GLSLstd450FAbs}, {"SAbs", GLSLstd450SAbs}, {"Floor", GLSLstd450Floor}, {"Trunc", GLSLstd450Trunc},
    {"Pow", GLSLstd450Pow},   {"FMin", GLSLstd450FMin}, {"FMax", GLSLstd450FMax},   {"UMin", GLSLstd450UMin},
    {"UMax", GLSLstd450UMax}, {"SMin", GLSLstd450SMin}, {"SMax", GLSLstd450SMax},   {"FClamp", GLSLstd450FClamp},
};

struct Term {
  enum Kind : uint8_t { kVariable, kConstant, kNumber, kOperation };
  Kind kind = kVariable;
  bool needs_one_use = false;
  bool is_commutative = false;
  bool is_boolean = false;
  uint8_t arity = 0;
  uint16_t index = 0;  // of the variable, or the operation
  std::array<uint16_t, 3> arguments{};
  float number = 0;
};

struct Rule {
  uint16_t pattern = 0, result = 0;
  bool needs_32_bits = false;
  uint64_t needs = 0;  // see summary_bit()
};

// Rules are first sifted by what an instruction's operands are: one bit for a constant, one for a repeat, one for
// 0 or ±1, and the rest shared out among operations.
constexpr uint64_t kHasConstant = 1;
constexpr uint64_t kHasRepeat = 2;
constexpr uint64_t kHasUnit = 4;
uint64_t summary_bit(uint32_t operation) { return 8ULL << operation % 61; }

// False only if the constant is certainly not 0, 1 or -1 in every lane.
bool may_be_unit(const Module& m, Value constant) {
  if (m.op(constant) == OpConstantComposite && m.operand_count(constant) != 0) constant = m.operand(constant, 0);
  if (m.op(constant) != OpConstant || bit_width(m, m.type(constant)) != 32) return true;
  const uint32_t bits = m.literal(constant, 0);
  return bits + 1 <= 2 || bits << 1U == 0 || bits << 1U == std::bit_cast<uint32_t>(1.0F) << 1U;
}

class RuleTable {
 public:
  RuleTable() {
    for (Op op = OpTranspose; op < kGlslBase; ++op) names_.push_back(op_name(op));
    terms_.reserve(algebra_rules().size() * 8);
    for (const std::string_view text : algebra_rules()) add(text);
  }

  const Term& operator[](uint16_t i) const { return terms_[i]; }
  std::span<const Rule> rules_for(uint32_t operation) const { return rules_[operation]; }

 private:
  bool accept(std::string_view token) {
    const bool found = rest_.starts_with(token);
    if (found) rest_.remove_prefix(token.size());
    return found;
  }

  uint16_t operation_named(std::string_view name) const {
    if (const auto* glsl = std::ranges::find(kGlslNames, name, &GlslName::name); glsl != std::end(kGlslNames)) {
      return static_cast<uint16_t>(kGlslBase + glsl->instruction);
    }
    const auto core = std::ranges::find(names_, name);
    if (core == names_.end()) throw InternalError("an algebraic rule names the unknown operation " + std::string(name));
    return static_cast<uint16_t>(OpTranspose + (core - names_.begin()));
  }

  uint16_t parse() {
    Term term;
    term.needs_one_use = accept("*");
    const std::string_view word = rest_.substr(0, rest_.find_first_of("(), "));
    rest_.remove_prefix(word.size());
    if (accept("(")) {
      term.kind = Term::kOperation;
      term.index = operation_named(word);
      const uint32_t glsl = term.index - kGlslBase;
      term.is_commutative =
          term.index < kGlslBase ? is_commutative(term.index) : glsl >= GLSLstd450FMin && glsl <= GLSLstd450SMax;
      do term.arguments.at(term.arity++) = parse();
      while (accept(", "));
      accept(")");
    } else if (word == "true" || word == "false") {
      term.kind = Term::kNumber;
      term.is_boolean = true;
      term.number = word == "true" ? 1 : 0;
    } else if (word[0] >= 'A') {
      term.kind = word[0] >= 'a' ? Term::kVariable : Term::kConstant;
      term.index = static_cast<uint16_t>(word[0] >= 'a' ? word[0] - 'a' : word[0] - 'K' + 4);
    } else {
      term.kind = Term::kNumber;
      std::from_chars(word.data(), word.data() + word.size(), term.number);
    }
    terms_.push_back(term);
    return static_cast<uint16_t>(terms_.size() - 1);
  }

  void add(std::string_view text) {
    rest_ = text;
    Rule rule;
    rule.pattern = parse();
    const bool has_arrow = accept(" -> ");
    rule.result = parse();
    rule.needs_32_bits = accept(" if 32-bit");
    if (!has_arrow || !rest_.empty())
      throw InternalError("the algebraic rule '" + std::string(text) + "' is malformed");
    const Term& root = terms_[rule.pattern];
    for (uint32_t i = 0; i < root.arity; ++i) {
      const Term& argument = terms_[root.arguments[i]];
      if (argument.kind == Term::kNumber && std::abs(argument.number) <= 1) rule.needs |= kHasUnit;
      if (argument.kind != Term::kVariable)
        rule.needs |= argument.kind == Term::kOperation ? summary_bit(argument.index) : kHasConstant;
    }
    if (rule.needs == 0) rule.needs = kHasRepeat;
    rules_[root.index].push_back(rule);
  }

  std::vector<std::string_view> names_;
  std::vector<Term> terms_;
  std::array<std::vector<Rule>, kOperationCount> rules_;
  std::string_view rest_;
};

// 0 for what no rule can mention.
uint32_t operation_of(const Module& m, Value v) {
  const Op op = m.op(v);
  if (op != OpExtInst) return op >= OpTranspose && op < kGlslBase ? op : 0;
  const uint32_t glsl = glsl_op(m, v);
  return glsl != 0 && glsl < GLSLstd450Count ? kGlslBase + glsl : 0;
}

uint32_t first_argument(uint32_t operation) { return operation >= kGlslBase ? 2 : 0; }

class Rewriter {
 public:
  Rewriter(Module& m, const RuleTable& table, Value root) : m_(m), table_(table), root_(root) {}

  Value apply(const Rule& rule) {
    bound_ = {};
    const Goal goal{&table_[rule.pattern], root_, nullptr};
    if (!match(&goal) || (rule.needs_32_bits && bit_width(m_, m_.type(root_)) != 32)) return {};
    const uint32_t first_new = m_.node_count();
    Value result = build(table_[rule.result], m_.type(root_), true);
    const Type type = m_.type(root_);
    if (result && m_.type(result) != type) {
      const bool differs_in_sign =
          is_int(m_, lane_type(m_, type)) && lane_count(m_, type) == lane_count(m_, m_.type(result));
      result = differs_in_sign ? Builder(m_, root_).emit(OpBitcast, type, {result}) : Value{};
    }
    for (uint32_t i = m_.node_count(); !result && i-- > first_new;) {
      if (m_.block_of({i})) m_.erase({i});
    }
    return result;
  }

 private:
  /// What remains to be matched, so that a choice of operand order can be taken back.
  struct Goal {
    const Term* term;
    Value value;
    const Goal* next;
  };

  std::optional<uint64_t> number_bits(const Term& term, Type type) const {
    const float number = term.number;
    type = lane_type(m_, type);
    if (!is_scalar(m_, type) || is_bool(m_, type) != term.is_boolean) return std::nullopt;
    const uint32_t width = bit_width(m_, type);
    if (is_float(m_, type)) return width == 32 ? std::bit_cast<uint32_t>(number) : from_real(number, width);
    return static_cast<uint64_t>(static_cast<int64_t>(number)) & width_mask(width);
  }

  bool match(const Goal* goal) {
    if (goal == nullptr) return true;
    const Term& term = *goal->term;
    const Value value = goal->value;
    if (term.kind == Term::kOperation) return match_operation(term, value, goal->next);
    if (term.kind != Term::kVariable && !is_constant(m_, value)) return false;
    if (term.kind == Term::kNumber) {
      const auto bits = splat_bits(m_, value);
      return bits && bits == number_bits(term, m_.type(value)) && match(goal->next);
    }
    Value& bound = bound_[term.index];
    if (bound) return bound == value && match(goal->next);
    bound = value;
    if (match(goal->next)) return true;
    bound = {};
    return false;
  }

  bool match_operation(const Term& term, Value value, const Goal* next) {
    if (operation_of(m_, value) != term.index || (term.needs_one_use && !m_.has_one_use(value))) return false;
    // The result takes the root's decorations, so nothing precise may end up in something relaxed.
    if (m_.has_trait(value, kOtherTrait) || (m_.has_trait(root_, kRelaxed) && !m_.has_trait(value, kRelaxed)))
      return false;
    if (m_.has_trait(value, kNoContraction) && !m_.has_trait(root_, kNoContraction)) return false;
    const uint32_t first = first_argument(term.index);
    if (first != 0) glsl_set_ = m_.operand(value, 0);
    for (uint32_t swap = 0; swap < (term.is_commutative ? 2 : 1); ++swap) {
      std::array<Goal, 3> goals{};
      for (uint32_t i = 0; i < term.arity; ++i) {
        goals[i] = {&table_[term.arguments[i]], m_.operand(value, first + (i ^ swap)),
                    i + 1 < term.arity ? &goals[i + 1] : next};
      }
      if (match(goals.data())) return true;
    }
    return false;
  }

  // Numbers take `type`; so does the root of the result, while other operations take that of their first operand.
  Value build(const Term& term, Type type, bool is_root) {
    if (term.kind == Term::kNumber) {
      const auto bits = number_bits(term, type);
      return bits ? make_constant(m_, type, *bits) : Value{};
    }
    if (term.kind != Term::kOperation) return bound_[term.index];
    const uint32_t first = first_argument(term.index);
    Operands operands;
    if (first != 0) operands = {glsl_set_, lit(term.index - kGlslBase)};
    bool is_all_constant = true;
    for (uint32_t i = 0; i < term.arity; ++i) {
      const Value argument = build(table_[term.arguments[i]], i == 0 ? type : m_.type(operands.back().value()), false);
      if (!argument) return {};
      is_all_constant &= is_constant(m_, argument);
      operands.push_back(argument);
    }
    if (!is_root) type = m_.type(operands[first].value());
    if (!is_well_typed(term.index, type, operands)) return {};
    const Value inst = Builder(m_, root_).emit(first != 0 ? Op{OpExtInst} : term.index, type, operands);
    if (!is_all_constant || is_root) {
      m_.set_decorations(inst, m_.annotations.only(m_.decorations(root_), ~kWrapFlags));
      return inst;
    }
    const Value folded = evaluate(m_, inst, operands);
    m_.erase(inst);
    return folded;
  }

  // A select's condition may have fewer lanes than its result, and unsigned division is strict about signedness.
  bool is_well_typed(uint32_t operation, Type type, const Operands& operands) const {
    const bool is_strict = (operation >= OpLogicalEqual && operation <= OpLogicalNot) || operation == OpUMod;
    return !is_strict ||
           std::ranges::all_of(operands, [&](Operand operand) { return m_.type(operand.value()) == type; });
  }

  Module& m_;
  const RuleTable& table_;
  Value root_;
  Value glsl_set_;
  std::array<Value, 6> bound_;
};

}  // namespace

Value apply_algebra(Module& m, Value inst) {
  static const RuleTable kTable;
  const uint32_t operation = operation_of(m, inst);
  const std::span<const Rule> rules = kTable.rules_for(operation);
  if (rules.empty()) return {};

  uint64_t summary = 0;
  const uint32_t first = first_argument(operation);
  for (uint32_t i = first; i < m.operand_count(inst); ++i) {
    const Value operand = m.operand(inst, i);
    summary |= is_constant(m, operand) ? kHasConstant | (may_be_unit(m, operand) ? kHasUnit : 0)
                                       : summary_bit(operation_of(m, operand));
    if (i > first && (operand == m.operand(inst, first) || operand == m.operand(inst, i - 1))) summary |= kHasRepeat;
  }
  for (const Rule& rule : rules) {
    if ((rule.needs & ~summary) != 0) continue;
    const Type type = m.type(inst);
    // Cooperative matrices share these opcodes. Where subnormals must be flushed, or rounding has a direction,
    // even `x * 1` and moving a sign change results.
    const Type scalar = lane_type(m, is_matrix(m, type) ? element_type(m, type) : type);
    if (operation != OpSelect && (!is_scalar(m, scalar) || type_has(m, scalar, kStorageOnly))) return {};
    if (operation != OpSelect && is_float(m, scalar) && (m.features.flushes_denormals || m.features.directed_rounding))
      return {};
    if (const Value result = Rewriter(m, kTable, inst).apply(rule)) return result;
  }
  return {};
}

}  // namespace hone
