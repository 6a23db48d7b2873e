// Reading and writing files. "-" is standard input or output. Failures throw UserError, without the file's name.
#pragma once
#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace hone::cli {

std::vector<uint32_t> read_module(const std::string& path);
/// Without a byte-order mark.
std::string read_text(const std::string& path);

enum class Content : uint8_t { Module, OtherBinary, TextOrUnknown };
/// What the start of a regular file shows.
Content peek(const std::string& path);

/// A regular file is replaced in one step, so it holds either all of the old content or all of the new, and keeps
/// its permissions. If it holds these bytes already, it is not touched. A link is followed. Devices and pipes are
/// simply written to.
void write_file(const std::string& path, std::string_view bytes);

/// Writes files in that way, but none takes its place until all have been written.
class FileSet {
 public:
  FileSet() = default;
  FileSet(const FileSet&) = delete;
  FileSet& operator=(const FileSet&) = delete;
  ~FileSet();

  /// A file that `is_alone` may take its place at once.
  void add(const std::string& path, std::string_view bytes, bool is_alone = false);
  void commit();

 private:
  struct Staged {
    std::string temporary, path;
  };
  void stage(const std::string& path, std::filesystem::file_status old, std::string_view bytes);

  std::vector<Staged> staged_;
};

/// Where the file's own name begins.
size_t name_start(std::string_view path);

}  // namespace hone::cli
