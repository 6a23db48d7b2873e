// The 32-bit handles that name everything in a module.
#pragma once
#include <cstdint>

namespace hone {

/// Any node: an instruction (and its result), a constant, a variable, or one of the kinds below. Index 0 is null.
struct Value {
  uint32_t index = 0;
  explicit operator bool() const { return index != 0; }
  bool operator==(const Value&) const = default;
};

/// A handle of one kind. It converts to Value silently, and back only by name.
template <class Tag>
struct Handle : Value {
  Handle() = default;
  explicit Handle(Value value) : Value(value) {}
};
using Type = Handle<struct TypeTag>;
using Block = Handle<struct BlockTag>;
using Func = Handle<struct FuncTag>;

/// An index into one of the module's pools; `None` is the empty entry.
enum class DecorationSet : uint32_t { None };
enum class Location : uint32_t { None };
enum class Names : uint32_t { None };

/// One operand word on its way into or out of a node.
struct Operand {
  enum class Kind : uint32_t {
    Literal,
    Id,
    Weak,  // debug information: follows replacements, but is on no use list and keeps nothing alive
  };
  uint32_t word;
  Kind kind;

  Operand() = default;
  Operand(Value value) : word(value.index), kind(Kind::Id) {}  // NOLINT(google-explicit-constructor)
  Operand(uint32_t word, Kind kind) : word(word), kind(kind) {}
  Value value() const { return {word}; }
  bool operator==(const Operand&) const = default;
};

inline Operand lit(uint32_t word) { return {word, Operand::Kind::Literal}; }
inline Operand weak(Value value) { return {value.index, Operand::Kind::Weak}; }

/// Stands for "no index".
constexpr uint32_t kNone = ~0U;

}  // namespace hone
