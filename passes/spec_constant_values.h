// Naming specialization constants, and reading their values from text.
#pragma once
#include <string>
#include <unordered_map>

#include "ir/module.h"

namespace hone {

/// A constant that has a SpecId, and the bits that it is to get.
struct SpecValue {
  Value constant;
  uint64_t bits;
};

/// A module's specialization constants. It stays true of the module and its copies, though constants are erased.
class SpecConstantIndex {
 public:
  explicit SpecConstantIndex(const Module& m);

  /// Appends each constant that `key`, an id or a name, stands for. Throws InputError, listing the constants that there
  /// are, if `value` does not fit, or if there is none and it `must_exist`.
  void look_up(std::string_view key, std::string_view value, bool must_exist, std::vector<SpecValue>& found) const;

  /// Each constant's id, name and type, or "none".
  std::string listing() const;

 private:
  struct Entry {
    uint32_t id;
    Value constant;
    std::string name, type_name;
    Op kind;  // of its type
    uint32_t width;
    bool is_signed;

    std::optional<uint64_t> parse(std::string_view text) const;
  };
  std::optional<uint32_t> id_for(std::string_view key) const;
  [[noreturn]] void reject(const std::string& fault) const;

  std::vector<Entry> entries_;                                            // in the order of their ids
  std::unordered_map<std::string, std::optional<uint32_t>> ids_by_name_;  // nothing, if several share the name
};

}  // namespace hone
