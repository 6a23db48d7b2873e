#pragma once
#include <span>
#include <string_view>

namespace hone {

/// The rewrites that apply_algebra() makes; algebra_rules.cpp explains how they are written.
std::span<const std::string_view> algebra_rules();

}  // namespace hone
