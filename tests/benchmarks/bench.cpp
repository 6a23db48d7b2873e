// Compares the default pipeline with `spirv-opt -O` in one process, with validation off for both.
// Prints a row for each file or folder that it is given, and then times the parts. Google Benchmark's flags are taken.
#include <benchmark/benchmark.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <ctime>
#include <filesystem>
#include <fstream>
#include <spirv-hone/hone.hpp>

#include "tests/benchmarks/parts.h"

namespace {

namespace fs = std::filesystem;
using hone::bench::Binary;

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

double log_ratio(uint64_t ours, uint64_t theirs) {
  return std::log(static_cast<double>(std::max<uint64_t>(ours, 1)) /
                  static_cast<double>(std::max<uint64_t>(theirs, 1)));
}

// Adds to `typical` the modules that do not stall spirv-opt, or that were named alone.
bool compare(const fs::path& path, std::vector<Binary>& typical) {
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
    const double seconds = least_seconds([&] { peer = hone::bench::run_peer(input); });
    if (seconds < kStalled || files.size() == 1) {
      typical.push_back(input);
      peer_seconds += seconds;
      our_seconds += least_seconds([&] { hone::optimize(input, unchecked); });
    }
    log_instructions +=
        log_ratio(hone::measure(ours.words, false).instructions, hone::measure(peer, false).instructions);
    log_bytes += log_ratio(hone::measure(ours.words, false).bytes, hone::measure(peer, false).bytes);
  }
  const auto count = static_cast<double>(files.size());
  std::printf("%7zu %12.3f %6.3f %8.1fx  %s\n", files.size(), std::exp(log_instructions / count),
              std::exp(log_bytes / count), peer_seconds / our_seconds, path.c_str());
  return true;
}

}  // namespace

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  std::printf("modules instructions  bytes    faster\n");
  try {
    std::vector<Binary> typical;
    if (!std::all_of(argv + 1, argv + argc, [&](const char* path) { return compare(path, typical); })) return 1;
    std::fflush(stdout);
    hone::bench::time_parts(typical);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
