// libFuzzer's way into the IR's text parser: any text must give a module or InputError.
#include "ir/errors.h"
#include "ir/text.h"

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  try {
    hone::parse_ir({reinterpret_cast<const char*>(data), size});
  } catch (const hone::InputError&) {
  }
  return 0;
}
