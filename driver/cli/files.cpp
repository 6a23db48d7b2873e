#include "driver/cli/files.h"

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <chrono>
#include <cstdio>
#include <filesystem>
#include <memory>

#include "driver/cli/platform.h"
#include "driver/cli/user_error.h"

namespace hone::cli {
namespace {

namespace fs = std::filesystem;
using namespace std::string_view_literals;

constexpr size_t kLargestInput = size_t{1} << 30U;
constexpr size_t kStart = 256;  // enough to tell what a file is

[[noreturn]] void fail(const std::string& action, std::error_code error = {errno, std::generic_category()}) {
  throw UserError(action + ": " + error.message());
}

// A full disk may only show here.
int finish(std::FILE* file) { return file == stdin ? 0 : file == stdout ? std::fflush(file) : std::fclose(file); }

struct Finisher {
  void operator()(std::FILE* file) const { finish(file); }
};
using File = std::unique_ptr<std::FILE, Finisher>;

File open(const std::string& path, const char* mode) {
  if (path == "-") return File(mode[0] == 'r' ? stdin : stdout);
  File file(std::fopen(path.c_str(), mode));
  if (file) std::setvbuf(file.get(), nullptr, _IONBF, 0);  // whole files are read and written at once
  return file;
}

bool has_magic(std::string_view start) {
  return start.starts_with("\x03\x02\x23\x07") || start.starts_with("\x07\x23\x02\x03");
}
bool is_lfs_pointer(std::string_view start) { return start.starts_with("version https://git-lfs"); }
bool is_utf16(std::string_view start) { return start.starts_with("\xFF\xFE") || start.starts_with("\xFE\xFF"); }

// Says what a file that is not a SPIR-V binary seems to be.
void check_module_start(std::string_view start) {
  if (has_magic(start)) return;
  if (start.empty()) throw UserError("the file is empty");
  const char* kind = ": it does not begin with the magic number";
  if (start.find('\0') == std::string_view::npos)
    kind = " but text; GLSL needs a name like lit.frag or -fshader-stage before it, and assembly the extension .spvasm";
  if (is_lfs_pointer(start)) kind = " but a Git LFS pointer; run git lfs pull";
  if (is_utf16(start)) kind = " but UTF-16 text; a shell's > may have converted it";
  if (start.starts_with("DXBC")) kind = " but DXBC or DXIL; compile with dxc -spirv";
  if (start.starts_with("\x1F\x8B") || start.starts_with("PK\x03\x04") || start.starts_with("\x28\xB5\x2F\xFD"))
    kind = " but compressed data; unpack it first";
  if (start.starts_with("\x7F\x45LF") || start.starts_with("MZ\x90\0"sv)) kind = " but a program or object file";
  if (start.starts_with("\x89PNG")) kind = " but a PNG image";
  throw UserError(std::string("not a SPIR-V binary") + kind);
}

void check_text_start(std::string_view start) {
  if (is_lfs_pointer(start)) throw UserError("is a Git LFS pointer; run git lfs pull");
  if (is_utf16(start)) throw UserError("is UTF-16 text; save it as UTF-8");
  if (has_magic(start)) throw UserError("is a SPIR-V binary, where text is expected");
  if (start.find('\0') != std::string_view::npos) throw UserError("is not UTF-8 text: it holds zero bytes");
}

// Returns the number of bytes. The start is checked before an endless stream could be read to its limit.
template <class Buffer>
size_t read_all(const std::string& path, Buffer& buffer, void (*check_start)(std::string_view)) {
  constexpr size_t kUnit = sizeof buffer[0];
  std::error_code unknown;
  const uintmax_t size = path == "-" ? 0 : fs::file_size(path, unknown);
  if (unknown == std::errc::is_a_directory)
    throw UserError("is a folder; to optimize what is in it, end its name with / and use --out-dir");
  const File file = open(path, "rb");
  if (!file) fail("cannot read");
  const uintmax_t expected = unknown ? 0 : size;
  size_t bytes = 0;
  do {
    if (std::max<uintmax_t>(bytes, expected) > kLargestInput) throw UserError("is larger than the limit of 1 GiB");
    const size_t wanted =
        expected != 0 ? static_cast<size_t>(expected) : std::min(2 * bytes + 65536, kLargestInput + kUnit);
    buffer.resize((wanted + kUnit - 1) / kUnit);
    char* data = reinterpret_cast<char*>(buffer.data());
    bytes += std::fread(data + bytes, 1, wanted - bytes, file.get());
    if (std::ferror(file.get()) != 0) fail("cannot read");
    check_start({data, std::min(bytes, kStart)});
  } while (expected == 0 && std::feof(file.get()) == 0);
  buffer.resize(bytes / kUnit);
  return bytes;
}

// Shorter, if the file is or cannot be read.
std::string read_start(const std::string& path, size_t count) {
  const File file = open(path, "rb");
  std::string start(count, '\0');
  start.resize(file ? std::fread(start.data(), 1, count, file.get()) : 0);
  return start;
}

void write_all(File file, std::string_view bytes) {
  if (!file || std::fwrite(bytes.data(), 1, bytes.size(), file.get()) != bytes.size() || finish(file.release()) != 0)
    fail("cannot write");
}

}  // namespace

std::vector<uint32_t> read_module(const std::string& path) {
  std::vector<uint32_t> words;
  const size_t bytes = read_all(path, words, check_module_start);
  if (bytes % 4 != 0) {
    throw UserError("its size, " + std::to_string(bytes) +
                    " bytes, is not a multiple of 4; it was cut short, or its line ends were converted");
  }
  return words;
}

std::string read_text(const std::string& path) {
  std::string text;
  read_all(path, text, check_text_start);
  if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
  return text;
}

Content peek(const std::string& path) {
  std::error_code missing;
  const std::string start = fs::is_regular_file(path, missing) ? read_start(path, kStart) : "";
  if (has_magic(start)) return Content::Module;
  return start.find('\0') != std::string::npos && !is_utf16(start) ? Content::OtherBinary : Content::TextOrUnknown;
}

FileSet::~FileSet() {
  std::error_code gone;
  for (const Staged& file : staged_) fs::remove(file.temporary, gone);
}

void FileSet::stage(const std::string& path, fs::file_status old, std::string_view bytes) {
  static std::atomic<uint64_t> serial = std::chrono::steady_clock::now().time_since_epoch().count();
  std::string temporary;
  File file;
  do {
    temporary = path.substr(0, name_start(path)) + ".spirv-hone-" + std::to_string(serial++);
    file = open(temporary, "wbx");
  } while (!file && errno == EEXIST);
  if (!file) fail("cannot write");
  staged_.push_back({temporary, path});
  std::error_code unsupported;
  if (fs::exists(old)) fs::permissions(temporary, old.permissions() & fs::perms::all, unsupported);
  write_all(std::move(file), bytes);
}

void FileSet::add(const std::string& path, std::string_view bytes, bool is_alone) {
  if (path == "-") return write_all(open(path, "wb"), bytes);
  std::error_code error;
  const fs::path file(path);
  fs::file_status status = fs::symlink_status(file, error);
  if (fs::is_symlink(status)) {
    status = fs::status(file, error);
    if (!fs::status_known(status)) fail("cannot write", error);
    if (!fs::exists(status) || fs::is_regular_file(status))
      return add((file.parent_path() / fs::read_symlink(file)).string(), bytes, is_alone);
  }
  if (is_alone && !fs::exists(status) && create_at_once(path.substr(0, name_start(path)) + ".", path, bytes)) return;
  if (fs::exists(status) && !fs::is_regular_file(status)) return write_all(open(path, "wb"), bytes);
  const bool is_unchanged =
      fs::exists(status) && fs::file_size(file, error) == bytes.size() && read_start(path, bytes.size()) == bytes;
  if (!is_unchanged) stage(path, status, bytes);
}

void FileSet::commit() {
  for (std::error_code error; !staged_.empty(); staged_.pop_back()) {
    fs::rename(staged_.back().temporary, staged_.back().path, error);
    if (error) fail("cannot write", error);
  }
}

void write_file(const std::string& path, std::string_view bytes) {
  FileSet files;
  files.add(path, bytes, true);
  files.commit();
}

size_t name_start(std::string_view path) {
  return path.find_last_of(fs::path::preferred_separator == '/' ? "/" : "/\\") + 1;
}

}  // namespace hone::cli
