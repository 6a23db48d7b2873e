// What the printer and the parser of the text form share.
#pragma once
#include <span>
#include <string_view>

#include "ir/module.h"

namespace hone {

struct Spelling {
  std::string_view name;
  uint32_t value;
};
/// Whatever is not listed is written as a number.
std::span<const Spelling> storage_spellings();
std::span<const Spelling> decoration_spellings();

/// The type that an instruction has when the text gives none. Null if it has no result, or must say its type.
Type implied_type(Module& m, Op op, OperandSpan operands);
/// The operand at which a literal string starts and runs to the end, or kNone.
uint32_t string_position(Op op);
bool is_name_character(char c);

}  // namespace hone
