#include "driver/cli/allocator.h"

#ifdef HONE_MIMALLOC
#include <cstdlib>
#include <new>

#include "driver/cli/platform.h"
#include "driver/cli/user_error.h"

namespace {

struct Heap {
  void* (*allocate)(std::size_t) = nullptr;
  void (*release)(void*) = nullptr;
  bool (*owns)(const void*) = nullptr;
} fast;

}  // namespace

void* operator new(std::size_t size) {
  void* memory = fast.allocate != nullptr ? fast.allocate(size) : std::malloc(size != 0 ? size : 1);
  if (memory == nullptr) throw std::bad_alloc();
  return memory;
}

void operator delete(void* memory) noexcept {
  fast.owns != nullptr&& fast.owns(memory) ? fast.release(memory) : std::free(memory);
}

void operator delete(void* memory, std::size_t /*size*/) noexcept { operator delete(memory); }

void hone::cli::use_fast_allocator() {
  refuse_huge_pages();  // mimalloc asks for them, and clearing one can take longer than optimizing a shader
  try {
    fast = {reinterpret_cast<decltype(Heap::allocate)>(load_symbol(HONE_MIMALLOC, "mi_malloc")),
            reinterpret_cast<decltype(Heap::release)>(load_symbol(HONE_MIMALLOC, "mi_free")),
            reinterpret_cast<decltype(Heap::owns)>(load_symbol(HONE_MIMALLOC, "mi_is_in_heap_region"))};
  } catch (const UserError&) {  // a program that was copied without it is only slower
  }
}
#else
void hone::cli::use_fast_allocator() {}
#endif
