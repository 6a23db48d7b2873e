#pragma once
#include <memory>
#include <mutex>
#include <vector>

#include "ir/module.h"

namespace hone {

/// Makes copies of modules in the memory of earlier copies, since fresh pages cost as much as optimizing what is in
/// them. It keeps as many as were ever in use at once. Thread-safe; it must outlive its copies.
class ModulePool {
 public:
  std::shared_ptr<Module> copy(const Module& original);

 private:
  std::mutex mutex_;
  std::vector<std::unique_ptr<Module>> spare_;
  size_t made_ = 0;
};

}  // namespace hone
