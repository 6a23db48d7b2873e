#pragma once
#include <cstdint>
#include <optional>
#include <string_view>

namespace hone::glsl {

enum class Stage : uint8_t {};  // an index into kStages

struct StageName {
  std::string_view extension, word;
};

// In the order of glslang's EShLanguage.
constexpr StageName kStages[] = {
    {"vert", "vertex"},  {"tesc", "tesscontrol"}, {"tese", "tesseval"},  {"geom", "geometry"}, {"frag", "fragment"},
    {"comp", "compute"}, {"rgen", "raygen"},      {"rint", "intersect"}, {"rahit", "anyhit"},  {"rchit", "closest"},
    {"rmiss", "miss"},   {"rcall", "callable"},   {"task", "task"},      {"mesh", "mesh"},
};

/// By either of its names, as in glslc's -fshader-stage.
inline std::optional<Stage> stage_named(std::string_view name) {
  for (const StageName& stage : kStages) {
    if (name == stage.extension || name == stage.word) return static_cast<Stage>(&stage - kStages);
  }
  return std::nullopt;
}

/// `lit.frag` and `lit.frag.glsl` are fragment shaders.
inline std::optional<Stage> stage_of_file(std::string_view path) {
  if (path.ends_with(".glsl")) path.remove_suffix(5);
  const size_t dot = path.rfind('.');
  const std::string_view extension = dot == std::string_view::npos ? "" : path.substr(dot + 1);
  const std::optional<Stage> stage = stage_named(extension);
  return stage && kStages[static_cast<size_t>(*stage)].extension == extension ? stage : std::nullopt;
}

}  // namespace hone::glsl
