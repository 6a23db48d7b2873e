#pragma once
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <initializer_list>
#include <iterator>
#include <new>
#include <type_traits>

namespace hone {

/// A vector of trivially copyable elements that allocates only when it outgrows `N`.
template <class T, uint32_t N = 8>
class SmallVector {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  SmallVector() {}  // NOLINT(modernize-use-equals-default): "= default" would let `{}` zero the inline storage
  SmallVector(std::initializer_list<T> items) { append(items); }
  SmallVector(const SmallVector& other) { append(other); }
  SmallVector& operator=(const SmallVector& other) {
    if (this != &other) {
      clear();
      append(other);
    }
    return *this;
  }
  ~SmallVector() { release(); }

  uint32_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  T* data() { return data_; }
  const T* data() const { return data_; }
  T* begin() { return data_; }
  T* end() { return data_ + size_; }
  const T* begin() const { return data_; }
  const T* end() const { return data_ + size_; }
  T& operator[](size_t i) { return data_[i]; }
  const T& operator[](size_t i) const { return data_[i]; }
  T& back() { return data_[size_ - 1]; }
  const T& back() const { return data_[size_ - 1]; }
  bool contains(const T& item) const { return std::find(begin(), end(), item) != end(); }

  void push_back(T item) {
    if (size_ == capacity_) grow();
    data_[size_++] = item;
  }
  template <class Range>
  void append(const Range& items) {
    const auto count = static_cast<uint32_t>(std::size(items));
    while (size_ + count > capacity_) grow();
    std::copy(std::begin(items), std::end(items), data_ + size_);
    size_ += count;
  }
  T pop_back() { return data_[--size_]; }
  void truncate(uint32_t size) { size_ = size; }
  void clear() { size_ = 0; }

 private:
  [[gnu::noinline]] void grow() {
    T* larger = static_cast<T*>(::operator new(sizeof(T) * capacity_ * 4));
    std::memcpy(static_cast<void*>(larger), data_, sizeof(T) * size_);
    release();
    data_ = larger;
    capacity_ *= 4;
  }
  void release() {
    if (capacity_ > N) ::operator delete(data_);
  }

  T* data_ = reinterpret_cast<T*>(inline_);
  uint32_t size_ = 0;
  uint32_t capacity_ = N;
  alignas(T) std::byte inline_[sizeof(T) * N];
};

}  // namespace hone
