#include "ir/module_pool.h"

namespace hone {

std::shared_ptr<Module> ModulePool::copy(const Module& original) {
  std::unique_ptr<Module> m;
  {
    const std::lock_guard lock(mutex_);
    if (spare_.empty()) {
      spare_.reserve(++made_);  // so that giving it back cannot fail
      spare_.push_back(std::make_unique<Module>());
    }
    m = std::move(spare_.back());
    spare_.pop_back();
  }
  *m = original;
  return {m.release(), [this](Module* used) {
            const std::lock_guard lock(mutex_);
            spare_.emplace_back(used);
          }};
}

}  // namespace hone
