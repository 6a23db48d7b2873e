#include "passes/spec_constant_values.h"

#include <bit>
#include <charconv>
#include <cmath>

#include "ir/constants.h"
#include "ir/errors.h"
#include "passes/evaluate_scalar.h"

namespace hone {
namespace {

using Bits = std::optional<uint64_t>;

template <class T, class Format>
std::optional<T> read_all(std::string_view text, Format format) {
  T number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number, format);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(number) : std::nullopt;
}

// A number as C writes it, less its sign and any 0x.
struct Digits {
  explicit Digits(std::string_view written) : text(written), is_negative(text.starts_with('-')) {
    if (is_negative || text.starts_with('+')) text.remove_prefix(1);
    is_hex = text.starts_with("0x") || text.starts_with("0X");
    if (is_hex) text.remove_prefix(2);
  }
  std::string_view text;
  bool is_negative, is_hex;
};

Bits parse_integer(Digits digits, uint32_t width, bool is_signed) {
  if (digits.text.ends_with('u') || digits.text.ends_with('U')) digits.text.remove_suffix(1);
  const Bits size = read_all<uint64_t>(digits.text, digits.is_hex ? 16 : digits.text.starts_with('0') ? 8 : 10);
  if (!size) return std::nullopt;
  if (digits.is_negative) return is_signed && *size <= 1ULL << (width - 1) ? Bits(0 - *size) : std::nullopt;
  // Hexadecimal gives the bits, the sign among them.
  return *size <= width_mask(is_signed && !digits.is_hex ? width - 1 : width) ? size : std::nullopt;
}

Bits parse_float(Digits digits, uint32_t width) {
  const auto format = digits.is_hex ? std::chars_format::hex : std::chars_format::general;
  const uint64_t sign = digits.is_negative ? 1ULL << (width - 1) : 0;
  if (!digits.is_hex && digits.text != "inf" && digits.text.ends_with('f')) digits.text.remove_suffix(1);
  const std::optional<double> size = read_all<double>(digits.text, format);
  if (!size || std::isnan(*size) || std::signbit(*size)) return std::nullopt;
  // SPIR-V's assembly writes infinity and NaN with the exponent after the largest.
  const int fraction_bits = width == 16 ? 10 : width == 32 ? 23 : 52;
  const double beyond = std::isinf(*size) ? 1 : std::ldexp(*size, -(1 << (width - fraction_bits - 2)));
  if (std::isinf(*size) || (digits.is_hex && beyond >= 1 && beyond < 2)) {
    const uint64_t infinity = width_mask(width - 1) & ~width_mask(fraction_bits);
    return sign | infinity | static_cast<uint64_t>(std::ldexp(beyond - 1, fraction_bits));
  }
  Bits bits = std::bit_cast<uint64_t>(*size);
  if (width == 32) {
    const std::optional<float> single = read_all<float>(digits.text, format);  // a double would round twice
    bits = single ? Bits(std::bit_cast<uint32_t>(*single)) : std::nullopt;
  } else if (width == 16) {
    bits = *size < 0x1p-14 ? static_cast<uint64_t>(std::nearbyint(*size * 0x1p24))
                           : from_real(*size < 65520 ? std::min(*size, 65504.0) : *size, 16);
  }
  return bits ? Bits(*bits | sign) : std::nullopt;
}

}  // namespace

Bits SpecConstantIndex::Entry::parse(std::string_view text) const {
  if (kind == OpTypeBool) return text == "true" ? 1 : text == "false" ? 0 : parse_integer(Digits(text), 1, false);
  if (kind == OpNop || width > 64) return std::nullopt;
  return kind == OpTypeInt ? parse_integer(Digits(text), width, is_signed) : parse_float(Digits(text), width);
}

SpecConstantIndex::SpecConstantIndex(const Module& m) {
  for (const Value v : m.globals) {
    const auto id = m.decoration(v, DecorationSpecId);
    if (!id || m.op(v) < OpSpecConstantTrue || m.op(v) > OpSpecConstant) continue;
    const Type type = m.type(v);
    entries_.push_back({*id, v, m.annotations.text(m.names(v)), scalar_name(m, type),
                        type_has(m, type, kHasOddFloat) ? Op{OpNop} : m.op(type), bit_width(m, type),
                        is_signed(m, type)});
  }
  std::ranges::stable_sort(entries_, {}, &Entry::id);
  for (const Entry& entry : entries_) {
    std::optional<uint32_t>& id = ids_by_name_.try_emplace(entry.name, entry.id).first->second;
    if (id != entry.id) id.reset();
  }
}

std::string SpecConstantIndex::listing() const {
  std::string listing;
  for (const Entry& entry : entries_) {
    listing += (listing.empty() ? "" : ", ") + std::to_string(entry.id) + (entry.name.empty() ? "" : " ") + entry.name +
               " (" + entry.type_name + ")";
  }
  return listing.empty() ? "none" : listing;
}

void SpecConstantIndex::reject(const std::string& fault) const {
  throw InputError(fault + "; the module has " + listing());
}

std::optional<uint32_t> SpecConstantIndex::id_for(std::string_view key) const {
  if (const Bits id = parse_integer(Digits(key), 32, false)) return static_cast<uint32_t>(*id);
  const auto named = ids_by_name_.find(std::string(key));
  if (key.empty() || named == ids_by_name_.end()) return std::nullopt;
  if (!named->second) reject("several specialization constants are named '" + std::string(key) + "', so give an id");
  return named->second;
}

void SpecConstantIndex::look_up(std::string_view key, std::string_view value, bool must_exist,
                                std::vector<SpecValue>& found) const {
  const std::optional<uint32_t> id = id_for(key);
  const size_t before = found.size();
  for (auto at = std::ranges::lower_bound(entries_, id.value_or(0), {}, &Entry::id);
       at != entries_.end() && at->id == id; ++at) {
    const Entry& entry = *at;
    const Bits bits = entry.parse(value);
    if (!bits) {
      reject("'" + std::string(value) + "' does not fit the " + entry.type_name + " specialization constant " +
             std::string(key));
    }
    found.push_back({entry.constant, *bits});
  }
  if (must_exist && found.size() == before) reject("there is no specialization constant '" + std::string(key) + "'");
}

}  // namespace hone
