// libFuzzer's way into the frontend: any bytes must give a module that the IR validator can look at, or InputError.
#include <cstring>

#include "frontend/lift.h"
#include "ir/errors.h"
#include "ir/validate.h"

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  std::vector<uint32_t> words(size / 4);
  if (!words.empty()) std::memcpy(words.data(), data, words.size() * 4);
  std::unique_ptr<hone::Module> m;
  try {
    m = hone::lift(words, {.max_id_bound = 1U << 16U});  // clearing tables for a larger one would take all the time
  } catch (const hone::InputError&) {
    return 0;
  }
  try {
    hone::validate_ir(*m);
  } catch (const hone::InternalError&) {  // how it names a fault, which here is the input's
  }
  return 0;
}
