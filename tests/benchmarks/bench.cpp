// Compares the default pipeline with `spirv-opt -O` in one process, with validation off for both.
// Prints a row for each file or folder that it is given.
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <ctime>
#include <filesystem>
#include <fstream>
#include <spirv-tools/optimizer.hpp>

#include "driver/optimizer.h"

namespace {

namespace fs = std::filesystem;
using Binary = std::vector<uint32_t>;

constexpr int kRounds = 3;
constexpr double kStalled = 1.0;  // seconds; a module that stalls spirv-opt would flatter the ratio

Binary read(const fs::path& path) {
  Binary words(fs::file_size(path) / 4);
  std::ifstream(path, std::ios::binary)
      .read(reinterpret_cast<char*>(words.data()), static_cast<std::streamsize>(words.size() * 4));
  return words;
}

template <class Work>
double least_seconds(Work&& work) {
  double least = INFINITY;
  for (int round = 0; round < kRounds && (round == 0 || least < kStalled); ++round) {
    const std::clock_t start = std::clock();
    work();
    least = std::min(least, static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC);
  }
  return least;
}

Binary run_peer(const Binary& input) {
  spvtools::OptimizerOptions options;
  options.set_run_validator(false);
  spvtools::Optimizer optimizer(SPV_ENV_UNIVERSAL_1_6);
  optimizer.SetMessageConsumer([](auto, auto, const auto&, auto) {});
  Binary output;
  return optimizer.RegisterPerformancePasses().Run(input.data(), input.size(), &output, options) ? output : input;
}

// Instructions in functions, and bytes, without names, lines and source text.
std::pair<double, double> size_of(const Binary& words) {
  std::pair<double, double> size{0, 20};
  for (size_t at = 5; at < words.size(); at += words[at] >> 16U) {
    const uint32_t op = words[at] & 0xFFFFU;
    if (op <= 8 || op == 317 || op == 330) continue;
    size.first += size.first > 0 || op == 54 ? 1 : 0;
    size.second += 4 * (words[at] >> 16U);
  }
  return {std::max(size.first, 1.0), size.second};
}

bool compare(const fs::path& path) {
  std::vector<fs::path> files;
  if (!fs::is_directory(path)) files.push_back(path);
  for (const auto& entry :
       files.empty() ? fs::recursive_directory_iterator(path) : fs::recursive_directory_iterator()) {
    if (entry.path().extension() == ".spv") files.push_back(entry.path());
  }
  if (files.empty()) {
    std::fprintf(stderr, "%s: no .spv files\n", path.c_str());
    return false;
  }
  hone::Options unchecked;
  unchecked.validate_input = unchecked.validate_output = false;
  double log_instructions = 0, log_bytes = 0, our_seconds = 0, peer_seconds = 0;
  for (const fs::path& file : files) {
    const Binary input = read(file);
    const hone::Result ours = hone::optimize(input);
    if (ours.status != hone::Status::Ok) {
      std::fprintf(stderr, "%s: %s\n", file.c_str(), ours.message.c_str());
      return false;
    }
    Binary peer;
    const double seconds = least_seconds([&] { peer = run_peer(input); });
    if (seconds < kStalled) {
      peer_seconds += seconds;
      our_seconds += least_seconds([&] { hone::optimize(input, unchecked); });
    }
    log_instructions += std::log(size_of(ours.words).first / size_of(peer).first);
    log_bytes += std::log(size_of(ours.words).second / size_of(peer).second);
  }
  const auto count = static_cast<double>(files.size());
  std::printf("%7zu %12.3f %6.3f %8.1fx  %s\n", files.size(), std::exp(log_instructions / count),
              std::exp(log_bytes / count), peer_seconds / our_seconds, path.c_str());
  return true;
}

}  // namespace

int main(int argc, char** argv) {
  std::printf("modules instructions  bytes    faster\n");
  try {
    return std::all_of(argv + 1, argv + argc, [](const char* path) { return compare(path); }) ? 0 : 1;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
