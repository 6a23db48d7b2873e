// The library from several threads, and through its C header. CI also runs this under ThreadSanitizer.
#include <gtest/gtest.h>
#include <spirv-hone/hone.h>

#include <array>
#include <future>

#include "tests/support/tools.h"

namespace hone::test {
namespace {

Binary uber() {
  return compile_glsl(R"(#version 460
      layout(constant_id = 0) const int N = 2;
      layout(binding = 0) buffer Results { int results[]; };
      int twice(int x) { if (x > N) return x; return results[x] * 2; }
      void main() { int a[N]; for (int i = 0; i < N; i++) a[i] = twice(results[i]); results[0] = twice(a[results[1]]); })",
                      "comp");
}

TEST(Library, GivesTheSameBytesOnAnyNumberOfThreads) {
  const Binary input = uber();
  const Specializer specializer(input);
  const auto work = [&] {
    std::vector<Binary> outputs;
    for (int n = 1; n <= 16; ++n) {
      const std::array values{Specialization{"N", std::to_string(n)}};
      outputs.push_back(specializer.specialize(values).words);
      outputs.push_back(optimize(input, with_flags({"--specialize=N=" + values[0].value})).words);
    }
    return outputs;
  };
  std::array<std::future<std::vector<Binary>>, 4> threads;
  for (auto& thread : threads) thread = std::async(std::launch::async, work);
  const std::vector<Binary> expected = work();
  EXPECT_NE(expected[0], expected[2]);
  for (auto& thread : threads) EXPECT_EQ(thread.get(), expected);
}

TEST(Library, AVariantDoesNotDependOnEarlierOnes) {
  const Binary input = uber();
  const Specializer used(input);
  for (const char* n : {"9", "0", "1", "300", "2"}) {
    const std::array values{Specialization{"N", n}};
    const Result fresh = Specializer(input).specialize(values);
    EXPECT_EQ(fresh.status, *n == '0' ? Status::BadInput : Status::Ok);
    EXPECT_EQ(used.specialize(values).words, fresh.words);
  }
}

TEST(Library, ReportsFailuresAndPrintsNothing) {
  testing::internal::CaptureStderr();
  Binary cut = uber();
  cut.pop_back();
  EXPECT_EQ(Specializer(cut).specialize({}).message, optimize(cut).message);
  EXPECT_EQ(optimize({}).status, Status::BadInput);
  EXPECT_EQ(optimize(uber(), only_passes({"nonsense"})).status, Status::BadInput);
  Options options;
  EXPECT_NE(add_flag(options, "--target-env=glide"), "");
  EXPECT_EQ(options.target_env, "");
  EXPECT_EQ(testing::internal::GetCapturedStderr(), "");
}

using Owned = std::unique_ptr<HoneResult, decltype(&hone_result_destroy)>;

Binary words_of(HoneResult* made) {
  const Owned result(made, hone_result_destroy);
  size_t size = 0;
  const uint32_t* words = hone_result_words(made, &size);
  EXPECT_STREQ(hone_result_message(made), "");
  EXPECT_EQ(hone_result_statistics(made).bytes_after, 4 * size);
  return {words, words + size};
}

TEST(CInterface, MirrorsTheCxxOne) {
  const Binary input = uber();
  const std::array flags{"-Os", "--strip-debug"};
  const Options options = with_flags({flags.begin(), flags.end()});
  EXPECT_EQ(words_of(hone_optimize(input.data(), input.size(), nullptr, 0)), optimize(input).words);
  EXPECT_EQ(words_of(hone_optimize(input.data(), input.size(), flags.data(), 2)), optimize(input, options).words);

  HoneSpecializer* specializer = hone_specializer_create(input.data(), input.size(), flags.data(), 2);
  const char* value = "N=3";
  EXPECT_EQ(words_of(hone_specialize(specializer, &value, 1)),
            Specializer(input, options).specialize(std::array{Specialization{"0", "3"}}).words);
  hone_specializer_destroy(specializer);

  const Binary vertex = compile_example(fs::path(HONE_SOURCE_DIR) / "shaders/split_per_member_structs.vert");
  const Binary fragment = compile_example(fs::path(HONE_SOURCE_DIR) / "shaders/split_per_member_structs.frag");
  std::array<HoneResult*, 2> results{};
  hone_link(std::array{fragment.data(), vertex.data()}.data(), std::array{fragment.size(), vertex.size()}.data(), 2,
            nullptr, 0, results.data());
  const std::vector<Result> linked = link(std::array<std::span<const uint32_t>, 2>{vertex, fragment});
  EXPECT_EQ(words_of(results[0]), linked[1].words);
  EXPECT_EQ(words_of(results[1]), linked[0].words);
}

TEST(CInterface, ReportsFailures) {
  const Binary input = uber();
  const char* flag = "--loop-fusion";
  for (HoneResult* made :
       {hone_optimize(nullptr, 0, nullptr, 0), hone_optimize(input.data(), input.size(), &flag, 1)}) {
    const Owned result(made, hone_result_destroy);
    size_t size = 1;
    EXPECT_EQ(hone_result_status(made), HONE_BAD_INPUT);
    EXPECT_STRNE(hone_result_message(made), "");
    EXPECT_EQ(hone_result_words(made, &size), nullptr);
    EXPECT_EQ(size, 0U);
  }
  EXPECT_EQ(hone_result_status(hone_specialize(nullptr, nullptr, 0)), HONE_INTERNAL_ERROR);
}

}  // namespace
}  // namespace hone::test
