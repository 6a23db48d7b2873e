#include <cstdio>
#include <filesystem>

#include "driver/cli/batch.h"
#include "driver/cli/files.h"
#include "driver/cli/platform.h"
#include "driver/cli/user_error.h"

namespace hone::cli {
namespace {

constexpr const char* kHelp =
#include "help.inc"
    ;

int run(const Arguments& arguments) {
  switch (arguments.action) {
    case Arguments::Action::Optimize: return run_batch(arguments);
    case Arguments::Action::Help: std::fputs(kHelp, stdout); break;
    case Arguments::Action::Version: std::puts(version().c_str()); break;
    case Arguments::Action::ListPasses:
      for (const PassDescription& pass : list_passes())
        std::printf("%-26s %s\n", std::string(pass.name).c_str(), std::string(pass.summary).c_str());
  }
  naming("<stdout>", [] { write_file("-", ""); });  // flushes, and says if that fails
  return 0;
}

}  // namespace
}  // namespace hone::cli

int main(int argc, char** argv) {
  try {
    hone::cli::prepare_streams();
    return hone::cli::run(hone::cli::parse_arguments({argv + 1, argv + argc}));
  } catch (const std::filesystem::filesystem_error& error) {
    std::fprintf(stderr, "spirv-hone: %s: %s\n", error.path1().string().c_str(), error.code().message().c_str());
  } catch (const hone::cli::SourceError& error) {
    std::fputs(error.what(), stderr);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "spirv-hone: %s\n", error.what());
  }
  return hone::cli::kBadInput;
}
