// --link: each pipeline is drawn with and without it, and the pictures must be the same.
#include <bit>
#include <set>

#include "tests/support/command_line.h"
#include "tests/support/device.h"

namespace hone::test {
namespace {

// Whatever reaches Sin is unread further down, so no Sin may be left.
const std::string kVertex = R"(
out Varyings { layout(location = 0) vec2 uv; layout(location = 1) vec3 wasted; layout(location = 2) flat int kind; } v;
layout(location = 3) out vec4 tint;
layout(location = 4, component = 2) out float packed_high;
layout(location = 4, component = 0) out vec2 packed_low;
layout(location = 5) out float reused;
layout(location = 6) out mat2 turn;
void main() {
  v.uv = vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1);
  v.wasted = sin(v.uv.xyx);
  v.kind = 7;
  tint = vec4(0.5, 0.25, 2, 1);
  packed_high = gl_VertexIndex == 1 ? 4.0 : 1.0;
  packed_low = sin(v.uv);
  reused = v.uv.x * 1.75;
  turn = mat2(v.uv, 1, 2);
  gl_Position = vec4(reused - 1, v.uv.y * 1.5 - 1, 0, 1);
})";

const std::string kBlock =
    "Varyings { layout(location = 0) vec2 uv; layout(location = 1) vec3 wasted; layout(location = 2) flat int kind; }";

const std::string kFragment = "in " + kBlock + R"( v;
layout(location = 3) in vec4 tint;
layout(location = 4, component = 2) in float packed_high;
layout(location = 0) out vec4 color;
void main() {
  color = vec4(v.uv, packed_high, 1) * tint;
  if (v.kind != 7) color.xyz = sin(v.wasted);
})";

std::string relay(const std::string& out) {
  return "in " + kBlock + " a[];\nout " + kBlock + " b" + out + R"(;
layout(location = 3) in vec4 tint_in[];
layout(location = 4, component = 2) in float high_in[];
layout(location = 3) out vec4 tint)" +
         out + ";\nlayout(location = 4, component = 2) out float high" + out + ";\n";
}

const std::string kControl = relay("[]") + R"(layout(vertices = 3) out;
layout(location = 8) patch out float bias;
layout(location = 9) patch out float spare;
#define I gl_InvocationID
void main() {
  b[I].uv = a[I].uv; b[I].wasted = sin(a[I].wasted); b[I].kind = a[I].kind; tint[I] = tint_in[I]; high[I] = high_in[I];
  gl_out[I].gl_Position = gl_in[I].gl_Position;
  gl_TessLevelInner[0] = gl_TessLevelOuter[I] = 2;
  bias = a[1].uv.x; spare = sin(a[0].uv.x);
})";

const std::string kEvaluation = relay("") + R"(layout(triangles) in;
layout(location = 8) patch in float bias;
#define MIX(array, part) (gl_TessCoord.x * array[0] part + gl_TessCoord.y * array[1] part + gl_TessCoord.z * array[2] part)
void main() {
  b.uv = MIX(a, .uv) + bias; b.wasted = MIX(a, .wasted); b.kind = a[0].kind; tint = tint_in[1]; high = MIX(high_in, );
  gl_Position = MIX(gl_in, .gl_Position);
})";

const std::string kGeometry = relay("") + R"(layout(triangles) in;
layout(triangle_strip, max_vertices = 3) out;
void main() {
  for (int i = 0; i < 3; i++) {
    b.uv = a[i].uv.yx; b.wasted = sin(a[i].wasted); b.kind = a[i].kind; tint = tint_in[i]; high = high_in[i];
    gl_Position = gl_in[i].gl_Position;
    EmitVertex();
  }
})";

const std::string kMesh = "#extension GL_EXT_mesh_shader : require\nout " + kBlock + R"( v[];
layout(local_size_x = 3) in;
layout(triangles, max_vertices = 3, max_primitives = 1) out;
layout(location = 3) out vec4 tint[];
layout(location = 4, component = 2) out float high[];
layout(location = 7) perprimitiveEXT out float spare[];
taskPayloadSharedEXT float size;
void main() {
  uint i = gl_LocalInvocationIndex;
  SetMeshOutputsEXT(3, 1);
  vec2 uv = vec2(i & 1, i >> 1);
  v[i].uv = uv; v[i].wasted = sin(uv.xyx); v[i].kind = 7; tint[i] = vec4(0.5); high[i] = i; spare[0] = sin(size);
  gl_MeshVerticesEXT[i].gl_Position = vec4(uv * size - 1, 0, 1);
  gl_PrimitiveTriangleIndicesEXT[0] = uvec3(0, 1, 2);
})";

const std::string kTask =
    "#extension GL_EXT_mesh_shader : require\ntaskPayloadSharedEXT float size;\nvoid main() { size = 1.5; "
    "EmitMeshTasksEXT(1, 1, 1); }";

class Linking : public CommandLine {
 protected:
  using Stages = std::vector<std::pair<std::string, std::string>>;

  std::string write(const Stages& stages) const {
    std::string names;
    for (const auto& [stage, source] : stages) {
      put("a." + stage, "#version 460\n" + source);
      names.insert(0, " a." + stage);  // the order does not matter
    }
    return names;
  }

  // Returns the listings of the linked stages.
  std::string expect_same_picture(const Stages& stages, const std::string& flags = "--target-env=vulkan1.3") const {
    const std::string names = write(stages);
    expect_success("--passes= --out-dir plain " + flags + names);
    expect_success("--link --validate-after-all --out-dir linked " + flags + names);
    std::vector<Binary> plain;
    std::vector<Binary> linked;
    std::string text;
    for (const auto& [stage, source] : stages) {
      plain.push_back(to_words(file("plain/a." + stage + ".spv")));
      linked.push_back(to_words(file("linked/a." + stage + ".spv")));
      text += disassemble(linked.back());
    }
    const Device::Picture before = Device::get().draw(plain);
    const Device::Picture after = Device::get().draw(linked);
    EXPECT_GT(std::set(before.pixels.begin(), before.pixels.end()).size(), 10U);
    // Interpolating a constant may be inexact.
    for (size_t i = 0; i < before.pixels.size() && !HasFailure(); ++i)
      EXPECT_NEAR(std::bit_cast<float>(after.pixels[i]), std::bit_cast<float>(before.pixels[i]), 1e-5) << i;
    return text;
  }
};

TEST_F(Linking, DropsUnreadOutputsAndMovesConstants) {
  for (const std::string flags : {"--target-env=vulkan1.0", "--target-env=vulkan1.3 -g"}) {
    const std::string text = expect_same_picture({{"vert", kVertex}, {"frag", kFragment}}, flags);
    EXPECT_EQ(count(text, " Sin ") + count(text, "OpBranchConditional"), 0U);
    EXPECT_EQ(count(listing("linked/a.vert.spv"), " Location "), 2U);
    EXPECT_EQ(count(listing("linked/a.frag.spv"), " Location "), 3U);
  }
  expect_success("--link plain/a.vert.spv plain/a.frag.spv --target-env=vulkan1.3 --out-dir again");
  EXPECT_EQ(file("again/a.frag.spv"), file("linked/a.frag.spv"));
}

TEST_F(Linking, ReachesThroughTessellationAndGeometry) {
  const std::string text = expect_same_picture(
      {{"vert", kVertex}, {"tesc", kControl}, {"tese", kEvaluation}, {"geom", kGeometry}, {"frag", kFragment}});
  EXPECT_EQ(
      count(text, " Sin ") + count(text, " Location 1\n") + count(text, " Location 2\n") + count(text, " Location 3\n"),
      0U)
      << text;
  EXPECT_EQ(count(text, "BuiltIn TessLevel"), 2U);
}

TEST_F(Linking, TakesMeshPipelines) {
  if (!Device::get().has_mesh_shaders()) GTEST_SKIP() << "needs a newer lavapipe";
  const std::string text = expect_same_picture({{"task", kTask}, {"mesh", kMesh}, {"frag", kFragment}});
  EXPECT_EQ(count(text, " Sin ") + count(text, " Location 3\n") + count(text, " Location 7\n"), 0U) << text;
}

TEST_F(Linking, MovesOnlyWhatIsConstantOnEveryPathAndInEveryPart) {
  expect_same_picture({{"vert", R"(
      layout(location = 0) out float sometimes;
      layout(location = 1) out vec2 partly;
      layout(location = 2) out float indexed[2];
      layout(location = 4) out float through_call;
      void main() {
        sometimes = 1; if (gl_VertexIndex == 1) sometimes = 2;
        partly = vec2(3); partly.y = gl_VertexIndex;
        indexed = float[](1, 1); indexed[gl_VertexIndex & 1] = 5;
        through_call = 1; modf(float(gl_VertexIndex), through_call);
        gl_Position = vec4(gl_VertexIndex & 1, gl_VertexIndex >> 1, 0, 1);
      })"},
                       {"frag", R"(
      layout(location = 0) in float sometimes;
      layout(location = 1) in vec2 partly;
      layout(location = 2) in float indexed[2];
      layout(location = 4) in float through_call;
      layout(location = 0) out vec4 color;
      void main() { color = vec4(sometimes, partly.x + partly.y, indexed[0], through_call); })"}});
}

TEST_F(Linking, KeepsWhatTheApplicationAndFixedFunctionSee) {
  const std::string names =
      write({{"vert", R"(
      layout(location = 0) in vec4 position;
      layout(location = 1) in vec4 normal;
      layout(binding = 3) uniform Only { float for_dead_code; };
      layout(location = 0) out vec4 unread;
      layout(location = 1, xfb_buffer = 0, xfb_offset = 0) out vec4 captured;
      layout(location = 2) out float per_sample;
      void main() { unread = normal * for_dead_code; captured = position; per_sample = 1; gl_Position = position; gl_PointSize = 2; gl_ClipDistance[0] = position.x; })"},
             {"frag",
              "layout(location = 2) sample in float per_sample;\nlayout(location = 0) out vec4 color;\nlayout(location "
              "= 1) out vec4 unwritten;\nvoid main() { color = vec4(per_sample); }"}});
  expect_success("--link --out-dir out" + names);
  const std::string text = listing("out/a.vert.spv") + listing("out/a.frag.spv");
  for (const std::string kept : {"%normal Location 1", "Binding 3", "OpStore %captured", "%float_2", "ClipDistance",
                                 "%unwritten Location 1", "%per_sample Sample"})
    EXPECT_NE(count(text, kept), 0U) << kept;
  EXPECT_EQ(count(text, "%per_sample Location 2"), 2U);
  EXPECT_EQ(count(text, "%unread"), 0U);
}

TEST_F(Linking, ReplacesNoOutputUnlessItCanReplaceAll) {
  const std::string names = write({{"vert", kVertex}, {"frag", "void main() {}"}});
  put("out/a.vert.spv", "earlier");
  fs::create_symlink("/dev/full", folder / "out/a.frag.spv");
  expect_refusal("--link --out-dir out" + names, "a.frag.spv: cannot write");
  EXPECT_EQ(file("out/a.vert.spv"), "earlier");
  EXPECT_EQ(files_in("out"), "a.vert.spv\n");
}

TEST_F(Linking, RefusesStagesThatDoNotMatchAndWritesNothing) {
  const auto reads = [](const std::string& input) {
    return input + " x;\nlayout(location = 0) out vec4 color;\nvoid main() { color = vec4(x); }";
  };
  const std::string command =
      "--link --out-dir out" + write({{"vert", kVertex}, {"frag", reads("layout(location = 9) in vec4")}});
  expect_refusal(command,
                 "a.frag: the stages do not match at location 9: the input 'x' reads float, but the vertex stage has "
                 "nothing there");
  write({{"frag", reads("layout(location = 3) flat in ivec4")}, {"tesc", kControl}, {"comp", "void main() {}"}});
  expect_refusal(command, "at location 3: the input 'x' reads int, but the vertex stage has float there");
  write({{"frag", reads("layout(location = 5) in vec4")}});
  expect_refusal(command, "at location 5, component 1");
  write({{"frag",
          "layout(location = 6) in vec2 x[2];\nlayout(location = 0) out vec2 color;\nvoid main() { color = x[1]; }"}});
  expect_refusal(
      command,
      "at location 6: the input 'x' reads float in an array, but the vertex stage has float in a matrix there");
  expect_refusal(command + " a.tesc", "a fragment stage cannot follow a tessellation control stage");
  expect_refusal(command + " a.comp", "a.comp: is not a stage of a graphics pipeline");
  expect_refusal(command + " --specialize N=1", "no stage has a specialization constant 'N'");
  expect_refusal("--link a.vert --out-dir out", "at least two stages");
  EXPECT_EQ(files_in("out"), "");
}

}  // namespace
}  // namespace hone::test
