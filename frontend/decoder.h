// Splits a SPIR-V binary into instructions, and tells ids from literals.
#pragma once
#include <vector>

#include "ir/annotations.h"

namespace hone {

struct Instruction {
  Op op = OpNop;
  uint32_t type = 0;
  uint32_t result = 0;
  Words operands;

  bool is_id(uint32_t i) const {
    if (kinds != nullptr) return kinds[i] != 0;
    // A switch has a selector and a default, and then pairs of a label and a target.
    return op == OpSwitch ? i == 0 || i % 2 == 1 : i - first_literal >= literal_count;
  }

  uint32_t first_literal = 0;
  uint32_t literal_count = 0;
  const uint8_t* kinds = nullptr;
};

/// SPIRV-Tools' parser knows every instruction, but takes about as long as all of the passes together. So the
/// common instructions, whose literals form one run, are decoded here, and that parser is run over the module
/// only when another one turns up.
class Decoder {
 public:
  static constexpr uint32_t kHeaderWords = 5;

  /// `words` are in the host's byte order. `always_parse` turns the shortcut off, for comparison.
  explicit Decoder(Words words, bool always_parse = false) : words_(words), always_parse_(always_parse) {}

  /// The words of the instruction at `at`. Throws InputError if it overruns the module.
  Words words_at(uint32_t at) const {
    const uint32_t count = words_[at] >> 16U;
    if (count == 0 || count > words_.size() - at) reject(at);
    return words_.subspan(at, count);
  }
  /// Instructions must be decoded in order, but some may be left out and others decoded again.
  /// Knowing that a switch has `narrow_labels`, of one word each, saves parsing.
  Instruction decode(uint32_t at, bool narrow_labels = false);

 private:
  [[noreturn]] static void reject(uint32_t at);
  bool decode_common(Words words, Instruction& inst);
  [[gnu::noinline]] void note_import(const Instruction& inst);
  [[gnu::noinline]] void parse_all();

  Words words_;
  bool always_parse_;

  uint32_t glsl_set_ = 0;
  std::vector<uint8_t> kinds_;  // for each word of the module
};

}  // namespace hone
