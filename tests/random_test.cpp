#include <gtest/gtest.h>

#include "tests/fuzz/trial.h"

namespace hone::test {
namespace {

class RandomShaders : public testing::TestWithParam<uint32_t> {};

TEST_P(RandomShaders, ComputeTheSame) {
  EXPECT_EQ(Trial(GetParam()).fault(), "") << "to shrink it: ./dev fuzz 1 " << GetParam();
}

INSTANTIATE_TEST_SUITE_P(Seeds, RandomShaders, testing::Range(0U, 300U), testing::PrintToStringParamName());

// Baking in another value than the one that the shader is run with is a fault that no pass can be blamed for.
TEST(Shrinking, KeepsTheFaultAndDropsTheRest) {
  if (has_old_tools()) GTEST_SKIP() << "needs a newer lavapipe";
  for (uint32_t seed = 0; seed < 100; ++seed) {
    Trial trial(seed);
    trial.commands = {{"--passes=simplify", "--specialize=0=77", "--merge-return"}};
    const size_t size = trial.source().size();
    if (size > 4000 || trial.fault().empty()) continue;
    trial.shrink();
    EXPECT_EQ(trial.fault(), "--specialize=0=77: other results");
    EXPECT_LT(trial.source().size(), size * 2 / 3) << trial.describe();
    return;
  }
  FAIL() << "no shader depends on its specialization constant";
}

}  // namespace
}  // namespace hone::test
