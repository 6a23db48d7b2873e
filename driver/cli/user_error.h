#pragma once
#include <stdexcept>
#include <string>

namespace hone::cli {

/// Bad usage, or a file that cannot be read or written.
struct UserError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Lines of `file:line: error: ...`, which are printed as they are.
struct SourceError : UserError {
  using UserError::UserError;
};

/// Runs `work`, and puts the file's name before any error that does not have one.
template <class Work>
auto naming(const std::string& file, Work&& work) {
  try {
    return work();
  } catch (const SourceError&) {
    throw;
  } catch (const UserError& error) {
    throw UserError(file + ": " + error.what());
  }
}

}  // namespace hone::cli
