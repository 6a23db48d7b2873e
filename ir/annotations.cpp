#include "ir/annotations.h"

#include <algorithm>

namespace hone {
namespace {

uint32_t trait_of(Annotation annotation) {
  const uint32_t decoration = annotation.decoration();
  if (decoration == DecorationVolatile || decoration == DecorationCoherent) return kVolatile;
  if (decoration == DecorationInvariant) return kInvariant;
  if (annotation.on_member()) return kOtherTrait;
  switch (decoration) {
    case DecorationRelaxedPrecision: return kRelaxed;
    case DecorationNonUniform: return kNonUniform;
    case DecorationNoContraction: return kNoContraction;
    case DecorationRestrict: return kRestrict;
    case DecorationNonWritable: return kNonWritable;
    case DecorationBlock: return kBlock;
    case DecorationBufferBlock: return kBufferBlock;
    case DecorationBuiltIn: return kBuiltIn;
    case DecorationNoSignedWrap:
    case DecorationNoUnsignedWrap: return kWrapFlags;
    case DecorationAliased:
    case DecorationAliasedPointer:
    case DecorationRestrictPointer: return kAliasHint;
    case DecorationFPRoundingMode: return kOtherTrait | kRoundingMode;
    default: return kOtherTrait;
  }
}

}  // namespace

std::string decode_string(Words words) {
  std::string text;
  for (const uint32_t word : words) {
    for (uint32_t shift = 0; shift < 32; shift += 8) {
      const auto byte = static_cast<char>(word >> shift);
      if (byte == 0) return text;
      text += byte;
    }
  }
  return text;
}

void encode_string(std::string_view text, WordBuffer& out) {
  for (size_t i = 0; i <= text.size(); ++i) {
    if (i % 4 == 0) out.push_back(0);
    if (i < text.size()) out.back() |= uint32_t{static_cast<uint8_t>(text[i])} << (i % 4 * 8);
  }
}

void append_annotation(WordBuffer& out, Op op, Words operands) {
  out.push_back(static_cast<uint32_t>(operands.size() + 1) << 16U | op);
  out.append(operands);
}

void append_decoration(WordBuffer& out, uint32_t decoration, Words arguments) {
  WordBuffer operands{decoration};
  operands.append(arguments);
  append_annotation(out, OpDecorate, operands);
}

Annotations::Entry Annotations::store(Words encoded) {
  constexpr size_t kLongestSearch = 512;  // words
  Entry entry{static_cast<uint32_t>(words_.size()), static_cast<uint32_t>(encoded.size())};
  words_.insert(words_.end(), encoded.begin(), encoded.end());
  if (encoded.size() <= kLongestSearch) return entry;
  entry.places = static_cast<uint32_t>(places_.size());
  std::vector<Place>& places = places_.emplace_back();
  for (const Annotation annotation : range(entry))
    places.push_back({annotation.member(), static_cast<uint32_t>(annotation.words.data() - words_.data())});
  std::ranges::stable_sort(places, {}, &Place::member);
  return entry;
}

template <class Test>
std::optional<Annotation> Annotations::first_of(const Entry& entry, uint32_t member, Test&& test) const {
  if (entry.places == 0) {
    for (const Annotation annotation : range(entry)) {
      if (annotation.member() == member && test(annotation)) return annotation;
    }
    return std::nullopt;
  }
  const std::vector<Place>& places = places_[entry.places];
  for (auto place = std::ranges::lower_bound(places, member, {}, &Place::member);
       place != places.end() && place->member == member; ++place) {
    const Annotation annotation = *AnnotationRange::Iterator{&words_[place->at]};
    if (test(annotation)) return annotation;
  }
  return std::nullopt;
}

DecorationSet Annotations::intern(Words encoded) {
  if (encoded.empty()) return DecorationSet::None;
  uint32_t hash = 0;
  for (const uint32_t word : encoded) hash = hash_mix(hash, word);
  uint32_t& index = table_.find(hash, [&](uint32_t i) { return std::ranges::equal(range(sets_[i]).words, encoded); });
  if (index == 0) {
    index = static_cast<uint32_t>(sets_.size());
    Entry entry = store(encoded);
    for (const Annotation annotation : range(entry)) entry.traits |= trait_of(annotation);
    sets_.push_back(entry);
  }
  return DecorationSet{index};
}

std::optional<uint32_t> Annotations::find(DecorationSet set, uint32_t decoration, uint32_t member) const {
  const auto found = first_of(sets_[static_cast<uint32_t>(set)], member,
                              [&](Annotation annotation) { return annotation.decoration() == decoration; });
  if (!found) return std::nullopt;
  return found->arguments().empty() ? 0 : found->arguments()[0];
}

DecorationSet Annotations::with(DecorationSet set, uint32_t decoration) {
  if (find(set, decoration)) return set;
  WordBuffer encoded;
  encoded.append(of(set).words);
  append_decoration(encoded, decoration);
  return intern(encoded);
}

DecorationSet Annotations::only(DecorationSet set, uint32_t traits) {
  if ((this->traits(set) & ~traits) == 0) return set;
  WordBuffer encoded;
  for (const Annotation annotation : of(set)) {
    if ((trait_of(annotation) & traits) != 0) encoded.append(annotation.words);
  }
  return intern(encoded);
}

Names Annotations::add_names(Words encoded) {
  if (encoded.empty()) return Names::None;
  names_.push_back(store(encoded));
  return Names{static_cast<uint32_t>(names_.size() - 1)};
}

Names Annotations::add_name(std::string_view text) {
  constexpr size_t kLongestName = 4096;  // made-up names must still fit in one instruction
  if (text.empty() || text.size() > kLongestName) return Names::None;
  WordBuffer operands;
  WordBuffer encoded;
  encode_string(text, operands);
  append_annotation(encoded, OpName, operands);
  return add_names(encoded);
}

std::string Annotations::text(Names names, uint32_t member) const {
  const auto found = first_of(names_[static_cast<uint32_t>(names)], member, [](Annotation /*any*/) { return true; });
  return found ? decode_string(found->body()) : std::string();
}

}  // namespace hone
