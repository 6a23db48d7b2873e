#pragma once
#include <cstdint>
#include <span>
#include <string>

namespace hone::cli {

/// `post/blur.frag.spv` and `post/blur.frag.spv.h` give `post_blur_frag_spv`. It always ends that way, so it is no
/// keyword.
std::string identifier_for(std::string_view file_name);
/// A header for C and C++ that defines the words as an array of that name.
std::string c_header(std::string_view file_name, std::span<const uint32_t> words);

}  // namespace hone::cli
