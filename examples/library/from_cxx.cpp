#include <fstream>
#include <iostream>
#include <spirv-hone/hone.hpp>

int main(int argc, char** argv) {
  std::ifstream file(argc == 2 ? argv[1] : "", std::ios::binary);
  std::vector<uint32_t> words;
  for (uint32_t word = 0; file.read(reinterpret_cast<char*>(&word), sizeof word);) words.push_back(word);

  hone::Options options;
  options.passes = {"O", "strip-debug"};
  const hone::Result result = hone::optimize(words, options);
  if (result.status != hone::Status::Ok) {
    std::cerr << result.message << '\n';
    return 1;
  }
  std::cout << words.size() << " words became " << result.words.size() << '\n';
}
