#pragma once
#include "tests/support/tools.h"

namespace hone::test {

/// Writes straight-line IR text, for instructions that GLSL cannot spell. Values are named as in the text form.
/// Both of Device's buffers are arrays of 64-bit words here, with a scalar of any type in the low bits of each.
class KernelText {
 public:
  std::string define(const std::string& type, const std::string& instruction);
  std::string workgroup() { return define("u32", "Load " + define("ptr<Input, u32>", "DerefArray %group, 0u")); }
  std::string load(const std::string& type, const std::string& index);
  void store(const std::string& type, const std::string& value, const std::string& index);

  std::string function_returning(const std::string& value) const;
  /// A compute shader in which the device must keep zeros' signs, infinities and NaNs.
  Binary module() const;

 private:
  std::string word_at(const std::string& buffer, const std::string& index);

  std::string body_;
  uint32_t count_ = 0;
};

}  // namespace hone::test
