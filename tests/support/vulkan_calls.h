#pragma once
#include <vulkan/vulkan.h>

#include <stdexcept>
#include <string>

namespace hone::test {

inline void check(VkResult result) {
  if (result != VK_SUCCESS) throw std::runtime_error("Vulkan error " + std::to_string(result));
}

template <class Info>
Info info(VkStructureType type, void* next = nullptr) {
  Info made{};
  made.sType = type;
  made.pNext = next;
  return made;
}

}  // namespace hone::test
