#include "driver/cli/files.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <filesystem>
#include <utility>

#include "driver/cli/arguments.h"

namespace hone::cli {
namespace {

constexpr size_t kLargestInput = size_t{1} << 30U;
constexpr uint32_t kMagic = 0x07230203;
constexpr uint32_t kSwappedMagic = 0x03022307;

[[noreturn]] void fail(const std::string& action) {
  throw UserError(action + ": " + std::generic_category().message(errno));
}

class Descriptor {
 public:
  explicit Descriptor(int fd) : fd_(fd) {}
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() {
    if (fd_ >= 0) ::close(fd_);
  }
  int get() const { return fd_; }
  /// A full disk may only show here.
  bool close() { return ::close(std::exchange(fd_, -1)) == 0; }

 private:
  int fd_;
};

void write_all(Descriptor& file, std::span<const uint32_t> words) {
  if (file.get() < 0) fail("cannot write");
  for (std::span<const std::byte> rest = std::as_bytes(words); !rest.empty();) {
    const ssize_t count = ::write(file.get(), rest.data(), rest.size());
    if (count < 0 && errno != EINTR) fail("cannot write");
    if (count > 0) rest = rest.subspan(static_cast<size_t>(count));
  }
  if (!file.close()) fail("cannot write");
}

// Says what a file that is not a SPIR-V binary seems to be.
void check_start(std::span<const uint32_t> words, size_t bytes) {
  if (bytes == 0) throw UserError("the file is empty");
  if (words[0] == kMagic || words[0] == kSwappedMagic) return;
  const std::string_view start(reinterpret_cast<const char*>(words.data()), std::min<size_t>(bytes, 256));
  if (start.starts_with("version https://git-lfs"))
    throw UserError("not a SPIR-V binary but a Git LFS pointer; run git lfs pull");
  if (start.starts_with("\xFF\xFE") || start.starts_with("\xFE\xFF")) {
    throw UserError("not a SPIR-V binary but UTF-16 text; a shell's > may have converted it");
  }
  if (start.find('\0') == std::string_view::npos) {
    throw UserError("not a SPIR-V binary but text; compile shader source with glslang, and assembly with spirv-as");
  }
  throw UserError("not a SPIR-V binary: it does not begin with the magic number");
}

}  // namespace

std::vector<uint32_t> read_module(const std::string& path) {
  const Descriptor file(path == "-" ? ::dup(STDIN_FILENO) : ::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  struct stat status {};
  if (file.get() < 0 || ::fstat(file.get(), &status) != 0) fail("cannot read");
  if (S_ISDIR(status.st_mode))
    throw UserError("is a folder; to optimize the modules in it, end its name with / and use --out-dir");

  const auto expected = static_cast<size_t>(S_ISREG(status.st_mode) ? status.st_size : 0);
  std::vector<uint32_t> words;
  size_t bytes = 0;
  while (expected == 0 || bytes < expected) {
    if (std::max(bytes, expected) > kLargestInput) throw UserError("is larger than the limit of 1 GiB");
    if (bytes == words.size() * 4) words.resize(expected != 0 ? expected / 4 + 1 : 2 * words.size() + 16384);
    const ssize_t count = ::read(file.get(), reinterpret_cast<char*>(words.data()) + bytes, words.size() * 4 - bytes);
    if (count < 0 && errno != EINTR) fail("cannot read");
    if (count == 0) break;
    if (count > 0) bytes += static_cast<size_t>(count);
    if (bytes >= 256) check_start(words, bytes);
  }
  check_start(words, bytes);
  if (bytes % 4 != 0) {
    throw UserError("its size, " + std::to_string(bytes) +
                    " bytes, is not a multiple of 4; it was cut short, or its line ends were converted");
  }
  words.resize(bytes / 4);
  return words;
}

void write_module(const std::string& path, std::span<const uint32_t> words) {
  struct stat status {};
  const bool exists = path != "-" && ::lstat(path.c_str(), &status) == 0;
  if (exists && S_ISLNK(status.st_mode)) {
    const bool leads_somewhere = ::stat(path.c_str(), &status) == 0;
    if (!leads_somewhere && errno != ENOENT) fail("cannot write");
    if (!leads_somewhere || S_ISREG(status.st_mode)) {
      return write_module(std::filesystem::path(path).parent_path() / std::filesystem::read_symlink(path), words);
    }
  }
  if (path == "-" || (exists && !S_ISREG(status.st_mode))) {
    Descriptor stream(path == "-" ? ::dup(STDOUT_FILENO) : ::open(path.c_str(), O_WRONLY | O_CLOEXEC));
    return write_all(stream, words);
  }

  static std::atomic<unsigned> counter;
  static const std::string kPrefix = ".spirv-hone-" + std::to_string(::getpid()) + "-";
  std::string temporary;
  int fd = -1;
  do {
    temporary = path.substr(0, path.rfind('/') + 1) + kPrefix + std::to_string(counter++);
    fd = ::open(temporary.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  } while (fd < 0 && errno == EEXIST);
  Descriptor file(fd);
  try {
    if (exists && fd >= 0) ::fchmod(fd, status.st_mode & 0777U);  // some file systems have no permissions to keep
    write_all(file, words);
    if (::rename(temporary.c_str(), path.c_str()) != 0) fail("cannot write");
  } catch (const UserError&) {
    if (fd >= 0) ::unlink(temporary.c_str());
    throw;
  }
}

}  // namespace hone::cli
